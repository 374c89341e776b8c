/* Makes the words of wait_text.h. */
#include "replay/wait_text.h"

#include "util/table.h"

#include <inttypes.h>
#include <string.h>

const char *split_text(char buffer[SPLIT_TEXT_SIZE], uint64_t time, struct off_time off)
{
    char running[TABLE_CELL_SIZE], waiting[TABLE_CELL_SIZE], other[TABLE_CELL_SIZE];
    const int length =
        snprintf(buffer, SPLIT_TEXT_SIZE, "%s running, %s waiting, %s preempted",
                 table_format_time(running, running_time(time, off)),
                 table_format_time(waiting, off.waiting), table_format_time(other, off.preempted));

    if (unknown_is_material(time, off))
        snprintf(buffer + length, SPLIT_TEXT_SIZE - (size_t)length, ", %s unclassified",
                 table_format_time(other, off.unknown));
    return buffer;
}

const char *error_text(char buffer[ERROR_TEXT_SIZE], int error)
{
    if (!error)
        return "";

    const char *name = strerrorname_np(error);

    if (name)
        return name;
    snprintf(buffer, ERROR_TEXT_SIZE, "error %d", error);
    return buffer;
}

const char *lock_kind_name(enum sled_lock_kind kind)
{
    switch (kind) {
    case SLED_LOCK_MUTEX:
        return "mutex";
    case SLED_LOCK_RWLOCK:
        return "rwlock";
    case SLED_LOCK_CONDITION:
        return "condition";
    case SLED_LOCK_SEMAPHORE:
        return "semaphore";
    case SLED_LOCK_FUTEX:
        return "futex";
    case SLED_LOCK_BARRIER:
        return "barrier";
    }
    return "";
}

const char *lock_text(char buffer[LOCK_TEXT_SIZE], const struct lock_use *lock)
{
    *buffer = '\0';
    if (!lock->kind)
        return buffer;

    const int length = snprintf(buffer, LOCK_TEXT_SIZE, "%s 0x%" PRIx64, lock_kind_name(lock->kind),
                                lock->address);

    if (lock->holder)
        snprintf(buffer + length, LOCK_TEXT_SIZE - (size_t)length,
                 ", first held by thread %" PRIu32, lock->holder);
    return buffer;
}

static const char *separator(FILE *text)
{
    return ftell(text) ? ", " : "";
}

char *libcall_text(const struct libcall *libcall)
{
    if (!libcall)
        return xalloc_string("");

    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);
    char lock[LOCK_TEXT_SIZE], error[ERROR_TEXT_SIZE];

    fputs(lock_text(lock, &libcall->lock), text);
    if (libcall->descriptor >= 0)
        fprintf(text, "%sfd %d", separator(text), libcall->descriptor);
    if (libcall->target)
        fprintf(text, "%s\"%s\"", separator(text), libcall->target);
    if (libcall->error)
        fprintf(text, "%s%s", separator(text), error_text(error, libcall->error));
    return xalloc_stream_close(&stream);
}
