/* The least that a flight recorder can do, as a baseline: hooks for -pg -mfentry
   -minstrument-return=call that store their caller's address and rdtsc in the thread's ring. They
   check nothing, and a signal can spoil an event. */

#define RING_BYTES (4 << 20) /* as much as Sled's ring holds by default */

/* Both hooks run where arguments or results are in registers; only %r11 is free. */
.macro HOOK name
    .globl \name
    .type \name, @function
    .p2align 6
\name:
    push %rax
    push %rdx
    rdtsc
    mov %fs:position@tpoff, %r11d
    mov %eax, %fs:ring@tpoff(%r11)
    mov %edx, %fs:ring@tpoff + 4(%r11)
    mov 16(%rsp), %rax
    mov %rax, %fs:ring@tpoff + 8(%r11)
    add $16, %r11d
    and $RING_BYTES - 1, %r11d
    mov %r11d, %fs:position@tpoff
    pop %rdx
    pop %rax
    ret
    .size \name, . - \name
.endm

    .text
    HOOK __fentry__
    HOOK __return__

    .section .tbss, "awT", @nobits
    .p2align 6
position:
    .zero 64
ring:
    .zero RING_BYTES

    .section .note.GNU-stack, "", @progbits
