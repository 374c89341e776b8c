/* Writes each message whole, with one system call. */
#include "os/message.h"

#include "os/file_identity.h"
#include "os/signals.h"
#include "common/text/text.h"

#include <string.h>
#include <unistd.h>

bool message_verbose;

static struct file_identity standard_error;

/* By the thread's id, since not every thread that speaks has thread-local storage. */
static long diverted_thread;
static struct text *diversion;

/* Threads claim their part by adding to `length`, which may pass the end. */
static struct {
    bool is_on;
    long pid; /* a forked child does not repeat its parent */
    size_t length;
    char lines[4 << 10];
} kept;

void message_init_keeping(void)
{
    kept.is_on = true;
}

static void keep(const char *line, size_t length)
{
    if (__atomic_exchange_n(&kept.pid, sys_getpid(), __ATOMIC_RELAXED) != sys_getpid())
        __atomic_store_n(&kept.length, 0, __ATOMIC_RELAXED);

    const size_t at = __atomic_fetch_add(&kept.length, length, __ATOMIC_RELAXED);

    if (at < sizeof kept.lines)
        memcpy(kept.lines + at, line,
               length < sizeof kept.lines - at ? length : sizeof kept.lines - at);
}

static void hand_over_kept(struct text *lines)
{
    const size_t length = __atomic_exchange_n(&kept.length, 0, __ATOMIC_RELAXED);

    if (!length || __atomic_load_n(&kept.pid, __ATOMIC_RELAXED) != sys_getpid())
        return;
    text_add(lines, kept.lines, length < sizeof kept.lines ? length : sizeof kept.lines);
    if (length > sizeof kept.lines)
        text_format(lines, "...\nlater messages were not kept\n");
}

void message_divert(struct text *lines)
{
    if (lines)
        hand_over_kept(lines);
    diversion = lines;
    __atomic_store_n(&diverted_thread, lines ? sys_gettid() : 0, __ATOMIC_RELAXED);
}

bool message_is_diverted(void)
{
    const long thread = __atomic_load_n(&diverted_thread, __ATOMIC_RELAXED);

    return thread && thread == sys_gettid();
}

void message_init(void)
{
    file_identify(STDERR_FILENO, &standard_error);
}

void message(const char *format, ...)
{
    char line[1024];
    struct text text = text_in(line, sizeof line);
    const bool diverted = message_is_diverted();
    va_list arguments;

    if (!diverted && !kept.is_on)
        text_format(&text, "sled: ");
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    /* Names and paths must not drive the terminal. */
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)line[i] < ' ' || line[i] == '\x7f')
            line[i] = '?';
    line[text.length] = '\n';
    if (diverted) {
        text_add(diversion, line, text.length + 1);
        return;
    }
    if (kept.is_on) {
        keep(line, text.length + 1);
        return;
    }

    const signal_mask mask = signals_block();
    const signal_mask pending = signals_pending();

    if (file_is(STDERR_FILENO, standard_error))
        signals_discard_after_write(sys_write(STDERR_FILENO, line, text.length + 1), pending);
    signals_restore(mask);
}

void message_line(const char *line)
{
    message("%s", line);
}
