/* Reads other threads' names from /proc. */
#include "recorder/log/thread_names.h"

#include "common/text/text.h"
#include "recorder/log/thread_log.h"
#include "recorder/file/writer.h"

static void note_name(struct thread *thread)
{
    char path[64], name[32];
    struct text text = text_in(path, sizeof path);

    if (thread_log(thread)->trace != writer_serial())
        return;
    text_format(&text, "/proc/self/task/%u/comm", thread_log(thread)->thread.tid);

    const long length = system_read_file(path, name, sizeof name);

    if (length > 0) {
        name[length - 1] = '\0';
        log_name(thread_log(thread), name);
    }
}

void thread_names_refresh(void)
{
    threads_visit(note_name);
}
