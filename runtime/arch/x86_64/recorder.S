/* The way from a sled to the recorder's C, which is all that a processor needs. recorder_fast.S does
   the commonest hits itself, and jumps here with the rest. */
#include "assembly.inc"

ROUTES recorder_c, CALL_GENERAL, recorder_on_sled
ROUTES recorder_c_probed, CALL_PROBED, recorder_on_sled
ROUTES recorder_trap, CALL_GENERAL, trap_on_sled
TRAMPOLINES recorder_trampolines, recorder_c, recorder_c, recorder_c, recorder_c_probed, recorder_trap
