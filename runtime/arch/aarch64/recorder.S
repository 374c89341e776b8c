/* The way from a sled to the recorder's C, which is all that a processor needs. recorder_fast.S does
   the commonest hits itself, and jumps here with the rest. */
#include "assembly.inc"

ROUTE recorder_c, CALL_GENERAL, recorder_on_sled
/* A system call discards SVE's state. */
ROUTE recorder_c_wide, CALL_WIDE, recorder_on_sled
ROUTE recorder_trap, CALL_WIDE, trap_on_sled

TRAMPOLINES recorder_trampolines
    SHARED recorder_c
    SHARED recorder_c
    SHARED recorder_c_wide
    SHARED recorder_c_wide
    SHARED recorder_trap
