/* Root takes on the user's rights for each step, so that the kernel does the judging. */
#include "live/their_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "live/process.h"
#include "util/cli.h"

/* This tool's own, while it has another's. */
static struct rights own;
static bool has_changed;

static bool read_rights(struct rights *rights, pid_t thread)
{
    /* The last of these is the one that files are judged by. */
    const long user = process_number(thread, "Uid"), group = process_number(thread, "Gid");
    char *groups = user < 0 || group < 0 ? NULL : process_status(thread, "Groups"), *rest = NULL;

    *rights = (struct rights){.user = (uid_t)user, .group = (gid_t)group};
    if (!groups)
        return false;
    for (char *word = strtok_r(groups, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        *ARRAY_PUSH(&rights->groups) = (gid_t)strtoul(word, NULL, 10);
    free(groups);
    return true;
}

static void assume(const struct rights *rights)
{
    has_changed = geteuid() == 0 && rights->user != 0;
    if (!has_changed)
        return;
    if (!read_rights(&own, getpid()) ||
        setgroups(rights->groups.count, rights->groups.items) != 0 || setegid(rights->group) != 0 ||
        seteuid(rights->user) != 0)
        cli_fail("cannot act as user %u, whose files these are: %s; run this as that user",
                 rights->user, strerror(errno));
}

static void resume(void)
{
    const int error = errno;

    if (!has_changed)
        return;
    if (seteuid(0) != 0 || setegid(own.group) != 0 ||
        setgroups(own.groups.count, own.groups.items) != 0)
        cli_fail("cannot be root again: %s", strerror(errno));
    free(own.groups.items);
    errno = error;
}

/* With a `root`, neither a symbolic link nor ".." leads out of it. */
static int open_as(const struct rights *rights, const char *root, const char *path)
{
    const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    const struct open_how how = {.flags = flags,
                                 .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    const int top = root ? open(root, flags) : -1;

    if (root && top < 0)
        return -1;
    assume(rights);

    const int folder =
        root ? (int)syscall(SYS_openat2, top, path, &how, sizeof how) : open(path, flags);

    resume();
    if (root)
        close(top);
    return folder;
}

bool their_folder_open(struct their_folder *folder, pid_t pid, const char *path)
{
    const pid_t thread = process_living_thread(pid);
    char *home = xalloc_format("/proc/%d", thread), *root = xalloc_format("%s/root", home);
    const bool is_apart = process_differs(home, "ns/mnt") || process_differs(home, "root");
    struct stat status;

    *folder = (struct their_folder){.descriptor = -1,
                                    .path = xalloc_string(path),
                                    .shown = xalloc_format("%s%s", is_apart ? root : "", path)};
    if (read_rights(&folder->rights, thread))
        folder->descriptor = open_as(&folder->rights, is_apart ? root : NULL, path);
    free(root);
    free(home);
    if (folder->descriptor < 0 || fstat(folder->descriptor, &status) != 0) {
        their_folder_close(folder);
        return false;
    }
    folder->device = status.st_dev;
    folder->inode = status.st_ino;
    return true;
}

void their_folder_close(struct their_folder *folder)
{
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    free(folder->rights.groups.items);
    free(folder->path);
    free(folder->shown);
}

bool their_folder_is_writable(const struct their_folder *folder)
{
    assume(&folder->rights);

    const bool is_writable = faccessat(folder->descriptor, ".", W_OK | X_OK, AT_EACCESS) == 0;

    resume();
    return is_writable;
}

DIR *their_folder_list(const struct their_folder *folder)
{
    assume(&folder->rights);

    const int descriptor = openat(folder->descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    resume();
    return descriptor < 0 ? NULL : fdopendir(descriptor);
}

/* It is examined before it is opened, since merely to open a device can have effects. */
int their_folder_open_file(const struct their_folder *folder, const char *name)
{
    struct stat status;
    int file = -1;

    assume(&folder->rights);

    const int place = openat(folder->descriptor, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    char *link = xalloc_format("/proc/self/fd/%d", place);

    if (place >= 0 && fstat(place, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_uid == folder->rights.user)
        file = open(link, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    resume();
    if (place >= 0)
        close(place);
    free(link);
    return file;
}

bool their_folder_remove(const struct their_folder *folder, const char *name)
{
    assume(&folder->rights);

    const bool is_removed = unlinkat(folder->descriptor, name, 0) == 0;

    resume();
    return is_removed;
}
