/* An item is a thread's tid, or a glob for its name. */
#include "read/thread_choice.h"

#include "common/text/glob.h"
#include "util/cli.h"
#include "util/escape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool matches(struct sled_glob item, const struct trace_thread *thread)
{
    const struct sled_glob_subject subject = {thread->id.name, NULL, NULL};
    char tid[sizeof "4294967295"];
    const size_t length = (size_t)snprintf(tid, sizeof tid, "%" PRIu32, thread->id.tid);

    return (item.length == length && memcmp(item.text, tid, length) == 0) ||
           sled_glob_matches(item, &subject);
}

/* Whether the whole list is how a command prints the thread: its name, or "TID (NAME)". That may
   hold commas, escapes and the characters of a glob. */
static bool is_printed_form(const char *list, const struct trace_thread *thread)
{
    struct xalloc_stream stream;

    escape_terminal(xalloc_stream_open(&stream), thread->id.name);

    char *name = xalloc_stream_close(&stream);
    char *with_tid = xalloc_format("%" PRIu32 " (%s)", thread->id.tid, name);
    const bool is_same = strcmp(list, name) == 0 || strcmp(list, with_tid) == 0 ||
                         strcmp(list, thread->id.name) == 0;

    free(with_tid);
    free(name);
    return is_same;
}

bool thread_choice_has(struct thread_choice *choice, const struct trace_thread *thread)
{
    const char *rest = choice->list;

    if (rest && choice->latest != thread) {
        choice->latest = thread;
        choice->has_latest = is_printed_form(rest, thread);
        for (struct sled_glob item; sled_glob_next(&rest, &item);)
            choice->has_latest |= matches(item, thread);
    }
    return !choice->list || choice->has_latest;
}

static bool matches_any(struct sled_glob item, const struct trace *traces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < traces[i].threads.count; j++)
            if (matches(item, &traces[i].threads.items[j]))
                return true;
    return false;
}

void thread_choice_check(const char *list, const struct trace *traces, size_t count)
{
    bool any = false;

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < traces[i].threads.count; j++)
            if (is_printed_form(list, &traces[i].threads.items[j]))
                return;
    for (struct sled_glob item; sled_glob_next(&list, &item);) {
        if (matches_any(item, traces, count))
            any = true;
        else
            cli_warn("'%.*s' matches no thread; 'sledtrace info' lists their tids and names",
                     (int)item.length, item.text);
    }
    if (!any)
        exit(CLI_FAILURE);
}
