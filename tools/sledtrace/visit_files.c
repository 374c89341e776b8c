/* Folders can be shared, so a file counts only if both its name and its header fit the visit. */
#include "sledtrace/visit_files.h"

#include "live/process.h"
#include "read/sled/writer_lifetime.h"
#include "sledtrace/run_traces.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void visit_files_start(struct visit_files *files, const char *name)
{
    const pid_list everyone = process_descendants(0);

    *files = (struct visit_files){.pattern = run_traces_pattern(name),
                                  .since_ns = lifetime_now().realtime_ns};
    for (size_t i = 0; i < everyone.count; i++)
        keymap_put(&files->elders, (uint64_t)everyone.items[i], 1);
    free(everyone.items);
}

void visit_files_free(struct visit_files *files)
{
    for (size_t i = 0; i < files->all.count; i++) {
        visit_file_let_go(&files->all.items[i]);
        free(files->all.items[i].name);
        free(files->all.items[i].shown);
    }
    for (size_t i = 0; i < files->folders.count; i++)
        their_folder_close(&files->folders.items[i]);
    keymap_free(&files->elders);
    keymap_free(&files->relatives);
    keymap_free(&files->seen);
    free(files->all.items);
    free(files->folders.items);
    free(files->pattern);
}

struct sled_trace_header visit_file_header(const struct visit_file *file)
{
    struct sled_trace_header header;

    if (pread(file->descriptor, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.magic, SLED_TRACE_MAGIC, sizeof header.magic) != 0)
        return (struct sled_trace_header){0};
    return header;
}

/* The writer's lock goes at its exit or exec, unless a child that has yet to make a call has it. */
bool visit_file_is_live(const struct visit_file *file)
{
    if (file->is_snapshot || file->descriptor < 0)
        return false;

    const uint32_t ending = visit_file_header(file).ending;

    return (ending == SLED_ENDING_NONE || ending == SLED_ENDING_EXIT) &&
           lifetimes_is_held(file->descriptor);
}

char *visit_file_link(const struct visit_file *file)
{
    return xalloc_format("/proc/self/fd/%d", file->descriptor);
}

