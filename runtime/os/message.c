/* Writes each message whole, with one system call. */
#include "os/message.h"

#include "os/file_identity.h"
#include "os/signals.h"
#include "common/text/text.h"

#include <unistd.h>

bool message_verbose;

static struct file_identity standard_error;

/* By the thread's id, since not every thread that speaks has thread-local storage. */
static long diverted_thread;
static struct text *diversion;

void message_divert(struct text *lines)
{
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

    if (!diverted)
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

    const signal_mask mask = signals_block();
    const signal_mask pending = signals_pending();

    if (file_is(STDERR_FILENO, standard_error))
        signals_discard_after_write(sys_write(STDERR_FILENO, line, text.length + 1), pending);
    signals_restore(mask);
}
