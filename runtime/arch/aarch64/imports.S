/* The wrapper for a function of any type. It calls the function with a copy of the caller's stack
   arguments, so no return address is changed, and unwinders pass through as through any frame. The
   C that it calls leaves vector registers alone. imports/passage.h has the rest.

   x16 is kept, since lazy binding finds the slot by it. */
#include "arch/linkage.h"
#include "assembly.inc"

/* FOR_GENERAL leaves the first two words free. */
#define SAVED 160
#define BELOW (SAVED + PASSAGE_SIZE)

FUNCTION linkage_thunks
    .set number, 0
    .rept LINKAGE_THUNKS
    .if number
    hint 34
    .endif
    mov w17, #number
    b linkage_wrapper
    .balign LINKAGE_THUNK_SIZE
    .set number, number + 1
    .endr
END linkage_thunks

FUNCTION linkage_wrapper
    ENTER_FRAME
    sub sp, sp, #BELOW
    FOR_GENERAL stp
    mov x4, x0
    add x0, sp, #SAVED
    mov w1, w17
    add x2, x29, #16
    mov x3, x29
    bl passage_begin
    tbz x0, #63, 1f
    ldr x17, [sp, #SAVED + PASSAGE_TARGET]
    FOR_GENERAL ldp
    .cfi_remember_state
    LEAVE_FRAME
    br x17
    .cfi_restore_state

1:  add x0, x0, #15
    ands x0, x0, #-16
    mov x17, x0
    b.eq 3f
    sub sp, sp, x0
2:  add x1, x29, x0
    ldp x2, x3, [x1]
    subs x0, x0, #16
    add x1, sp, x0
    stp x2, x3, [x1]
    b.ne 2b
3:  add x17, sp, x17
    ldp x0, x1, [x17, #16]
    ldp x2, x3, [x17, #32]
    ldp x4, x5, [x17, #48]
    ldp x6, x7, [x17, #64]
    ldp x8, x9, [x17, #80]
    ldp x10, x11, [x17, #96]
    ldp x12, x13, [x17, #112]
    ldp x14, x15, [x17, #128]
    ldp x16, x18, [x17, #144]
    ldr x17, [x17, #SAVED + PASSAGE_TARGET]
    blr x17
    sub sp, x29, #BELOW
    FOR_GENERAL stp
    add x0, sp, #SAVED
    bl passage_end
    FOR_GENERAL ldp
    LEAVE_FRAME
    ret
END linkage_wrapper
    .globl linkage_wrapper_end
    .hidden linkage_wrapper_end
linkage_wrapper_end:
