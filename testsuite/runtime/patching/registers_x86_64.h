/* registers.c's scenarios for x86-64. */
#include <immintrin.h>

#define VECTOR "v"
#define CHAIN_REGISTER "r10"
#define OTHER_CONVENTION __attribute__((ms_abi))
#define floating_point_modes _mm_getcsr
#define PIN_MASK(n) __asm__ volatile("" : "+k"(value##n));

#ifdef __AVX__
#ifdef __AVX512F__
typedef __m512d widest;

UNTRACED static void keep_masks(__mmask16 seed)
{
    ACROSS_A_CALL(SEVEN, PIN_MASK, CHECK);
}
#else
typedef __m256d widest;
#endif

TRACED static widest keep_wide(widest seed)
{
    const int last = sizeof seed / sizeof seed[0] - 1;

    ACROSS_A_CALL(FOURTEEN, PIN_VECTOR, CHECK_LANES);
    return seed + seed;
}

SCENARIO void wide(void)
{
    const widest doubled = keep_wide((widest){0} + 21);

    for (size_t lane = 0; lane < sizeof doubled / sizeof doubled[0]; lane++)
        assert(doubled[lane] == 42);
#ifdef __AVX512F__
    keep_masks(0x1234);
#endif
    NOT_A_TAIL_CALL();
}
#endif

long call_misaligned(long argument, long (*function)(long), long offset);
__asm__(".pushsection .text\ncall_misaligned: push %rbp; mov %rsp, %rbp; sub %rdx, %rsp\n"
        "call *%rsi; leave; ret\n.popsection");

SCENARIO void odd_stacks(void)
{
    for (long offset = 0; offset < 16; offset++)
        assert(call_misaligned(1, in_red_zone, offset) == 105);
}
