/* Calls on another stack, and calls that keep all processor state. */
#include "assembly.inc"

#include <sys/syscall.h>

    .arch_extension sve

FUNCTION context_call_on_stack
    ENTER_FRAME
    mov sp, x2
    mov x2, x0
    mov x0, x1
    blr x2
    LEAVE_FRAME
    ret
END context_call_on_stack

/* CLONE_VM, FS, FILES, SIGHAND, THREAD, SYSVSEM, PARENT_SETTID and CHILD_CLEARTID. */
#define THREAD_FLAGS 0x350f00

FUNCTION context_spawn
    mov x9, x0
    mov x4, x2
    ldr x0, =THREAD_FLAGS
    mov x8, #SYS_clone
    svc #0
    cbz x0, 1f
    ret
1:  .cfi_undefined x30
    mov x29, #0
    blr x9
    mov x0, #0
    mov x8, #SYS_exit
    svc #0
END context_spawn

/* From x9 up: 32 vectors, then 16 predicates and the first-fault register, in the room of 3 more. */
.macro FOR_SCALABLE operation
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \operation z\n, [x9, #\n, mul vl]
    .endr
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    \operation p\n, [x10, #\n, mul vl]
    .endr
.endm

.macro FIND_SCALABLE
    add x9, sp, #16
    addvl x10, x9, #16
    addvl x10, x10, #16
.endm

FUNCTION context_call_preserving
    ENTER_FRAME
    mov x2, x0
    mov x0, x1
    adrp x9, context_has_sve
    ldrb w9, [x9, :lo12:context_has_sve]
    cbnz w9, 1f
    sub sp, sp, #16 + VECTORS_SIZE
    SAVE_MODES
    FOR_VECTORS stp
    blr x2
    FOR_VECTORS ldp
    b 2f
1:  addvl sp, sp, #-32
    addvl sp, sp, #-3
    sub sp, sp, #16
    SAVE_MODES
    FIND_SCALABLE
    FOR_SCALABLE str
    rdffr p0.b
    str p0, [x10, #16, mul vl]
    blr x2
    FIND_SCALABLE
    ldr p0, [x10, #16, mul vl]
    wrffr p0.b
    FOR_SCALABLE ldr
2:  RESTORE_MODES
    LEAVE_FRAME
    ret
END context_call_preserving

FUNCTION context_copy_vectors
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    str d\n, [x0, #8 * \n]
    .endr
    ret
END context_copy_vectors
