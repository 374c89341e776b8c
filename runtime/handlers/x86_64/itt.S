/* The way from a sled to an ITT collector, which may change any register. */
#include "assembly.inc"

ROUTES itt_narrow, CALL_NARROW, itt_on_sled
ROUTES itt_wide, CALL_WIDE, itt_on_sled
TRAMPOLINES itt_trampolines, itt_narrow, itt_wide
