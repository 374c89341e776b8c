/* The rules for a trace's file: see "Files" in the manual. */
#include "recorder/file/path.h"

#include "os/clock.h"
#include "os/message.h"
#include "os/origin.h"
#include "recorder/file/place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    KEPT_FLAGS = O_RDWR | O_NOFOLLOW | O_NONBLOCK, /* those that F_GETFL shows */
    OPEN_FLAGS = KEPT_FLAGS | O_CLOEXEC | O_NOCTTY,
    NEW_FILE = O_CREAT | O_EXCL,
    ATTEMPTS = 64,
    SECONDS_A_DAY = 86400,
};

/* Results of claim(), besides a descriptor or minus an error. */
enum {
    CLAIM_HELD = -5001,
    CLAIM_NOT_A_TRACE = -5002,
    CLAIM_AGAIN = -5003,
};

static unsigned days_in_month(unsigned year, unsigned month)
{
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

    return days[month] +
           (month == 1 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 1U : 0U);
}

/* In UTC: localtime takes locks and reads files. */
static void add_time(struct text *path)
{
    const uint64_t now = clock_read(CLOCK_REALTIME) / 1000000000;
    const unsigned second = (unsigned)(now % SECONDS_A_DAY);
    unsigned day = (unsigned)(now / SECONDS_A_DAY), month = 0, year = 1970;

    while (day >= days_in_month(year, month)) {
        day -= days_in_month(year, month);
        year += ++month / 12;
        month %= 12;
    }
    text_format(path, "%u%02u%02u-%02u%02u%02u", year, month + 1, day + 1, second / 3600,
                second / 60 % 60, second % 60);
}

/* Returns whether the pattern holds the pid. */
static bool add_pattern(struct text *path, const char *pattern)
{
    bool has_pid = false;

    for (; *pattern; pattern++) {
        if (!option_placeholder_length(pattern)) {
            text_add(path, pattern, 1);
            pattern += strncmp(pattern, "{{", 2) == 0;
            continue;
        }
        if (pattern[1] == 'n')
            text_format(path, "%s", origin()->name);
        else if (pattern[1] == 't')
            add_time(path);
        else
            text_format(path, "%d", sys_getpid());
        has_pid |= pattern[1] == 'p';
        while (*pattern != '}')
            pattern++;
    }
    return has_pid;
}

int output_rename_unless_taken(const char *from, const char *to)
{
    int result = sys_rename(from, to, RENAME_NOREPLACE);

    if (result == -EINVAL || result == -ENOSYS) {
        result = sys_link(from, to);
        if (result == 0)
            result = sys_unlink(from);
    }
    return result;
}

/* Renames PATH, or with a `snapshot` number PATH.snapN, to the same after PATH.old`age`. */
static int move_to_age(const char *path, unsigned age, unsigned snapshot)
{
    char from_bytes[PATH_MAX], to_bytes[PATH_MAX];
    struct text from = text_in(from_bytes, sizeof from_bytes),
                to = text_in(to_bytes, sizeof to_bytes);

    text_format(&from, "%s", path);
    text_format(&to, "%s.old%u", path, age);
    if (snapshot) {
        text_format(&from, ".snap%u", snapshot);
        text_format(&to, ".snap%u", snapshot);
    }
    return to.overflowed ? -ENAMETOOLONG : output_rename_unless_taken(from_bytes, to_bytes);
}

int output_move_aside(const char *path)
{
    unsigned age = 0;
    int result = -EEXIST;

    while (result == -EEXIST)
        result = move_to_age(path, ++age, 0);
    /* Its snapshots go with it, so that they are not taken for the next run's. */
    for (unsigned number = 1, last = 0; result == 0 && number <= last + SLED_SNAPSHOT_STEP;
         number++)
        last = move_to_age(path, age, number) == 0 ? number : last;
    return result;
}

static int status_at(const char *path, struct stat *status)
{
    return sys_stat(path, status, AT_SYMLINK_NOFOLLOW);
}

static bool has_our_flags(int file)
{
    const int flags = sys_fcntl(file, F_GETFL, 0);

    return flags < 0 ? flags != -EBADF : (flags & KEPT_FLAGS) == KEPT_FLAGS;
}

/* A new descriptor has the lowest free number, and another thread may close that or put a file of
   its own there, as a daemon does with 0. Such a file must be neither written nor closed. */
