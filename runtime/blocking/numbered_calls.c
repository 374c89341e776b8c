/* Futexes are recorded, closes are counted, and any other system call passes untouched. */
#include "blocking/numbered_calls.h"

#include "blocking/closings.h"
#include "blocking/sleeping.h"

#include <sys/syscall.h>

WRAPPER_BODY long use_futex(const struct wrapped *wrapped, ANY_PARAMETERS)
{
    const int operation = (int)c & FUTEX_CMD_MASK;

    if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET || operation == FUTEX_LOCK_PI)
        return sleep_on(wrapped, (struct wait){SLED_LOCK_FUTEX, SETS_ERRNO, .lock = (void *)b},
                        ANY_ARGUMENTS);
    /* Only the kernel knows whether any thread waits. */
    if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET || operation == FUTEX_WAKE_OP ||
        operation == FUTEX_REQUEUE || operation == FUTEX_CMP_REQUEUE)
        note_wake(SLED_LOCK_FUTEX, (void *)b, (uint32_t)d >= INT_MAX ? SLED_WAKE_ALL : (uint32_t)d);
    else if (operation == FUTEX_UNLOCK_PI)
        note_wake(SLED_LOCK_FUTEX, (void *)b, 1);
    return pass(wrapped, ANY_ARGUMENTS);
}

static struct wrapped real_syscall;

WRAPPER __attribute__((noinline)) long wrap_futex(ANY_PARAMETERS)
{
    return use_futex(&real_syscall, ANY_ARGUMENTS);
}

static void count_closing(long number, long first, long second)
{
#ifdef SYS_close_range
    if (number == SYS_close_range) {
        closings_count_range();
        return;
    }
#endif
    closings_count((int)(number == SYS_close ? first : second));
}

WRAPPER __attribute__((noinline)) long wrap_closing_call(ANY_PARAMETERS)
{
    count_closing(a, b, c);

    const long result = pass(&real_syscall, ANY_ARGUMENTS);

    count_closing(a, b, c);
    return result;
}

static bool closes_descriptors(long number)
{
#ifdef SYS_dup2
    if (number == SYS_dup2)
        return true;
#endif
#ifdef SYS_close_range
    if (number == SYS_close_range)
        return true;
#endif
    return number == SYS_close || number == SYS_dup3;
}

/* It only jumps on, since a call such as clone may return twice, or on another stack. */
WRAPPER JUMPS_ON long wrap_syscall(ANY_PARAMETERS)
{
    if (a == SYS_futex)
        return wrap_futex(ANY_ARGUMENTS);
    if (closes_descriptors(a))
        return wrap_closing_call(ANY_ARGUMENTS);
    return real_syscall.real(ANY_ARGUMENTS);
}

static const struct typed_import rows[] = {WRAPPER_ROW(syscall, "futex", true)};

const struct wrapper_table numbered_call_wrappers = {rows, SLED_COUNT(rows)};
