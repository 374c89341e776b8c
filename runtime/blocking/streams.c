/* libc makes a stream's system calls without the table of imports. So stdio's own functions are
   recorded, but only where the buffer cannot serve them. Its pointers are part of glibc's ABI, and
   are read without the stream's lock: at worst a call is recorded in vain, or missed. */
#include "blocking/streams.h"

#include "blocking/closings.h"
#include "blocking/outcome.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum transfer {
    READS,
    READS_LINE,
    WRITES,
    WRITES_TEXT,
    FLUSHES,
};

struct request {
    long least_result; /* of a call that did all that was asked */
    enum transfer transfer;
    const FILE *stream;
    size_t size; /* the most that it reads or writes */
    long detail; /* a line's delimiter, or the text */
};

/* Looks at eight bytes at a time, since this runs for every line. */
static bool holds_byte(const char *from, const char *to, unsigned char byte)
{
    typedef uint64_t __attribute__((aligned(1))) word;
    const uint64_t ones = UINT64_MAX / UINT8_MAX;

    for (; to - from >= (ptrdiff_t)sizeof(word); from += sizeof(word)) {
        const uint64_t differences = *(const word *)from ^ ones * byte;

        if ((differences - ones) & ~differences & ones << 7)
            return true;
    }
    for (; from < to; from++)
        if ((unsigned char)*from == byte)
            return true;
    return false;
}

static bool has_line(const FILE *stream, unsigned char delimiter)
{
    const char *from = __atomic_load_n(&stream->_IO_read_ptr, __ATOMIC_RELAXED);
    const char *to = __atomic_load_n(&stream->_IO_read_end, __ATOMIC_RELAXED);

    /* After ungetc they may lie in another buffer, which another thread can free. */
    return from >= stream->_IO_buf_base && to <= stream->_IO_buf_end &&
           holds_byte(from, to, delimiter);
}

WRAPPER_BODY bool has_space(const char *from, const char *to, size_t size)
{
    return !size || (from < to && (size_t)(to - from) >= size);
}

WRAPPER_BODY bool may_block(struct request request)
{
    const FILE *stream = request.stream;

    if (!stream)
        return request.transfer == FLUSHES;
    if (stream->_fileno < 0)
        return false;
    if (request.transfer == FLUSHES)
        return stream->_IO_write_ptr > stream->_IO_write_base;
    if (request.transfer == READS || request.transfer == READS_LINE)
        return !has_space(stream->_IO_read_ptr, stream->_IO_read_end, request.size) &&
               (request.transfer == READS || !has_line(stream, (unsigned char)request.detail));

    const char *text = (const char *)request.detail;

    /* glibc keeps no space in a stream that is not fully buffered. */
    return !has_space(stream->_IO_write_ptr, stream->_IO_write_end,
                      request.transfer == WRITES_TEXT && text ? strlen(text) : request.size);
}

/* The stream's flag tells a failure from the end of a file, but it stays set. */
WRAPPER_BODY int error_of(struct request request, long result)
{
    const int flags = request.stream ? request.stream->_flags : _IO_ERR_SEEN;
    const bool reads = request.transfer == READS || request.transfer == READS_LINE;
    const bool returns_int = request.transfer == WRITES_TEXT || request.transfer == FLUSHES;
    const bool is_short = (returns_int ? (int)result : result) < request.least_result;

    return is_short && flags & _IO_ERR_SEEN && !(reads && flags & _IO_EOF_SEEN) ? errno : 0;
}

WRAPPER_BODY long transfer(const struct wrapped *wrapped, struct request request, long a, long b,
                           long c, long d, long e)
{
    struct libcall call;

    if (LIKELY(!may_block(request))) {
        const long result = wrapped->real(a, b, c, d, e);

        libcall_pass(wrapped->function);
        return result;
    }

    const bool is_recorded = libcall_enter(&call, wrapped->function);
    const int descriptor = request.stream ? request.stream->_fileno : -1;
    const uint32_t closed = closings_of(descriptor);
    const long result = wrapped->real(a, b, c, d, e);

    if (is_recorded)
        outcome_of_descriptor(&call, descriptor, error_of(request, result), closed);
    libcall_leave(&call);
    return result;
}

#define AS_FILE(argument) ((const FILE *)(argument))
#define ITEMS(size, count) ((size_t)(size) * (size_t)(count))
#define LINE(size) ((size_t)(int)(size)-1)

/* The symbol, the name in the trace, and the request. */
#define EACH_FUNCTION(ROW)                                                     \
    ROW(fread, fread, c, READS, AS_FILE(d), ITEMS(b, c), 0)                    \
    ROW(fread_unlocked, fread, c, READS, AS_FILE(d), ITEMS(b, c), 0)           \
    ROW(__fread_chk, fread, d, READS, AS_FILE(e), ITEMS(c, d), 0)              \
    ROW(__fread_unlocked_chk, fread, d, READS, AS_FILE(e), ITEMS(c, d), 0)     \
    ROW(fgets, fgets, 1, READS_LINE, AS_FILE(c), LINE(b), '\n')                \
    ROW(fgets_unlocked, fgets, 1, READS_LINE, AS_FILE(c), LINE(b), '\n')       \
    ROW(__fgets_chk, fgets, 1, READS_LINE, AS_FILE(d), LINE(c), '\n')          \
    ROW(__fgets_unlocked_chk, fgets, 1, READS_LINE, AS_FILE(d), LINE(c), '\n') \
    ROW(getline, getline, 0, READS_LINE, AS_FILE(c), SIZE_MAX, '\n')           \
    ROW(getdelim, getdelim, 0, READS_LINE, AS_FILE(d), SIZE_MAX, c)            \
    /* With optimisation, glibc's header turns getline into this. */           \
    ROW(__getdelim, getline, 0, READS_LINE, AS_FILE(d), SIZE_MAX, c)           \
    ROW(fwrite, fwrite, c, WRITES, AS_FILE(d), ITEMS(b, c), 0)                 \
    ROW(fwrite_unlocked, fwrite, c, WRITES, AS_FILE(d), ITEMS(b, c), 0)        \
    ROW(fputs, fputs, 0, WRITES_TEXT, AS_FILE(b), 0, a)                        \
    ROW(fputs_unlocked, fputs, 0, WRITES_TEXT, AS_FILE(b), 0, a)               \
    ROW(fflush, fflush, 0, FLUSHES, AS_FILE(a), 0, 0)                          \
    ROW(fflush_unlocked, fflush, 0, FLUSHES, AS_FILE(a), 0, 0)

#define DEFINE(symbol, name, ...)                                                      \
    static struct wrapped real_##symbol;                                               \
    WRAPPER long wrap_##symbol(long a, long b, long c, long d, long e)                 \
    {                                                                                  \
        return transfer(&real_##symbol, (struct request){__VA_ARGS__}, a, b, c, d, e); \
    }
#define LIST(symbol, name, ...) WRAPPER_ROW(symbol, #name, true)

EACH_FUNCTION(DEFINE)

static const struct typed_import rows[] = {EACH_FUNCTION(LIST)};

const struct wrapper_table stream_wrappers = {rows, SLED_COUNT(rows)};
