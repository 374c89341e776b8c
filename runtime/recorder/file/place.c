/* Knows the folder and the root by their inodes. It keeps no descriptor of either, which would be a
   way out of the program's chroot. */
#include "recorder/file/place.h"

#include "os/file_identity.h"
#include "common/text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

static struct {
    size_t length;       /* 0 if no folder is known */
    char path[PATH_MAX]; /* ends with a slash */
    struct stat folder;
    struct stat root;
    long user;
} place;

static bool leads_to(const char *path, const struct stat *known)
{
    struct stat status = {0};

    return sys_stat(path, &status, 0) == 0 &&
           file_identities_agree(file_identity_of(&status), file_identity_of(known));
}

void place_forget(void)
{
    place.length = 0;
}

void place_note(const char *trace_path)
{
    struct text path = text_in(place.path, sizeof place.path);

    text_add(&path, trace_path, (size_t)(path_name(trace_path) - trace_path));
    place.user = sys_geteuid();
    if (sys_stat(place.path, &place.folder, 0) == 0 && sys_stat("/", &place.root, 0) == 0)
        place.length = path.length;
}

const char *place_reach(const char *path)
{
    if (!place.length || strncmp(path, place.path, place.length) != 0)
        return path;
    for (size_t at = 0; at < place.length; at++) {
        if (place.path[at] != '/')
            continue;
        if (leads_to(place.path + at, &place.folder))
            return path + at;
        if (leads_to(at + 1 < place.length ? place.path + at + 1 : ".", &place.folder))
            return path + at + 1;
    }
    return path;
}

bool place_is_shut(long result)
{
    return place.length && (result == -EACCES || result == -EPERM || result == -ENOENT) &&
           (sys_geteuid() != place.user || !leads_to("/", &place.root));
}
