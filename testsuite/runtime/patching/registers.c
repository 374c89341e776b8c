/* Keeps values in every kind of register, and in odd places on the stack, while sleds fire. */
#define _GNU_SOURCE
#include "scenario.h"

#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>

/* Unlike TRACED, this lets -fipa-ra see that the function changes no register. */
__attribute__((noinline)) static void harmless(void)
{
    __asm__ volatile("");
}

/* The first call of a function takes the slow path, and later ones the fast. */
#define THRICE for (int turn = 0; turn < 3; turn++)
#define SEVEN(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6)
#define FOURTEEN(step) SEVEN(step) step(7) step(8) step(9) step(10) step(11) step(12) step(13)
#define DECLARE(n) __typeof__(seed) value##n = seed + (n);
#define PIN_GENERAL(n) __asm__ volatile("" : "+r"(value##n));
#define PIN_VECTOR(n) __asm__ volatile("" : "+" VECTOR(value##n));
#define CHECK(n) wrong |= value##n != seed + (n);
#define CHECK_LANES(n) wrong |= value##n[0] != seed[0] + (n) || value##n[last] != seed[last] + (n);
#define ACROSS_A_CALL(each, pin, check) \
    int wrong = 0;                      \
    THRICE                              \
    {                                   \
        each(DECLARE) each(pin);        \
        harmless();                     \
        each(pin) each(check)           \
    }                                   \
    assert(!wrong)

TRACED static long in_red_zone(long seed)
{
    volatile long words[14];
    long sum = 0;

    for (int i = 0; i < 14; i++)
        words[i] = seed + i;
    for (int i = 0; i < 14; i++)
        sum += words[i];
    return sum;
}

#ifdef __aarch64__
#include "registers_aarch64.h"
#else
#include "registers_x86_64.h"
#endif

typedef double pair __attribute__((vector_size(16)));

TRACED static void keep_general(long seed)
{
    ACROSS_A_CALL(FOURTEEN, PIN_GENERAL, CHECK);
}

TRACED static void keep_vectors(pair seed)
{
    const int last = 1;

    ACROSS_A_CALL(FOURTEEN, PIN_VECTOR, CHECK_LANES);
}

SCENARIO void narrow(void)
{
    keep_general(1L << 40);
    keep_vectors((pair){1, 2});
    NOT_A_TAIL_CALL();
}

TRACED static long double third(long double whole)
{
    return whole / 3;
}

TRACED static long double complex turned(long double complex number)
{
    return CMPLXL(-cimagl(number), creall(number));
}

TRACED static double add(int count, ...)
{
    va_list terms;
    double sum = 0;

    va_start(terms, count);
    while (count--)
        sum += va_arg(terms, double);
    va_end(terms);
    return sum;
}

/* These two name no vector or x87 register, yet values pass through them. */
TRACED static long double pass_third(void)
{
    const long double result = third(1);

    NOT_A_TAIL_CALL();
    return result;
}

TRACED static double pass_on(double first, double second)
{
    return add(2, first, second);
}

TRACED OTHER_CONVENTION static long foreign(long a, long b, long c, long d, long e)
{
    return a + 10 * b + 100 * c + 1000 * d + 10000 * e;
}

/* Its callees keep more of the vector registers. */
TRACED static void keep_across_foreign(pair seed)
{
    const int last = 1;
    int wrong = 0;

    FOURTEEN(DECLARE) FOURTEEN(PIN_VECTOR);
    wrong |= foreign(1, 2, 3, 4, 5) != 54321;
    FOURTEEN(PIN_VECTOR) FOURTEEN(CHECK_LANES) assert(!wrong);
}

TRACED static long chained(void)
{
    register long chain __asm__(CHAIN_REGISTER);

    __asm__ volatile("" : "=r"(chain));
    return chain;
}

SCENARIO void conventions(void)
{
    long (*volatile with_chain)(void) = chained;

    THRICE
    {
        assert(pass_third() == 1.0L / 3);
        assert(turned(CMPLXL(1, 2)) == CMPLXL(-2, 1));
        assert(add(9, 1., 2., 3., 4., 5., 6., 7., 8., 9.) == 45);
        assert(pass_on(1, 2) == 3);
        keep_across_foreign((pair){1, 2});
        assert(__builtin_call_with_static_chain(with_chain(), &turn) == (long)&turn);
    }
}

SCENARIO void modes(void)
{
    fesetround(FE_UPWARD);

    const unsigned long before = floating_point_modes();

    THRICE
    {
        *(volatile int *)&errno = EDOM;
        harmless();
        assert(*(volatile int *)&errno == EDOM && floating_point_modes() == before);
        assert(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
    }
}

static char *handler_frame;

UNTRACED static void measure(int number)
{
    (void)number;
    handler_frame = __builtin_frame_address(0);
}

TRACED static void on_signal(int number)
{
    assert(in_red_zone(number) == 14 * SIGUSR1 + 91);
}

/* The stack has 2K beyond the kernel's own frame, and then a guard page. */
SCENARIO void small_signal_stack(void)
{
    char *pages = mmap(NULL, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = pages + 4096, .ss_size = 1 << 16};

    mprotect(pages, 4096, PROT_NONE);
    sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = measure, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    stack.ss_size += 2048 - (size_t)(handler_frame - (char *)stack.ss_sp);
    assert(sigaltstack(&stack, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    THRICE raise(SIGUSR1);
    NOT_A_TAIL_CALL();
}
