/* Writes each message whole, with one system call. */
#include "base/message.h"

#include "base/signals.h"
#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

bool message_verbose;

static struct stat standard_error;

void message_init(void)
{
    SYSTEM(fstat, STDERR_FILENO, &standard_error);
}

static bool standard_error_is_unchanged(void)
{
    struct stat now = {0};

    return SYSTEM(fstat, STDERR_FILENO, &now) == 0 && now.st_dev == standard_error.st_dev &&
           now.st_ino == standard_error.st_ino;
}

void message(const char *format, ...)
{
    char line[1024];
    struct text text = text_in(line, sizeof line);
    va_list arguments;

    text_format(&text, "sled: ");
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    /* Names and paths must not drive the terminal. */
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)line[i] < ' ' || line[i] == '\x7f')
            line[i] = '?';
    line[text.length] = '\n';

    const signal_mask mask = signals_block();
    const signal_mask pending = signals_pending();

    if (standard_error_is_unchanged())
        signals_discard_after_write(SYSTEM(write, STDERR_FILENO, line, text.length + 1), pending);
    signals_restore(mask);
}
