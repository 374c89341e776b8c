/* registers.c's scenarios for AArch64. */
#include <string.h>
#include <sys/auxv.h>

#define VECTOR "w"
#define CHAIN_REGISTER "x18"
#define OTHER_CONVENTION __attribute__((aarch64_vector_pcs))
#define floating_point_modes()                                                                     \
    ({                                                                                             \
        unsigned long control, status;                                                             \
        __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory"); \
        control << 32 | status;                                                                    \
    })

/* Vectors and predicates are packed at their true length, and the first-fault register is last. */
struct state {
    unsigned long general[30], fpcr, fpsr;
    unsigned char vectors[32 * 256], predicates[17 * 32];
};

void call_with_state(const struct state *before, struct state *after, void (*function)(void),
                     long scalable);
__asm__(
    ".pushsection .text\n.arch_extension sve\n"
    ".macro each_general op, base\n"
    ".irp n,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0\n"
    "\\op x\\n, [\\base, #8 * \\n]\n.endr\n.endm\n"
    ".macro each_vector op, scalable\n"
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
    ".if \\scalable\n\\op z\\n, [x9, #\\n, mul vl]\n"
    ".if \\n < 16\n\\op p\\n, [x10, #\\n, mul vl]\n.endif\n"
    ".else\n\\op q\\n, [x9, #16 * \\n]\n.endif\n.endr\n.endm\n"
    ".macro callers_own op\n"
    ".irp n,19,20,21,22,23,24,25,26,27,28,29,30\n\\op x\\n, [sp, #8 * \\n]\n.endr\n"
    ".irp n,8,9,10,11,12,13,14,15\n\\op d\\n, [sp, #8 * \\n]\n.endr\n.endm\n"
    "call_with_state: sub sp, sp, #256; callers_own str\n"
    "mrs x4, fpcr; stp x1, x3, [sp]; str x4, [sp, #16]\n"
    "ldp x4, x5, [x0, #240]; msr fpcr, x4; msr fpsr, x5\n"
    "add x9, x0, #256; add x10, x9, #8192; cbnz x3, 1f; each_vector ldr, 0; b 2f\n"
    "1: ldr p0, [x10, #16, mul vl]; wrffr p0.b; each_vector ldr, 1\n"
    "2: mov x30, x2; each_general ldr, x0; blr x30\n"
    "ldr x30, [sp]; each_general str, x30\n"
    "mrs x4, fpcr; mrs x5, fpsr; stp x4, x5, [x30, #240]; ldp x3, x4, [sp, #8]; msr fpcr, x4\n"
    "add x9, x30, #256; add x10, x9, #8192; cbnz x3, 3f; each_vector str, 0; b 4f\n"
    "3: each_vector str, 1; rdffr p0.b; str p0, [x10, #16, mul vl]\n"
    "4: callers_own ldr; add sp, sp, #256; ret\n"
    "plain_twice: vector_twice: sve_twice: ret\n.popsection");

/* A function for each kind of sled, none of which changes a register. */
#define EACH_SLED(name, convention, parameter, argument)                               \
    __attribute__((returns_twice)) convention void name##_twice(parameter);            \
    TRACED convention static void name##_leaf(parameter)                               \
    {                                                                                  \
    }                                                                                  \
    TRACED convention static void name##_tail(parameter)                               \
    {                                                                                  \
        name##_leaf(argument);                                                         \
    }                                                                                  \
    TRACED convention static void name##_landing(parameter)                            \
    {                                                                                  \
        name##_twice(argument);                                                        \
    }                                                                                  \
    TRACED convention static void name##_indirect(parameter)                           \
    {                                                                                  \
        register __typeof__(name##_leaf) *callee __asm__("x16");                       \
                                                                                       \
        __asm__ volatile("" : "=r"(callee));                                           \
        callee(argument);                                                              \
    }                                                                                  \
    static void *const name##_functions[] = {name##_leaf, name##_tail, name##_landing, \
                                             name##_indirect};

EACH_SLED(plain, , void, )
EACH_SLED(vector, OTHER_CONVENTION, void, )

/* `vector_size` is how much of each vector register must survive; of v8 to v15, 8 bytes always do.
 */
UNTRACED static void keep_state(void *const functions[4], size_t vector_size, bool scalable)
{
    static struct state before, after;

    for (size_t at = 0; at < sizeof before; at++)
        ((unsigned char *)&before)[at] = (unsigned char)rand();
    before.general[16] = (unsigned long)functions[0];
    before.fpcr = 0x00400000; /* round up */
    before.fpsr = 0x00000005; /* invalid and overflow */
    memset(&before.predicates[2 * vector_size], 0, vector_size / 8);
    before.predicates[2 * vector_size] = 0x1f;
    for (int i = 0; i < 4 * 3; i++) {
        memset(&after, 0, sizeof after);
        call_with_state(&before, &after, (void (*)(void))functions[i / 3], scalable);
        assert(!memcmp(&before, &after, offsetof(struct state, vectors) + 32 * vector_size));
        assert(!scalable || !memcmp(before.predicates, after.predicates, 17 * vector_size / 8));
        for (size_t n = 8; n < 16 && !scalable; n++)
            assert(!memcmp(&before.vectors[16 * n], &after.vectors[16 * n], 8));
    }
}

SCENARIO void plain(void)
{
    keep_state(plain_functions, 0, false);
    NOT_A_TAIL_CALL();
}

SCENARIO void vector(void)
{
    keep_state(vector_functions, 16, false);
    NOT_A_TAIL_CALL();
}

#pragma GCC push_options
#pragma GCC target("+sve")
#include <arm_sve.h>

EACH_SLED(sve, , __attribute__((unused)) svbool_t mask, mask)

SCENARIO void sve(void)
{
    keep_state(sve_functions, svcntb(), true);
    printf("%lu bits\n", 8 * svcntb());
}

#define DECLARE_SCALABLE(n)                 \
    svint64_t value##n = svindex_s64(n, 3); \
    svbool_t mask##n = svwhilelt_b8(0, n);
#define PIN_SCALABLE(n) __asm__ volatile("" : "+w"(value##n), "+Upa"(mask##n));
#define CHECK_SCALABLE(n)                                                                   \
    assert(!svptest_any(svptrue_b8(), svcmpne(svptrue_b8(), value##n, svindex_s64(n, 3)))); \
    assert(svcntp_b8(svptrue_b8(), mask##n) == (n));

/* Only its caller says that this has SVE's registers to keep. */
__attribute__((noinline)) static void unaware(void)
{
    __asm__ volatile("");
}

SCENARIO void scalable_across_a_call(void)
{
    THRICE
    {
        FOURTEEN(DECLARE_SCALABLE) FOURTEEN(PIN_SCALABLE);
        unaware();
        FOURTEEN(PIN_SCALABLE) FOURTEEN(CHECK_SCALABLE)
    }
}
#pragma GCC pop_options
