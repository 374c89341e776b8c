/* Calls on another stack, and calls that keep all processor state. */
#include "assembly.inc"

#include <sys/syscall.h>

FUNCTION context_call_on_stack
    ENTER_FRAME
    mov %rdx, %rsp
    mov %rdi, %rax
    mov %rsi, %rdi
    call *%rax
    LEAVE_FRAME
    ret
END context_call_on_stack

/* CLONE_VM, FS, FILES, SIGHAND, THREAD, SYSVSEM, PARENT_SETTID and CHILD_CLEARTID. */
#define THREAD_FLAGS 0x350f00

FUNCTION context_spawn
    mov %rdi, %r9
    mov %rdx, %r10
    mov $THREAD_FLAGS, %edi
    mov $SYS_clone, %eax
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  .cfi_undefined %rip
    xor %edi, %edi
    call *%r9
    xor %edi, %edi
    mov $SYS_exit, %eax
    syscall
END context_spawn

FUNCTION context_call_preserving
    ENTER_FRAME
    mov context_components(%rip), %eax
    push %rax                       /* the job may run context_init */
    sub context_area_size(%rip), %rsp
    and $-64, %rsp
    mov %rdi, %rcx
    mov %rsi, %rdi
    xor %edx, %edx
    test %eax, %eax
    jz 1f
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7
    mov %rdx, 512+8*\word(%rsp)     /* xrstor faults on a header that is not clean */
    .endr
    xsave64 (%rsp)
    emms                            /* the ABI promises a callee an empty x87 stack */
    call *%rcx
    xor %edx, %edx
    mov -8(%rbp), %eax
    xrstor64 (%rsp)
    jmp 2f
1:  fxsave64 (%rsp)
    emms
    call *%rcx
    fxrstor64 (%rsp)
2:  LEAVE_FRAME
    ret
END context_call_preserving

FUNCTION context_copy_vectors
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movq %xmm\n, 8*\n(%rdi)
    .endr
    ret
END context_copy_vectors
