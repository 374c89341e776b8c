/* The wrapper for a function of any type. It calls the function with a copy of the caller's stack
   arguments, so no return address is changed, and unwinders pass through as through any frame. The
   C that it calls leaves vector and x87 registers alone. imports/passage.h has the rest. */
#include "arch/linkage.h"
#include "assembly.inc"

#define SAVED 72
#define PASSAGE -SAVED-PASSAGE_SIZE
/* Of the most aligned argument, a 512-bit vector. */
#define ALIGNMENT 64

.macro FOR_SAVED store
    .set place, -8
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10
    .if \store
    mov %\register, place(%rbp)
    .else
    mov place(%rbp), %\register
    .endif
    .set place, place - 8
    .endr
.endm

FUNCTION linkage_thunks
    .set number, 0
    .rept LINKAGE_THUNKS
    .if number
    _CET_ENDBR
    .endif
    mov $number, %r11d
    jmp linkage_wrapper
    .balign LINKAGE_THUNK_SIZE, 0xcc
    .set number, number + 1
    .endr
END linkage_thunks

FUNCTION linkage_wrapper
    SAVE_GENERAL PASSAGE_SIZE
    mov %rdi, %r8
    lea PASSAGE(%rbp), %rdi
    mov %r11d, %esi
    lea 8(%rbp), %rdx
    mov %rbp, %rcx
    call passage_begin
    test %rax, %rax
    jns 1f
    mov PASSAGE+PASSAGE_TARGET(%rbp), %r11
    FOR_SAVED 0
    .cfi_remember_state
    LEAVE_FRAME
    jmp *%r11
    .cfi_restore_state

1:  mov %rax, %rcx
    lea 16(%rbp), %rsi
    mov %rsi, %rdx
    sub %rsp, %rdx
    lea ALIGNMENT-1(%rdx, %rcx), %rdx
    and $-ALIGNMENT, %rdx
    mov %rsi, %rdi
    sub %rdx, %rdi
    mov %rdi, %rsp
    rep movsb
    FOR_SAVED 0
    call *PASSAGE+PASSAGE_TARGET(%rbp)
    FOR_SAVED 1
    lea PASSAGE(%rbp), %rdi
    mov %rdi, %rsp
    and $-16, %rsp
    call passage_end
    FOR_SAVED 0
    LEAVE_FRAME
    ret
END linkage_wrapper
    .globl linkage_wrapper_end
    .hidden linkage_wrapper_end
linkage_wrapper_end:
