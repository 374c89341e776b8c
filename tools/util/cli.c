/* Messages, exit statuses, options and output, the same in every tool. */
#include "util/cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text/quantity.h"
#include "common/text/spelling.h"
#include "util/escape.h"
#include "util/progress.h"

enum {
    MESSAGE_SIZE = 8192,
    LIST_SIZE = 512,
};

static const char *tool_name = "sled";
static const char *output_name = "standard output";
static volatile sig_atomic_t closed_pipe_status = CLI_SUCCESS;

static void end_quietly(int signal_number)
{
    (void)signal_number;
    _exit(closed_pipe_status);
}

void cli_keep_status(enum cli_status status)
{
    closed_pipe_status = (sig_atomic_t)status;
}

void cli_start(const char *tool)
{
    tool_name = tool;
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* Exec resets a handler but keeps SIG_IGN, so children get what this process got. */
    if (signal(SIGPIPE, end_quietly) == SIG_IGN)
        signal(SIGPIPE, SIG_IGN);
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
    char message[MESSAGE_SIZE];

    vsnprintf(message, sizeof message, format, arguments);
    progress_clear();
    fprintf(stderr, "%s: ", tool_name);
    escape_terminal(stderr, message);
    fputc('\n', stderr);
}

#define SAY(format)                  \
    do {                             \
        va_list arguments;           \
        va_start(arguments, format); \
        say(format, arguments);      \
        va_end(arguments);           \
    } while (0)

void cli_warn(const char *format, ...)
{
    SAY(format);
}

void cli_fail(const char *format, ...)
{
    SAY(format);
    exit(CLI_FAILURE);
}

void cli_usage_error(const char *format, ...)
{
    SAY(format);
    exit(CLI_USAGE);
}

static _Noreturn void refuse_long_option(const char *argument, const struct option *options)
{
    const char *word = argument + strspn(argument, "-");
    struct sled_spelling spelling = {.word = word, .length = strcspn(word, "=")};
    const int shown = (int)strcspn(argument, "=");

    for (; options->name; options++)
        sled_spelling_offer(&spelling, options->name);
    if (spelling.nearest && spelling.distance == 0 && argument[1] == '-')
        cli_usage_error("option '--%s' takes no value", spelling.nearest);
    if (sled_spelling_is_close(&spelling))
        cli_usage_error("unknown option '%.*s'; did you mean '--%s'?", shown, argument,
                        spelling.nearest);
    cli_usage_error("unknown option '%.*s'; see '%s --help'", shown, argument, tool_name);
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    char quiet_letters[LIST_SIZE];
    const bool in_order = letters[0] == '+';
    int next = optind ? optind : 1;

    /* After an error in a group of letters, optind does not say which argument held it. */
    while (next < argc - 1 && (argv[next][0] != '-' || argv[next][1] == '\0'))
        next++;
    const char *argument = next < argc ? argv[next] : "";

    snprintf(quiet_letters, sizeof quiet_letters, "%s:%s", in_order ? "+" : "", letters + in_order);
    const int option = getopt_long(argc, argv, quiet_letters, options, NULL);

    if (option == ':')
        cli_usage_error("option '%s' needs a value", argument);
    if (option == '?' && strlen(argument) > 2)
        refuse_long_option(argument, options);
    if (option == '?')
        cli_usage_error("unknown option '%s'; see '%s --help'", argument, tool_name);
    return option;
}

size_t cli_choice(const char *what, const char *word, const char *const *choices, size_t count)
{
    struct sled_spelling spelling = {.word = word, .length = strlen(word)};
    char list[LIST_SIZE] = "";

    for (size_t i = 0; i < count; i++) {
        const size_t used = strlen(list);
        const char *separator = i + 1 == count ? " or " : ", ";

        if (strcmp(word, choices[i]) == 0)
            return i;
        sled_spelling_offer(&spelling, choices[i]);
        snprintf(list + used, sizeof list - used, "%s%s", i ? separator : "", choices[i]);
    }
    if (sled_spelling_is_close(&spelling))
        cli_usage_error("unknown %s '%s'; did you mean '%s'?", what, word, spelling.nearest);
    cli_usage_error("unknown %s '%s'; choose %s", what, word, list);
}

uint64_t cli_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
    const bool hexadecimal = strncasecmp(text, "0x", 2) == 0;
    char *end = NULL;

    errno = 0;
    uint64_t value = strtoull(text, &end, hexadecimal ? 16 : 10);

    if (!isdigit((unsigned char)text[0]) || (*end != '\0' && !sled_parse_count(text, &value)))
        cli_usage_error("%s: '%s' is not a whole number; write it in decimal, or in hex after 0x",
                        option, text);
    if (errno != 0 || value < least || value > most)
        cli_usage_error("%s: %s is out of range; give %" PRIu64 " to %" PRIu64, option, text, least,
                        most);
    return value;
}

void cli_version(void)
{
    printf("%s %s\n", tool_name, SLED_VERSION);
    cli_finish_output(stdout);
    exit(CLI_SUCCESS);
}

static _Noreturn void fail_to_write(void)
{
    if (errno == EPIPE)
        _exit(closed_pipe_status);
    cli_fail("%s: cannot write: %s", output_name, strerror(errno));
}

FILE *cli_open_output(const char *path)
{
    if (!path || strcmp(path, "-") == 0)
        return stdout;
    FILE *output = fopen(path, "we");

    output_name = path;
    if (!output)
        fail_to_write();
    return output;
}

void cli_name_output(const char *name)
{
    output_name = name;
}

void cli_check_output(FILE *output)
{
    progress_yield_to_output();
    if (ferror_unlocked(output))
        fail_to_write();
}

void cli_finish_output(FILE *output)
{
    if (fflush(output) != 0 || ferror(output) || (output != stdout && fclose(output) != 0))
        fail_to_write();
    output_name = "standard output";
}
