/* Macros for AArch64 trampolines. The compiler does not know that a sled calls anything, so a
   trampoline must keep every register but the flags.

   On arrival from a stub, x17 is free, and:

   [sp]         the function's x17       [x30, #4]    the stub's branch back to the function
   [sp, #8]     the function's x30       [x30, #8]    tag
   sp + 16      the function's sp        [x30, #12]   frame_size

   A stub has no unwind information, so a trampoline's skips it: the address that it returns to, in
   the column of x17, is that of the instruction after the sled. */

#define PUSHED 16
#define STUB_BRANCH 4
#define STUB_TAG 8

.macro FUNCTION name
    .text
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
    hint 34                             /* bti c */
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

/* While x30 points into the stub: x17's column is x30 + 4 + (signed)([x30 + 4] << 38) >> 36. */
.macro RETURN_IS_BEHIND_STUB
    .cfi_escape 0x16, 17, 12, 0x8e, STUB_BRANCH, 0x12, 0x94, 4, 0x08, 38, 0x24, 0x08, 36, 0x26, 0x22
.endm

.macro TRAMPOLINE name
    .text
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .cfi_startproc
    .cfi_return_column 17
    .cfi_def_cfa_offset PUSHED
    .cfi_offset x30, -8
    RETURN_IS_BEHIND_STUB
    hint 34
.endm