void visit_file_let_go(struct visit_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

/* Returns its index, or SIZE_MAX. */
static size_t add_folder(struct visit_files *files, pid_t pid, const char *path)
{
    struct their_folder folder;

    if (!their_folder_open(&folder, pid, path))
        return SIZE_MAX;
    for (size_t i = 0; i < files->folders.count; i++) {
        const struct their_folder *known = &files->folders.items[i];

        if (known->device == folder.device && known->inode == folder.inode &&
            known->rights.user == folder.rights.user) {
            their_folder_close(&folder);
            return i;
        }
    }
    *ARRAY_PUSH(&files->folders) = folder;
    return files->folders.count - 1;
}

void visit_files_expect(struct visit_files *files, pid_t pid)
{
    if (files->folders.count)
        add_folder(files, pid, files->folders.items[0].path);
}

static uint64_t key_of(const struct visit_files *files, size_t folder, const char *name)
{
    return keymap_digest(files->folders.items[folder].inode, name, strlen(name));
}

void visit_files_remove(struct visit_files *files, const struct visit_file *file)
{
    if (their_folder_remove(&files->folders.items[file->folder], file->name))
        keymap_remove(&files->seen, key_of(files, file->folder, file->name));
}

static struct visit_file open_file(const struct visit_files *files, size_t folder, const char *name)
{
    return (struct visit_file){
        .descriptor = their_folder_open_file(&files->folders.items[folder], name),
        .folder = folder,
    };
}

static void keep(struct visit_files *files, struct visit_file file, const char *name)
{
    const char *folder = files->folders.items[file.folder].shown;

    file.name = xalloc_string(name);
    file.shown = xalloc_format("%s%s", folder, name);
    *ARRAY_PUSH(&files->all) = file;
    keymap_put(&files->seen, key_of(files, file.folder, name), 1);
    keymap_put(&files->relatives, visit_file_header(&file).pid, 1);
}

enum visit_claim visit_files_claim(struct visit_files *files, pid_t writer, const char *path)
{
    const char *name = basename(path);
    char *folder_path = xalloc_format("%.*s", (int)(name - path), path);
    const size_t folder = *path == '/' ? add_folder(files, writer, folder_path) : SIZE_MAX;

    free(folder_path);
    if (folder == SIZE_MAX)
        return CLAIM_OUT_OF_REACH;
    if (keymap_get(&files->seen, key_of(files, folder, name)))
        return CLAIM_TAKEN;

    struct visit_file file = open_file(files, folder, name);
    const struct sled_trace_header header = visit_file_header(&file);

    if (header.start_realtime_ns < files->since_ns) {
        visit_file_let_go(&file);
        return header.version ? CLAIM_OLDER : CLAIM_OUT_OF_REACH;
    }
    file.writer = writer;
    keep(files, file, name);
    return CLAIM_TAKEN;
}

/* Takes `lead` and a number off the end of a name, if it ends so. */
static bool strip_number(char *name, const char *lead)
{
    char *end = strchr(name, '\0'), *digits = end;

    while (digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits == end || (size_t)(digits - name) < strlen(lead) ||
        strncmp(digits - strlen(lead), lead, strlen(lead)) != 0)
        return false;
    *(digits - strlen(lead)) = '\0';
    return true;
}

static bool name_fits(const struct visit_files *files, const char *name, bool *is_snapshot)
{
    char *stem = xalloc_string(name);
    bool fits;

    *is_snapshot = strip_number(stem, ".snap");
    while (!(fits = fnmatch(files->pattern, stem, 0) == 0) && strip_number(stem, "."))
        continue;
    free(stem);
    return fits;
}

/* An orphan's header names no relative, but it was not there before. */
static bool header_fits(const struct visit_files *files, const struct visit_file *file)
{
    const struct sled_trace_header header = visit_file_header(file);

    if (header.start_realtime_ns < files->since_ns)
        return false;
    if (file->is_snapshot)
        return keymap_get(&files->relatives, header.pid);
    return keymap_get(&files->relatives, header.parent_pid) ||
           !keymap_get(&files->elders, header.pid);
}

static void consider(struct visit_files *files, size_t folder, const char *name)
{
    bool is_snapshot;

    if (keymap_get(&files->seen, key_of(files, folder, name)) ||
        !name_fits(files, name, &is_snapshot))
        return;

    struct visit_file file = open_file(files, folder, name);

    file.is_snapshot = is_snapshot;
    if (header_fits(files, &file))
        keep(files, file, name);
    else
        visit_file_let_go(&file);
}

static void search_folder(struct visit_files *files, size_t folder)
{
    DIR *listing = their_folder_list(&files->folders.items[folder]);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        consider(files, folder, entry->d_name);
    closedir(listing);
}

/* The process replaces a snapshot when its incident goes on, or for retain=. */
static void follow_replacement(const struct visit_files *files, struct visit_file *file)
{
    struct stat status;

    if (!file->is_snapshot || fstat(file->descriptor, &status) != 0 || status.st_nlink)
        return;

    struct visit_file successor = open_file(files, file->folder, file->name);

    successor.is_snapshot = true;
    if (header_fits(files, &successor)) {
        visit_file_let_go(file);
        file->descriptor = successor.descriptor;
    } else {
        visit_file_let_go(&successor);
    }
}

/* Twice, since a snapshot may be listed before the trace that vouches for it. */
void visit_files_search(struct visit_files *files)
{
    const size_t known = files->all.count;

    for (size_t i = 0; i < known; i++)
        follow_replacement(files, &files->all.items[i]);
    for (size_t i = 0; i < files->folders.count; i++)
        search_folder(files, i);
    for (size_t i = 0; files->all.count > known && i < files->folders.count; i++)
        search_folder(files, i);
}

bool visit_files_have_name(const struct visit_files *files, const char *name)
{
    bool is_snapshot;

    return name_fits(files, name, &is_snapshot);
}
