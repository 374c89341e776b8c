/* The way from a sled to an ITT collector or the program's handler, which may change any register. */
#include "assembly.inc"
#include "callout/layout.h"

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

/* See callout/outlets.h. */
FUNCTION outlet_thunks
    .set number, 0
    .rept OUTLETS
    .if number
    hint 34
    .endif
    mov w17, #number
    b outlet_passage
    .balign OUTLET_SIZE
    .set number, number + 1
    .endr
END outlet_thunks

.macro FOR_ARGUMENTS operation
    \operation x0, x1, [sp]
    \operation x2, x3, [sp, #16]
    \operation x4, x5, [sp, #32]
    \operation x6, x7, [sp, #48]
    \operation x8, x18, [sp, #64]
    \operation q0, q1, [sp, #80]
    \operation q2, q3, [sp, #112]
    \operation q4, q5, [sp, #144]
    \operation q6, q7, [sp, #176]
.endm

FUNCTION outlet_passage
    ENTER_FRAME
    sub sp, sp, #208
    FOR_ARGUMENTS stp
    mov w0, w17
    bl outlets_pass
    mov x17, x0
    FOR_ARGUMENTS ldp
    LEAVE_FRAME
    br x17
END outlet_passage
