/* Copies and fills buffers of events, 16 bytes at a time. The program's vector registers may be
   live, so those used are put back; these instructions leave their upper halves alone. */
#include "machine.h"

enum {
    LINE_WORDS = 8,
};

void machine_copy_words(uint64_t *to, const uint64_t *from, size_t count)
{
    uint64_t saved[2];

    for (; count && (uintptr_t)to % (LINE_WORDS * sizeof *to); count--)
        *to++ = *from++;
    if (count >= LINE_WORDS)
        __asm__ volatile(
            "movups %%xmm0, %[saved]\n"
            "1: .irp offset, 0, 16, 32, 48\n"
            "movups \\offset(%[from]), %%xmm0\n"
            "movntps %%xmm0, \\offset(%[to])\n"
            ".endr\n"
            "add $64, %[from]\n"
            "add $64, %[to]\n"
            "sub $8, %[count]\n"
            "cmp $8, %[count]\n"
            "jae 1b\n"
            "sfence\n"
            "movups %[saved], %%xmm0"
            : [to] "+r"(to), [from] "+r"(from), [count] "+r"(count), [saved] "=m"(saved)
            :
            : "cc", "memory");
    while (count--)
        *to++ = *from++;
}

void machine_number_words(uint64_t *to, uint64_t first, size_t count)
{
    static const uint64_t step[2] = {2, 2};
    const uint64_t pair[2] = {first, first + 1};
    const size_t whole = count - count % LINE_WORDS;
    uint64_t saved[2][2], *at = to;

    if (whole)
        __asm__ volatile("movups %%xmm0, %[saved0]\n"
                         "movups %%xmm1, %[saved1]\n"
                         "movups %[pair], %%xmm0\n"
                         "movups %[step], %%xmm1\n"
                         "1: .irp offset, 0, 16, 32, 48\n"
                         "movups %%xmm0, \\offset(%[at])\n"
                         "paddq %%xmm1, %%xmm0\n"
                         ".endr\n"
                         "add $64, %[at]\n"
                         "cmp %[end], %[at]\n"
                         "jb 1b\n"
                         "movups %[saved0], %%xmm0\n"
                         "movups %[saved1], %%xmm1"
                         : [at] "+&r"(at), [saved0] "=m"(saved[0]), [saved1] "=m"(saved[1])
                         : [end] "r"(to + whole), [pair] "m"(pair), [step] "m"(step)
                         : "cc", "memory");
    for (size_t i = whole; i < count; i++)
        to[i] = first + i;
}
