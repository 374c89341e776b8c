/* Tells earlier exports from other files, and writes a new one as a draft beside its place. */
#include "output/destination.h"

#include "output/signatures.h"
#include "read/sled/sled_reader.h"
#include "util/cli.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_SIZE 65536
#define STARTS_WITH(head, size, signature) \
    ((size) >= sizeof(signature) - 1 && memcmp(head, signature, sizeof(signature) - 1) == 0)

static char *volatile drafts[2];
static size_t draft_count;

/* Every line ends in a space and a number. A deep stack's line may be longer than the head. */
static bool is_folded(const char *head, size_t size)
{
    const char *line = head;

    for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *number = end;

        while (number > line && isdigit((unsigned char)number[-1]))
            number--;
        if (number == end || number == line || number[-1] != ' ')
            return false;
    }
    return strlen(head) == size && (!*line || (size == HEAD_SIZE && strchr(head, ';')));
}

static bool is_html_export(const char *head)
{
    return strncasecmp(head, "<!doctype html", strlen("<!doctype html")) == 0 &&
           strcasestr(head, "sledtrace");
}

static bool holds_export(const char *path)
{
    static char head[HEAD_SIZE + 1];
    FILE *file = fopen(path, "re");

    if (!file)
        return false;

    const size_t size = fread(head, 1, HEAD_SIZE, file);

    fclose(file);
    head[size] = '\0';
    return STARTS_WITH(head, size, CHROME_SIGNATURE) ||
           STARTS_WITH(head, size, SPEEDSCOPE_SIGNATURE) ||
           STARTS_WITH(head, size, PERFETTO_SIGNATURE) || STARTS_WITH(head, size, XRAY_SIGNATURE) ||
           STARTS_WITH(head, size, XRAY_MAP_SIGNATURE) ||
           STARTS_WITH(head, size, CALLGRIND_SIGNATURE) || STARTS_WITH(head, size, DOT_SIGNATURE) ||
           STARTS_WITH(head, size, PPROF_SIGNATURE) || is_html_export(head) ||
           is_folded(head, size);
}

static bool is_standard_output(const char *path)
{
    struct stat named, standard;

    if (!path || strcmp(path, "-") == 0)
        return true;
    return stat(path, &named) == 0 && S_ISREG(named.st_mode) &&
           fstat(STDOUT_FILENO, &standard) == 0 && named.st_dev == standard.st_dev &&
           named.st_ino == standard.st_ino;
}

void destination_check(const char *path)
{
    struct sled_trace_header header;
    struct stat status;

    if (is_standard_output(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        holds_export(path))
        return;
    /* As after `-o app.sled*`, where the name of the export was forgotten. */
    if (trace_peek(path, &header))
        cli_fail("%s: is a trace, which the export would destroy; give -o another name", path);
    cli_fail("%s: is not an earlier export, and would be destroyed; give -o another name, or "
             "remove it first",
             path);
}

static void remove_drafts(void)
{
    for (size_t i = 0; i < SLED_COUNT(drafts); i++)
        if (drafts[i])
            unlink(drafts[i]);
}

static void end_by_signal(int number)
{
    remove_drafts();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_at_end(char *draft)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

    drafts[draft_count++] = draft;
    if (draft_count > 1)
        return;
    atexit(remove_drafts);
    for (size_t i = 0; i < SLED_COUNT(signals); i++)
        if (signal(signals[i], end_by_signal) == SIG_IGN)
            signal(signals[i], SIG_IGN);
    /* A closed standard error would otherwise end the tool as a success, with no export. */
    signal(SIGPIPE, SIG_IGN);
}

static _Noreturn void fail_to_write(const char *path)
{
    cli_fail("%s: cannot write: %s", path, strerror(errno));
}

static mode_t new_file_mode(void)
{
    const mode_t mask = umask(0);

    umask(mask);
    return DEFFILEMODE & ~mask;
}

static struct destination open_draft(const char *path, const struct stat *earlier, mode_t mode)
{
    char *target = earlier ? realpath(path, NULL) : xalloc_string(path);

    if (!target || (earlier && access(path, W_OK) != 0))
        fail_to_write(path);

    const char *slash = strrchr(target, '/');
    char *draft =
        xalloc_format("%.*s.sledtrace-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target);
    const int fd = mkstemp(draft);

    if (fd < 0)
        fail_to_write(path);
    remove_at_end(draft);
    /* Some file systems have no modes, and the export is good all the same. */
    (void)fchmod(fd, mode);

    FILE *stream = fdopen(fd, "w");

    if (!stream)
        fail_to_write(path);
    cli_name_output(path);
    return (struct destination){stream, path, target, draft};
}

struct destination destination_open(const char *path)
{
    struct stat status;

    if (is_standard_output(path))
        return (struct destination){.stream = stdout, .path = "standard output"};
    if (stat(path, &status) != 0)
        return open_draft(path, NULL, new_file_mode());
    if (S_ISREG(status.st_mode))
        return open_draft(path, &status, status.st_mode & ACCESSPERMS);
    return (struct destination){.stream = cli_open_output(path), .path = path};
}

struct destination destination_open_private(const char *path)
{
    struct stat status;

    return open_draft(path, stat(path, &status) == 0 ? &status : NULL, S_IRUSR | S_IWUSR);
}

void destination_close(const struct destination *destination)
{
    cli_name_output(destination->path);
    cli_finish_output(destination->stream);
}

void destination_commit(struct destination *destination)
{
    if (!destination->draft)
        return;
    if (rename(destination->draft, destination->target) != 0)
        fail_to_write(destination->path);
    drafts[drafts[0] != destination->draft] = NULL;
    free(destination->draft);
    free(destination->target);
}
