/* groups_write, with a group's eight words side by side. The program's vector registers may be
   live, so those used are put back; these instructions leave their upper halves alone. */
#include "assembly.inc"

    .section .rodata
    .p2align 4
/* For each set of lanes that are 0, the shuffle that brings the others to the front. */
gathers:
    .set zeros, 0
    .rept 256
    .irp lane, 0, 1, 2, 3, 4, 5, 6, 7
    .if (zeros & (1 << \lane)) == 0
    .byte 2 * \lane, 2 * \lane + 1
    .endif
    .endr
    .irp lane, 0, 1, 2, 3, 4, 5, 6, 7
    .if zeros & (1 << \lane)
    .byte 0x80, 0x80
    .endif
    .endr
    .set zeros, zeros + 1
    .endr
top_bits:
    .fill 8, 2, 0xf000

/* The differences of two words from those before them. */
.macro DIFFERENCES pair, to
    movdqu 16*\pair(%rsi), \to
    movdqu 16*\pair-8(%rsi), %xmm4
    psubq %xmm4, \to
.endm

/* Interleaves `low` and `other` by `unit`, into `low` and `high`. */
.macro INTERLEAVE unit, low, other, high
    movdqa \low, \high
    punpckl\unit \other, \low
    punpckh\unit \other, \high
.endm

/* Appends the lanes of `from` that the shuffle in %xmm5 keeps, of which there are %r9. */
.macro APPEND from
    pshufb %xmm5, \from
    movdqu \from, (%rax)
    lea (%rax,%r9,2), %rax
.endm

/* Chooses the shuffle for the lanes that are 0 in %ecx, and counts the others. */
.macro CHOOSE
    mov %ecx, %r9d
    shl $4, %r9d
    movdqa (%r8,%r9), %xmm5
    xor $0xff, %ecx
    popcnt %ecx, %r9d
.endm

FUNCTION groups_write_ssse3
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\number, -16*\number-16(%rsp)
    .endr
    lea gathers(%rip), %r8
    pxor %xmm6, %xmm6
    movdqa top_bits(%rip), %xmm7
    mov %rdi, %rax

    .p2align 4
1:  DIFFERENCES 0, %xmm0
    DIFFERENCES 1, %xmm1
    DIFFERENCES 2, %xmm2
    DIFFERENCES 3, %xmm3
    INTERLEAVE wd, %xmm0, %xmm1, %xmm4
    INTERLEAVE wd, %xmm2, %xmm3, %xmm5
    INTERLEAVE wd, %xmm0, %xmm4, %xmm1
    INTERLEAVE wd, %xmm2, %xmm5, %xmm3
    INTERLEAVE qdq, %xmm0, %xmm2, %xmm4     /* bits 0 to 15 of all eight, and 16 to 31 */
    INTERLEAVE qdq, %xmm1, %xmm3, %xmm2     /* the steps, and bits 48 to 63 */

    movdqa %xmm1, %xmm3
    psraw $15, %xmm3
    psubw %xmm3, %xmm2                      /* what a negative step borrowed */
    movdqa %xmm0, %xmm3
    pxor %xmm2, %xmm3
    pand %xmm7, %xmm3
    pxor %xmm3, %xmm0                       /* the codes */
    pxor %xmm3, %xmm2                       /* the first halves of the rests */
    movdqu %xmm0, 2(%rax)

    movdqa %xmm1, %xmm3
    movdqa %xmm2, %xmm0
    por %xmm4, %xmm0
    pcmpeqw %xmm6, %xmm3
    pcmpeqw %xmm6, %xmm0
    packsswb %xmm0, %xmm3
    pmovmskb %xmm3, %edi
    movzbl %dil, %ecx
    xor $0xffff, %edi
    mov %di, (%rax)
    add $18, %rax
    CHOOSE
    APPEND %xmm1
    cmp $0xff, %edi
    ja 3f
2:  add $64, %rsi
    dec %rdx
    jnz 1b

    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movups -16*\number-16(%rsp), %xmm\number
    .endr
    ret

3:  shr $8, %edi
    mov %edi, %ecx
    xor $0xff, %ecx
    CHOOSE
    APPEND %xmm2
    APPEND %xmm4
    jmp 2b
END groups_write_ssse3
