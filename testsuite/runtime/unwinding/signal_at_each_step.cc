/* Interrupts calls of several shapes at each instruction in turn, their sleds' included. */
#include "scenario.h"
#include "stepper.h"

#include <alloca.h>
#include <cstring>
#include <execinfo.h>
#include <unwind.h>

static volatile int steps_left, interruptions, reached, one = 1;

extern "C" {
UNTRACED void leaf()
{
}

/* Where the return address comes in a register, these keep it there for some or all of the call. */
TRACED void framed_leaf()
{
    volatile long words[8];

    for (int i = 0; i < 8; i += 7)
        words[i] = words[7 - i] = 0;
}

TRACED void shrink_wrapped()
{
    if (__builtin_expect(one != 1, 1))
        return;
    leaf();
    leaf(); /* a tail call */
}

TRACED void large()
{
    FRAME_OF(9000);
    leaf();
    NOT_A_TAIL_CALL();
}

TRACED void growing()
{
    __asm__ volatile("" : : "r"(alloca((size_t)one * 3000)) : "memory");
    leaf();
}

TRACED void scalable()
{
#ifdef __ARM_FEATURE_SVE
    __SVInt8_t vector;

    __asm__ volatile("" : : "r"(&vector) : "memory");
#endif
    leaf();
    NOT_A_TAIL_CALL();
}

TRACED void on_signal(int)
{
    interruptions = interruptions + 1;
}
}

UNTRACED static void hide(int number)
{
    on_signal(number);
    NOT_A_TAIL_CALL();
}

static void (*const shapes[])() = {framed_leaf, shrink_wrapped, large, growing};

UNTRACED static void step_through(void (*shape)())
{
    start_stepping();
    shape();
    stop_stepping();
}

UNTRACED static bool signal_in_turn(uintptr_t)
{
    steps_left = steps_left - 1;
    return steps_left > 0 || raise(SIGUSR1) != 0;
}

/* A round that meets a slow path ends early, so one miss is not the end. */
UNTRACED static void try_each_instruction(void (*shape)())
{
    shape();
    for (int steps = 1, misses = 0; misses < 3;) {
        steps_left = steps;
        try {
            step_through(shape);
        } catch (int) {
            interruptions = interruptions + 1;
            shape(); /* repairs the shadow stack, so that the next round is fast again */
        }
        misses = steps_left > 0 ? misses + 1 : 0;
        steps += !misses;
    }
}

UNTRACED static void signal_shapes(void (*handler)(int))
{
    signal(SIGUSR1, handler);
    step_with(signal_in_turn);
    for (const auto shape : shapes)
        try_each_instruction(shape);
    /* Not among the others, since GCC 12's unwind information for its epilogue is wrong. */
    try_each_instruction(scalable);
    printf("%d\n", interruptions);
}

SCENARIO void traced_handler()
{
    signal_shapes(on_signal);
    NOT_A_TAIL_CALL();
}

SCENARIO void untraced_handler()
{
    signal_shapes(hide);
    NOT_A_TAIL_CALL();
}

/* Sled's stubs, which belong to no module, have no unwind information. Nor has AArch64's PLT. */
UNTRACED static bool is_in_stub(uintptr_t address)
{
    Dl_info place;

    return !dladdr((void *)address, &place) ||
           (!strstr(place.dli_fname, "libsled") &&
            !_Unwind_FindEnclosingFunction((void *)(address + 1)));
}

UNTRACED static bool throw_in_turn(uintptr_t address)
{
    steps_left = steps_left - 1;
    if (steps_left > 0 || is_in_stub(address))
        return steps_left > 0;
    throw 1;
}

SCENARIO void throws()
{
    step_with(throw_in_turn);
    try_each_instruction(shrink_wrapped);
    printf("%d\n", interruptions);
}

UNTRACED static bool find_main(uintptr_t address)
{
    void *callers[32];
    Dl_info place;

    if (is_in_stub(address))
        return true;
    interruptions = interruptions + 1;
    for (int i = backtrace(callers, 32); i-- > 0;)
        if (dladdr(callers[i], &place) && place.dli_sname && !strcmp(place.dli_sname, "main")) {
            reached = reached + 1;
            return true;
        }
    dladdr((void *)address, &place);
    fprintf(stderr, "lost at %s+%#lx\n", place.dli_fname, address - (uintptr_t)place.dli_fbase);
    return true;
}

SCENARIO void backtraces()
{
    void *first = nullptr;

    backtrace(&first, 1); /* loads the unwinder */
    step_with(find_main);
    for (const auto shape : shapes) {
        shape();
        step_through(shape);
    }
    printf("%d %d\n", interruptions, reached);
}
