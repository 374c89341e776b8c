/* A staged file has its final name, after a random prefix that nobody can take first. */
#include "sledtrace/staging.h"

#include "common/options/options.h"
#include "live/process.h"
#include "read/sled/sled_reader.h"
#include "util/cli.h"
#include "util/runtime_options.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define PREFIX_LENGTH (sizeof "sled-0123456789abcdef." - 1)

/* The runtime leaves 256M of a disk free. */
#define AMPLE_ROOM (UINT64_C(320) << 20)

enum fitness {
    FOLDER_ABSENT,
    FOLDER_SHUT, /* not writable, or not the one that is meant */
    FOLDER_CRAMPED,
    FOLDER_FIT,
};

static enum fitness fitness_for(pid_t pid, const char *path, const struct stat *meant)
{
    struct their_folder folder;
    struct statvfs disk;

    if (!their_folder_open(&folder, pid, path))
        return FOLDER_ABSENT;

    const bool is_open =
        their_folder_is_writable(&folder) &&
        (!meant || (meant->st_dev == folder.device && meant->st_ino == folder.inode));
    const bool has_room =
        fstatvfs(folder.descriptor, &disk) != 0 || disk.f_bavail * disk.f_frsize >= AMPLE_ROOM;

    their_folder_close(&folder);
    return !is_open ? FOLDER_SHUT : has_room ? FOLDER_FIT : FOLDER_CRAMPED;
}

/* That for the worst placed of the process and its descendants. */
static enum fitness fitness_for_family(pid_t pid, const char *path, const struct stat *meant)
{
    const pid_list descendants = process_descendants(pid);
    enum fitness worst = fitness_for(pid, path, meant);

    for (size_t i = 0; i < descendants.count; i++) {
        const enum fitness fitness = fitness_for(descendants.items[i], path, meant);

        if (fitness < worst && process_is_alive(descendants.items[i]))
            worst = fitness;
    }
    free(descendants.items);
    return worst;
}

static const char *temporary_folder(pid_t pid)
{
    const char *const folders[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    const char *second_best = NULL;

    for (size_t i = 0; i < SLED_COUNT(folders); i++) {
        if (!folders[i] || *folders[i] != '/')
            continue;
        if (fitness_for_family(pid, folders[i], NULL) == FOLDER_FIT)
            return folders[i];
        if (!second_best && fitness_for(pid, folders[i], NULL) >= FOLDER_CRAMPED)
            second_best = folders[i];
    }
    return second_best;
}

static char *staged_output(pid_t pid, const char *name)
{
    const char *folder = temporary_folder(pid);
    uint64_t random = 0;

    if (!folder || getrandom(&random, sizeof random, 0) != sizeof random)
        return NULL;

    char *literal = runtime_options_literal(folder);
    char *output = xalloc_format("%s/sled-%016" PRIx64 ".%s", literal, random, name);

    free(literal);
    return output;
}

char *staging_scratch(pid_t pid)
{
    return staged_output(pid, "sled");
}

/* The folder that the first `length` bytes of an output= name; NULL if that varies. */
static char *plain_folder(const char *output, size_t length)
{
    char *folder = xalloc_zeroed(length + 1, 1), *end = folder;

    for (const char *at = output; at < output + length; at++) {
        if (option_placeholder_length(at)) {
            free(folder);
            return NULL;
        }
        at += strncmp(at, "{{", 2) == 0;
        *end++ = *at;
    }
    return folder;
}

/* A folder that is not here may be in the container; if not, the process will say so. */
struct staging staging_for(pid_t pid, const char *output)
{
    const char *name = basename(output);
    char *home = plain_folder(output, (size_t)(name - output)), *staged = NULL;
    struct stat status;

    if (home && stat(home, &status) == 0 && access(home, W_OK) == 0 &&
        fitness_for_family(pid, home, &status) <= FOLDER_SHUT)
        staged = staged_output(pid, *name ? name : SLED_DEFAULT_OUTPUT);
    if (staged)
        return (struct staging){staged, home};
    free(home);
    return (struct staging){xalloc_string(output), NULL};
}

static int move_to_age(const char *path, unsigned age, const char *suffix)
{
    char *from = xalloc_format("%s%s", path, suffix);
    char *to = xalloc_format("%s.old%u%s", path, age, suffix);
    const int error = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ? 0 : errno;

    free(from);
    free(to);
    return error;
}

/* As the runtime does with an earlier trace and its snapshots. */
static void move_aside(const char *path)
{
    struct sled_trace_header header;
    unsigned age = 0;
    int error = trace_peek(path, &header) ? EEXIST : ENOENT;

    while (error == EEXIST)
        error = move_to_age(path, ++age, "");
    for (unsigned number = 1, last = 0; !error && number <= last + SLED_SNAPSHOT_STEP; number++) {
        char *suffix = xalloc_format(".snap%u", number);

        last = move_to_age(path, age, suffix) == 0 ? number : last;
        free(suffix);
    }
}

/* Holes stay holes, so that a file cannot take more room here than it did there. */
static bool copy_contents(int from, int to)
{
    const off_t size = lseek(from, 0, SEEK_END);

    for (off_t at = 0; (at = lseek(from, at, SEEK_DATA)) >= 0 && at < size;) {
        const off_t end = lseek(from, at, SEEK_HOLE);

        if (end <= at || lseek(to, at, SEEK_SET) < 0 ||
            sendfile(to, from, &at, (size_t)(end - at)) <= 0)
            return false;
    }
    return ftruncate(to, size) == 0;
}

/* Returns the copy's descriptor, or -1 with errno set. */
static int copy_to(const struct visit_file *file, const char *path)
{
    const int copy = open(path, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);

    if (copy < 0 || copy_contents(file->descriptor, copy))
        return copy;

    const int error = errno;

    unlink(path);
    close(copy);
    errno = error;
    return -1;
}

static void bring_one(const char *home, struct visit_files *files, struct visit_file *file)
{
    /* The process has no say in the name of a file that this user creates. */
    if (!visit_files_have_name(files, file->name))
        return;

    char *path = xalloc_format("%s%s", home, file->name + PREFIX_LENGTH);

    move_aside(path);

    const int copy = copy_to(file, path);

    if (copy < 0) {
        cli_warn("cannot write %s: %s; the trace stays at %s", path, strerror(errno), file->shown);
        free(path);
        return;
    }
    visit_files_remove(files, file);
    visit_file_let_go(file);
    free(file->shown);
    file->descriptor = copy;
    file->shown = path;
}

/* A trace was found before its snapshots, so it moves the earlier run's aside before they come. */
void staging_bring_home(const char *home, struct visit_files *files)
{
    for (size_t i = 0; i < files->all.count; i++)
        bring_one(home, files, &files->all.items[i]);
}
