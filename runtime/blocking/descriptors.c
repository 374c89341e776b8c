/* Closes are counted for closings.h, and fcntl is recorded only where it waits for a lock. */
#include "blocking/descriptors.h"

#include "blocking/closings.h"
#include "blocking/outcome.h"

#include <errno.h>
#include <stdio.h>

WRAPPER_BODY long record_close(const struct wrapped *wrapped, long argument, int descriptor)
{
    struct libcall call;
    struct outcome outcome;

    outcome_before_close(&outcome, descriptor);

    const bool is_recorded = libcall_enter(&call, wrapped->function);

    closings_count(descriptor);

    const long result = wrapped->real(argument);

    closings_count(descriptor);
    if (is_recorded)
        outcome_of_close(&call, &outcome, (int)result == -1 ? errno : 0);
    libcall_leave(&call);
    return result;
}

WRAPPER_BODY long close_descriptor(const struct wrapped *wrapped, long a, long b, long c)
{
    (void)b, (void)c;
    return record_close(wrapped, a, (int)a);
}

WRAPPER_BODY long close_stream(const struct wrapped *wrapped, long a, long b, long c)
{
    (void)b, (void)c;
    return record_close(wrapped, a, a ? ((const FILE *)a)->_fileno : -1);
}

WRAPPER_BODY long replace(const struct wrapped *wrapped, long a, long b, long c)
{
    closings_count((int)b);

    const long result = wrapped->real(a, b, c);

    closings_count((int)b);
    libcall_pass(wrapped->function);
    return result;
}

WRAPPER_BODY long close_any(const struct wrapped *wrapped, long a, long b, long c)
{
    closings_count_range();

    const long result = wrapped->real(a, b, c);

    closings_count_range();
    libcall_pass(wrapped->function);
    return result;
}

WRAPPER_BODY long control(const struct wrapped *wrapped, long a, long b, long c)
{
    struct libcall call;

    if ((int)b != F_SETLKW && (int)b != F_OFD_SETLKW) {
        const long result = wrapped->real(a, b, c);

        libcall_pass(wrapped->function);
        return result;
    }

    const bool is_recorded = libcall_enter(&call, wrapped->function);
    const uint32_t closed = closings_of((int)a);
    const long result = wrapped->real(a, b, c);

    if (is_recorded)
        outcome_of_descriptor(&call, (int)a, (int)result == -1 ? errno : 0, closed);
    libcall_leave(&call);
    return result;
}

/* The symbol, the name in the trace, the body, and whether it leaves calls unrecorded. */
#define EACH_FUNCTION(ROW)                         \
    ROW(close, close, close_descriptor, false)     \
    ROW(fclose, fclose, close_stream, false)       \
    ROW(pclose, pclose, close_stream, false)       \
    ROW(dup2, dup2, replace, true)                 \
    ROW(dup3, dup3, replace, true)                 \
    ROW(close_range, close_range, close_any, true) \
    ROW(closefrom, closefrom, close_any, true)     \
    ROW(freopen, freopen, close_any, true)         \
    ROW(freopen64, freopen, close_any, true)       \
    ROW(fcntl, fcntl, control, true)               \
    ROW(fcntl64, fcntl, control, true)

#define DEFINE(symbol, name, body, is_selective)       \
    static struct wrapped real_##symbol;               \
    WRAPPER long wrap_##symbol(long a, long b, long c) \
    {                                                  \
        return body(&real_##symbol, a, b, c);          \
    }
#define LIST(symbol, name, body, is_selective) WRAPPER_ROW(symbol, #name, is_selective)

EACH_FUNCTION(DEFINE)

static const struct typed_import rows[] = {EACH_FUNCTION(LIST)};

const struct wrapper_table descriptor_wrappers = {rows, SLED_COUNT(rows)};
