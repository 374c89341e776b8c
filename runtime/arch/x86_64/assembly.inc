/* Macros for x86-64 trampolines. The compiler does not know that a sled calls anything, so a
   trampoline must keep every register but the flags.

   On arrival from a stub, from %rsp up:

   entry     tag, frame_size, address after the sled, function's return address
   return    tag, function's return address
   exit      tag, address after the sled, function's return address
   landing   tag, address after the sled (where a callee's return address would be) */

#include <cet.h>

#define ENTRY_PUSHED 16
#define ENTRY_SP 24
#define RETURN_PUSHED 8
#define RETURN_SP 8
#define EXIT_PUSHED 8
#define EXIT_SP 16
#define LANDING_PUSHED 8
#define LANDING_SP 8

.macro FUNCTION name, pushed=0
    .text
    .p2align 5
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
    .cfi_adjust_cfa_offset \pushed
    _CET_ENDBR
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro RETURN_PAST pushed
    add $\pushed, %rsp
    .cfi_adjust_cfa_offset -\pushed
    ret
.endm

.macro ENTER_FRAME
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm

.macro LEAVE_FRAME
    leave
    .cfi_def_cfa_register %rsp
    .cfi_adjust_cfa_offset -8
    .cfi_restore %rbp
.endm

/* Saves the registers that C may change, in the order that registers.h knows, and
   aligns the stack with `space` bytes free. */
.macro SAVE_GENERAL space
    ENTER_FRAME
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    sub $\space, %rsp
    and $-16, %rsp
.endm

.macro RESTORE_GENERAL
    lea -72(%rbp), %rsp
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    LEAVE_FRAME
.endm

#define HIT_SIZE 32

/* Builds a struct hit at %rsp, and points %rdi at it. */
.macro MAKE_HIT pushed, sp
    lea 8+\sp(%rbp), %rax
    mov %rax, (%rsp)
    mov 8(%rbp), %ecx
    mov %rcx, 8(%rsp)
    .if \pushed == ENTRY_PUSHED
    mov 16(%rbp), %ecx
    mov %ecx, 12(%rsp)
    .endif
    mov (%rax), %rax
    mov %rax, 16(%rsp)
    mov %rsp, %rdi
.endm

/* As SAVE_GENERAL. At an entry, it also shows registers.h those that C spares. */
.macro SAVE_AND_SHOW pushed
    .if \pushed == ENTRY_PUSHED
    SAVE_GENERAL 40+HIT_SIZE
    mov %rbx, -80(%rbp)
    .irp n, 12, 13, 14, 15
    mov %r\n, 8-8*\n(%rbp)
    .endr
    .else
    SAVE_GENERAL HIT_SIZE
    .endif
.endm

/* Calls `callee`, which uses only general registers. */
.macro CALL_GENERAL pushed, sp, callee, is_probed=0
    SAVE_AND_SHOW \pushed*\is_probed
    MAKE_HIT \pushed, \sp
    call \callee
    RESTORE_GENERAL
    RETURN_PAST \pushed
.endm

.macro CALL_PROBED pushed, sp, callee
    CALL_GENERAL \pushed, \sp, \callee, 1
.endm

.macro FOR_VECTORS vectors, save
    .if \vectors
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    .if \save
    movaps %xmm\n, 16+16*\n(%rsp)
    .else
    movaps 16+16*\n(%rsp), %xmm\n
    .endif
    .endr
    .endif
.endm

/* Calls `callee`, which may run outside code, keeping the floating-point modes and, if `vectors`,
   xmm0-15. This is the hot way, so it passes the hit's fields as arguments: sp, tag, frame_size, return
   address. */
.macro CALL_CALLOUT pushed, sp, callee, vectors=0
    SAVE_GENERAL 16+16*16*\vectors
    stmxcsr (%rsp)
    fnstcw 4(%rsp)
    FOR_VECTORS \vectors, 1
    lea 8+\sp(%rbp), %rdi
    mov 8(%rbp), %esi
    .if \pushed == ENTRY_PUSHED
    mov 16(%rbp), %edx
    mov (%rdi), %rcx
    .endif
    call \callee
    ldmxcsr (%rsp)
    fldcw 4(%rsp)
    FOR_VECTORS \vectors, 0
    RESTORE_GENERAL
    RETURN_PAST \pushed
.endm

.macro CALL_NARROW pushed, sp, callee
    CALL_CALLOUT \pushed, \sp, \callee, 1
.endm

/* Calls `callee`, which may run outside code, where any state can be live. */
.macro CALL_WIDE pushed, sp, callee
    SAVE_AND_SHOW \pushed
    MAKE_HIT \pushed, \sp
    mov %rdi, %rsi
    lea \callee(%rip), %rdi
    call context_call_preserving
    RESTORE_GENERAL
    RETURN_PAST \pushed
.endm

/* Defines `name`_entry, _return, _exit, _landing and _tail, each as the macro `body`. */
.macro ROUTE name, body, pushed, sp, callee
    FUNCTION \name, \pushed
    \body \pushed, \sp, \callee
    END \name
.endm

.macro ROUTES name, body, callee
    ROUTE \name\()_entry, \body, ENTRY_PUSHED, ENTRY_SP, \callee
    ROUTE \name\()_return, \body, RETURN_PUSHED, RETURN_SP, \callee
    ROUTE \name\()_exit, \body, EXIT_PUSHED, EXIT_SP, \callee
    ROUTE \name\()_landing, \body, LANDING_PUSHED, LANDING_SP, \callee
    .globl \name\()_tail
    .hidden \name\()_tail
    .set \name\()_tail, \name\()_exit
.endm

.macro ADDRESSES name
    .quad \name\()_entry, \name\()_return, \name\()_exit, \name\()_landing, \name\()_tail
.endm

/* Defines a struct trampolines from a set of routes for each enum registers. */
.macro TRAMPOLINES name, general, narrow, all, probed, trap
    .section .data.rel.ro, "aw"
    .p2align 3
    .globl \name
    .hidden \name
\name:
    ADDRESSES \general
    ADDRESSES \narrow
    ADDRESSES \all
    ADDRESSES \probed
    ADDRESSES \trap
.endm

    .section .note.GNU-stack, "", @progbits