static int open_high(const char *path, int flags)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++, flags &= ~NEW_FILE) {
        const int low = sys_open(path, OPEN_FLAGS | flags, S_IRUSR | S_IWUSR);

        if (low < 0)
            return low;
        if (!has_our_flags(low))
            continue;

        const int high = system_copy_descriptor_high(low);

        if (has_our_flags(low)) {
            if (high < 0)
                return low;
            sys_close(low);
        }
        if (high >= 0 && has_our_flags(high))
            return high;
        if (high >= 0)
            sys_close(high);
    }
    return -EAGAIN;
}

/* Returns 0 if the open file is ours to write. */
static int examine(const char *path, int file)
{
    struct stat opened = {0}, named = {0};
    char magic[sizeof SLED_TRACE_MAGIC - 1] = {0};

    if (sys_flock(file, LOCK_EX | LOCK_NB) == -EWOULDBLOCK)
        return CLAIM_HELD;
    if (sys_fstat(file, &opened) != 0 || status_at(path, &named) != 0 ||
        opened.st_ino != named.st_ino)
        return CLAIM_AGAIN;
    /* An empty file is new, or was made for us by mktemp. */
    if (opened.st_size == 0 && S_ISREG(opened.st_mode)) {
        sys_fchmod(file, S_IRUSR | S_IWUSR);
        return 0;
    }
    sys_pread(file, magic, sizeof magic, 0);
    if (memcmp(magic, SLED_TRACE_MAGIC, sizeof magic) != 0)
        return CLAIM_NOT_A_TRACE;

    const int moved = output_move_aside(path);

    return moved < 0 ? moved : CLAIM_AGAIN;
}

static int claim(const char *path)
{
    struct stat status = {0};
    const bool exists = status_at(path, &status) == 0;

    if (exists && S_ISDIR(status.st_mode))
        return -EISDIR;
    if (exists && (!S_ISREG(status.st_mode) || (!status.st_size && status.st_uid != sys_geteuid())))
        return CLAIM_NOT_A_TRACE;

    const int file = open_high(path, exists ? 0 : NEW_FILE);

    /* Another user's, such as that of a master whose workers have fewer rights. */
    if (file == -EACCES && exists && status.st_uid != sys_geteuid())
        return CLAIM_HELD;
    if (file < 0)
        return file == (exists ? -ENOENT : -EEXIST) ? CLAIM_AGAIN : file;

    const int result = examine(path, file);

    if (result == 0)
        return file;
    sys_close(file);
    return result;
}

static int create(struct output *output, const char *folder, const char *pattern, bool forked)
{
    struct text path = text_in(output->path, sizeof output->path);
    int result = CLAIM_AGAIN;

    if (*pattern != '/')
        text_format(&path, "%s/", folder);

    bool has_pid = add_pattern(&path, pattern);

    if (pattern[strlen(pattern) - 1] == '/')
        has_pid = add_pattern(&path, SLED_DEFAULT_OUTPUT);
    if (forked && !has_pid)
        result = CLAIM_HELD;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (result == CLAIM_HELD)
            add_pattern(&path, ".{pid}");
        result = path.overflowed ? -ENAMETOOLONG : claim(place_reach(output->path));
        if (result != CLAIM_HELD && result != CLAIM_AGAIN)
            return result;
    }
    return -EAGAIN;
}

static int create_in_temporary_folder(struct output *output, bool forked, int cause)
{
    const int file = create(output, origin()->temporary_folder, SLED_DEFAULT_OUTPUT, forked);

    if (file >= 0 && !forked)
        message("cannot write in the working folder (%s); the trace goes to %s",
                system_error(cause), output->path);
    return file;
}

/* Takes the first free name from the path and .snap`*number` on. */
static int create_numbered(struct output *output, unsigned *number)
{
    const size_t length = strlen(output->path);
    int file = -EEXIST;

    for (; file == -EEXIST; *number += file == -EEXIST) {
        struct text text = {output->path, sizeof output->path, length, false};

        text_format(&text, ".snap%u", *number);
        file = text.overflowed ? -ENAMETOOLONG : open_high(place_reach(output->path), NEW_FILE);
    }
    /* Whatever the program's umask is. */
    if (file >= 0)
        sys_fchmod(file, S_IRUSR | S_IWUSR);
    return file;
}

/* For a file that the process has shut itself off from creating. To keep a way in, by a descriptor
   of the folder or a thread with the old rights, would undo what it did that for. So the file goes
   to the temporary folder, under the same name. Names there can be guessed, so it must be new. */
