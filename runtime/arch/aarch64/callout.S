/* The way from a sled to an ITT collector or the program's handler, which may change any register. */
#include "assembly.inc"

.irp route, entry, exit, landing
    ROUTE itt_general_\route, CALL_CALLOUT, itt_on_\route
    ROUTE itt_narrow_\route, CALL_NARROW, itt_on_\route
.endr

TRAMPOLINES itt_trampolines
    SEPARATE itt_general, callout_general
    SEPARATE itt_narrow, callout_narrow
    SHARED callout_wide
    SHARED callout_wide
    SHARED callout_wide

ROUTE callout_general, CALL_CALLOUT, callout_on_fields
ROUTE callout_narrow, CALL_NARROW, callout_on_fields
ROUTE callout_wide, CALL_WIDE, callout_on_sled

TRAMPOLINES callout_trampolines
    SHARED callout_general
    SHARED callout_narrow
    SHARED callout_wide
    SHARED callout_wide
    SHARED callout_wide
