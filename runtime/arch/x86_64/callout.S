/* The way from a sled to an ITT collector or the program's handler, which may change any register. */
#include "assembly.inc"
#include "callout/layout.h"

.macro HOT_ROUTES name, body
    ROUTE \name\()_entry, \body, ENTRY_PUSHED, ENTRY_SP, itt_on_entry
    ROUTE \name\()_return, \body, RETURN_PUSHED, RETURN_SP, itt_on_exit
    ROUTE \name\()_exit, \body, EXIT_PUSHED, EXIT_SP, itt_on_exit
    ROUTE \name\()_landing, \body, LANDING_PUSHED, LANDING_SP, itt_on_landing
    ROUTE \name\()_tail, \body, EXIT_PUSHED, EXIT_SP, callout_on_fields
.endm

HOT_ROUTES itt_general, CALL_CALLOUT
HOT_ROUTES itt_narrow, CALL_NARROW
TRAMPOLINES itt_trampolines, itt_general, itt_narrow, callout_wide, callout_wide, callout_wide

ROUTES callout_general, CALL_CALLOUT, callout_on_fields
ROUTES callout_narrow, CALL_NARROW, callout_on_fields
ROUTES callout_wide, CALL_WIDE, callout_on_sled
TRAMPOLINES callout_trampolines, callout_general, callout_narrow, callout_wide, callout_wide, callout_wide

/* See callout/outlets.h. */
FUNCTION outlet_thunks
    .set number, 0
    .rept OUTLETS
    .if number
    _CET_ENDBR
    .endif
    mov $number, %r11d
    jmp outlet_passage
    .balign OUTLET_SIZE, 0xcc
    .set number, number + 1
    .endr
END outlet_thunks

FUNCTION outlet_passage
    SAVE_GENERAL 16+16*16
    FOR_VECTORS 1, 1
    mov %r11d, %edi
    call outlets_pass
    mov %rax, -72(%rbp)             /* for %r11 */
    FOR_VECTORS 1, 0
    RESTORE_GENERAL
    jmp *%r11
END outlet_passage