.macro ENTER_FRAME
    stp x29, x30, [sp, #-16]!
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    mov x29, sp
    .cfi_def_cfa_register x29
.endm

.macro LEAVE_FRAME
    mov sp, x29
    .cfi_def_cfa_register sp
    ldp x29, x30, [sp], #16
    .cfi_adjust_cfa_offset -16
    .cfi_restore x29, x30
.endm

/* Above x29: a frame record, then x0 to x16, x18, and the way back to the stub. */
#define GENERAL_SIZE 176

.macro FOR_GENERAL operation
    \operation x0, x1, [sp, #16]
    \operation x2, x3, [sp, #32]
    \operation x4, x5, [sp, #48]
    \operation x6, x7, [sp, #64]
    \operation x8, x9, [sp, #80]
    \operation x10, x11, [sp, #96]
    \operation x12, x13, [sp, #112]
    \operation x14, x15, [sp, #128]
    \operation x16, x18, [sp, #144]
.endm

/* In a trampoline: saves the registers that C may change, where registers.h looks for them, and
   leaves `space` bytes free at sp. */
.macro SAVE_GENERAL space
    ldr w17, [x30, #STUB_BRANCH]
    sbfiz x17, x17, #2, #26
    add x17, x17, x30
    add x17, x17, #STUB_BRANCH
    stp x29, x17, [sp, #-GENERAL_SIZE]!
    .cfi_adjust_cfa_offset GENERAL_SIZE
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x17, 8
    mov x29, sp
    .cfi_def_cfa_register x29
    FOR_GENERAL stp
    str x30, [sp, #160]
    sub sp, sp, #\space
.endm

.macro RESTORE_GENERAL
    mov sp, x29
    .cfi_def_cfa_register sp
    FOR_GENERAL ldp
    ldr x30, [sp, #160]
    RETURN_IS_BEHIND_STUB
    ldr x29, [sp], #GENERAL_SIZE
    .cfi_adjust_cfa_offset -GENERAL_SIZE
    .cfi_restore x29
.endm

.macro RESTORE_GENERAL_AND_RETURN
    RESTORE_GENERAL
    ret
.endm

/* After SAVE_GENERAL: puts a struct hit's fields in x0, w1, w2 and x3. */
.macro LOAD_HIT
    add x0, x29, #GENERAL_SIZE + PUSHED
    ldp w1, w2, [x30, #STUB_TAG]
    ldr x30, [x0, #-8]
    hint 7                              /* xpaclri */
    mov x3, x30
.endm

#define HIT_SIZE 32

/* Builds a struct hit at sp. */
.macro MAKE_HIT
    LOAD_HIT
    str x0, [sp]
    stp w1, w2, [sp, #8]
    str x3, [sp, #16]
.endm

/* Calls `callee`, which uses only general registers. */
.macro CALL_GENERAL callee
    SAVE_GENERAL HIT_SIZE
    MAKE_HIT
    mov x0, sp
    bl \callee
    RESTORE_GENERAL_AND_RETURN
.endm

#define VECTORS_SIZE 512

/* Saves or restores q0 to q31, at sp + 16. */
.macro FOR_VECTORS operation
    \operation q0, q1, [sp, #16]
    \operation q2, q3, [sp, #48]
    \operation q4, q5, [sp, #80]
    \operation q6, q7, [sp, #112]
    \operation q8, q9, [sp, #144]
    \operation q10, q11, [sp, #176]
    \operation q12, q13, [sp, #208]
    \operation q14, q15, [sp, #240]
    \operation q16, q17, [sp, #272]
    \operation q18, q19, [sp, #304]
    \operation q20, q21, [sp, #336]
    \operation q22, q23, [sp, #368]
    \operation q24, q25, [sp, #400]
    \operation q26, q27, [sp, #432]
    \operation q28, q29, [sp, #464]
    \operation q30, q31, [sp, #496]
.endm

/* The floating-point modes and flags go at sp. These two change x9 to x11. */
.macro SAVE_MODES
    mrs x9, fpcr
    mrs x10, fpsr
    stp x9, x10, [sp]
.endm

.macro RESTORE_MODES
    ldp x9, x10, [sp]
    msr fpsr, x10
    mrs x11, fpcr                       /* writing it drains the pipeline */
    cmp x9, x11
    b.eq .Lsame\@
    msr fpcr, x9
.Lsame\@:
.endm

/* Calls `callee`, which may run outside code, keeping the floating-point modes and, if `vectors`,
   q0 to q31. This is the hot way, so it passes the hit's fields as arguments. */
.macro CALL_CALLOUT callee, vectors=0
    SAVE_GENERAL 16+VECTORS_SIZE*\vectors
    SAVE_MODES
    .if \vectors
    FOR_VECTORS stp
    .endif
    LOAD_HIT
    bl \callee
    .if \vectors
    FOR_VECTORS ldp
    .endif
    RESTORE_MODES
    RESTORE_GENERAL_AND_RETURN
.endm

.macro CALL_NARROW callee
    CALL_CALLOUT \callee, 1
.endm

/* Calls `callee`, which may run outside code or make system calls, where any state can be live. */
.macro CALL_WIDE callee
    SAVE_GENERAL HIT_SIZE+80
    stp x19, x20, [x29, #-80]           /* for registers.h */
    stp x21, x22, [x29, #-64]
    stp x23, x24, [x29, #-48]
    stp x25, x26, [x29, #-32]
    stp x27, x28, [x29, #-16]
    MAKE_HIT
    adrp x0, \callee
    add x0, x0, :lo12:\callee
    mov x1, sp
    bl context_call_preserving
    RESTORE_GENERAL_AND_RETURN
.endm

/* Defines the trampoline `name` as the macro `body`. */
.macro ROUTE name, body, callee
    TRAMPOLINE \name
    \body \callee
    END \name
.endm

/* Begins a struct trampolines. */
.macro TRAMPOLINES name
    .section .data.rel.ro, "aw"
    .p2align 3
    .globl \name
    .hidden \name
\name:
.endm

/* One set of its routes: `name`_entry, _exit and _landing, and `tail`; or `name` for all. */
.macro SEPARATE name, tail
    .quad \name\()_entry, 0, \name\()_exit, \name\()_landing, \tail
.endm

.macro SHARED name
    .quad \name, 0, \name, \name, \name
.endm

    .section .note.GNU-stack, "", %progbits

/* Says that this object is fit for branch target identification. */
    .section .note.gnu.property, "a"
    .p2align 3
    .long 4, 16, 5
    .string "GNU"
    .long 0xc0000000, 4, 1, 0
