/* The way from a sled to an ITT collector or the program's handler, which may change any register. */
#include "assembly.inc"

.irp route, entry, exit, landing
    ROUTE itt_general_\route, CALL_FOREIGN, itt_on_\route
    ROUTE itt_narrow_\route, CALL_NARROW, itt_on_\route
.endr

TRAMPOLINES itt_trampolines
    SEPARATE itt_general, foreign_general
    SEPARATE itt_narrow, foreign_narrow
    SHARED foreign_wide
    SHARED foreign_wide

ROUTE foreign_general, CALL_FOREIGN, foreign_on_fields
ROUTE foreign_narrow, CALL_NARROW, foreign_on_fields
ROUTE foreign_wide, CALL_WIDE, foreign_on_sled

TRAMPOLINES foreign_trampolines
    SHARED foreign_general
    SHARED foreign_narrow
    SHARED foreign_wide
    SHARED foreign_wide