static int create_in_refuge(struct output *output, int cause)
{
    char bytes[PATH_MAX];
    struct text path = text_in(bytes, sizeof bytes);
    int file = -EEXIST;

    text_format(&path, "%s/%s", origin()->temporary_folder, path_name(output->path));
    for (int attempt = 0; file == -EEXIST && attempt < ATTEMPTS; attempt++) {
        if (attempt)
            add_pattern(&path, ".{pid}");
        file = path.overflowed ? -ENAMETOOLONG : open_high(bytes, NEW_FILE);
    }
    if (file < 0)
        return cause;
    sys_fchmod(file, S_IRUSR | S_IWUSR);
    sys_flock(file, LOCK_EX | LOCK_NB);
    message("the program has changed its user or root, and cannot create %s; that goes to %s",
            output_short_path(output), bytes);
    memcpy(output->path, bytes, sizeof bytes);
    return file;
}

/* Takes a descriptor, or says why there is none. */
static bool adopt(struct output *output, int file, struct text *error)
{
    if (file == CLAIM_NOT_A_TRACE)
        text_format(error, "%s exists and is not a trace; choose another output",
                    output_short_path(output));
    else if (file < 0)
        text_format(error, "cannot create %s: %s; %s", output_short_path(output),
                    system_error(file),
                    file == -EISDIR ? "end it with / to write inside it" : "choose another output");
    if (file < 0)
        return false;
    file_identify(file, &output->identity);
    output->descriptor = (int)file;
    return true;
}

bool output_create(struct output *output, const char *pattern, bool forked, struct text *error)
{
    if (!forked) {
        place_forget();
        if (sys_getcwd(output->folder, sizeof output->folder) < 0)
            memcpy(output->folder, ".", sizeof ".");
    }

    int file = create(output, output->folder, pattern, forked);

    if (place_is_shut(file))
        file = create_in_refuge(output, file);
    else if (file < 0 && file != CLAIM_NOT_A_TRACE && strcmp(pattern, SLED_DEFAULT_OUTPUT) == 0)
        file = create_in_temporary_folder(output, forked, file);
    if (file >= 0 && !forked)
        place_note(output->path);
    return adopt(output, file, error);
}

bool output_create_snapshot(struct output *output, const char *path, unsigned *number,
                            struct text *error)
{
    if (path) {
        sys_getcwd(output->folder, sizeof output->folder);
        return adopt(output, *path ? create(output, output->folder, path, false) : -ENOENT, error);
    }

    const int file = create_numbered(output, number);

    return adopt(output, place_is_shut(file) ? create_in_refuge(output, file) : file, error);
}

int output_create_successor(struct output *output, const char *path)
{
    const char *const name = path_name(path);
    int file = -EEXIST;

    for (unsigned attempt = 1; file == -EEXIST && attempt <= ATTEMPTS; attempt++) {
        struct text text = text_in(output->path, sizeof output->path);

        text_format(&text, "%.*s.sled-%d-%u.new", (int)(name - path), path, sys_getpid(), attempt);
        file = text.overflowed ? -ENAMETOOLONG : open_high(place_reach(output->path), NEW_FILE);
    }
    if (file < 0)
        return file;
    sys_fchmod(file, S_IRUSR | S_IWUSR);
    file_identify(file, &output->identity);
    output->descriptor = file;
    return 0;
}

int output_descriptor(struct output *output)
{
    if (file_is(output->descriptor, output->identity))
        return output->descriptor;

    const int file = open_high(place_reach(output->path), 0);

    if (file < 0)
        return file;
    if (!file_is(file, output->identity)) {
        sys_close(file);
        return -ESTALE;
    }
    output->descriptor = file;
    return output->descriptor;
}

void output_close(struct output *output)
{
    if (file_is(output->descriptor, output->identity))
        sys_close(output->descriptor);
    output->descriptor = -1;
}

void output_remove(const struct output *output)
{
    sys_unlink(place_reach(output->path));
}

const char *output_short_path(const struct output *output)
{
    const size_t length = strlen(output->folder);

    /* sledctl's user is in another folder. */
    if (message_is_diverted())
        return output->path;
    return strncmp(output->path, output->folder, length) == 0 && output->path[length] == '/'
               ? output->path + length + 1
               : output->path;
}
