/* Names and creates a file by the runtime's rules, and hands it to a process's user. */
#include "live/grant.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/abi/trace.h"
#include "common/options/options.h"
#include "live/process.h"

bool grant_would_help(const char *messages)
{
    return geteuid() == 0 && strstr(messages, "cannot create") &&
           strstr(messages, "permission denied");
}

static void add_placeholder(struct text *path, char initial, pid_t pid)
{
    char word[PATH_MAX] = "";

    if (initial == 'p') {
        snprintf(word, sizeof word, "%d", pid);
    } else if (initial == 't') {
        strftime(word, sizeof word, "%Y%m%d-%H%M%S", gmtime(&(const time_t){time(NULL)}));
    } else {
        char *link = xalloc_format("/proc/%d/exe", pid);

        if (readlink(link, word, sizeof word - 1) < 0)
            memcpy(word, "unknown", sizeof "unknown");
        free(link);
    }
    text_format(path, "%s", path_name(word));
}

static void add_pattern(struct text *path, const char *pattern, pid_t pid)
{
    while (*pattern) {
        const size_t placeholder = option_placeholder_length(pattern);

        if (placeholder)
            add_placeholder(path, pattern[1], pid);
        else
            text_add(path, pattern, 1);
        pattern += placeholder ? placeholder : strncmp(pattern, "{{", 2) == 0 ? 2 : 1;
    }
}

static void move_finished_trace_aside(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    char magic[sizeof SLED_TRACE_MAGIC - 1];

    if (file < 0)
        return;

    bool goes_on = flock(file, LOCK_EX | LOCK_NB) == 0 &&
                   pread(file, magic, sizeof magic, 0) == sizeof magic &&
                   memcmp(magic, SLED_TRACE_MAGIC, sizeof magic) == 0;

    for (unsigned age = 1; goes_on; age++) {
        char *old = xalloc_format("%s.old%u", path, age);

        goes_on =
            renameat2(AT_FDCWD, path, AT_FDCWD, old, RENAME_NOREPLACE) != 0 && errno == EEXIST;
        free(old);
    }
    close(file);
}

char *grant_file(pid_t pid, const char *pattern)
{
    /* The last of these is the one that files are judged by. */
    const long user = process_number(pid, "Uid"), group = process_number(pid, "Gid");
    char bytes[PATH_MAX];
    struct text path = text_in(bytes, sizeof bytes);

    add_pattern(&path, pattern, pid);
    if (path.length && bytes[path.length - 1] == '/')
        add_pattern(&path, SLED_DEFAULT_OUTPUT, pid);
    if (path.overflowed || user < 0 || group < 0)
        return NULL;
    move_finished_trace_aside(bytes);

    const int file = open(bytes, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);

    if (file < 0)
        return NULL;

    const bool given =
        fchmod(file, S_IRUSR | S_IWUSR) == 0 && fchown(file, (uid_t)user, (gid_t)group) == 0;

    close(file);
    if (!given)
        unlink(bytes);
    return given ? xalloc_string(bytes) : NULL;
}

void grant_withdraw_if_unused(const char *path)
{
    struct stat status;

    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size)
        unlink(path);
}
