/* A trace is known by its first bytes, since it can have any name. */
#include "read/open/trace_folder.h"

#include "map/xray/xray_records.h"
#include "read/sled/sled_reader.h"
#include "read/xray/xray_maps.h"
#include "util/cli.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LISTED_NAMES 4

struct found_trace {
    const char *name;
    struct sled_trace_header header; /* zeros for an XRay log */
    struct stat status;
};

struct listing {
    enum folder_taking taking;
    ARRAY(struct found_trace) found;
    size_t unmapped_logs;
};

bool trace_folder_is(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_copy(const struct found_trace *a, const struct found_trace *b)
{
    return a->header.version && trace_headers_are_alike(&a->header, &b->header) &&
           (a->status.st_size == b->status.st_size ||
            (a->header.features ^ b->header.features) & SLED_TRACE_FEATURE_PACKED);
}

/* For a file that has no whole header of Sled's. One that may be a trace is not passed in silence.
 */
static bool takes_other_file(struct listing *listing, const char *path)
{
    struct xray_header start;
    FILE *file = fopen(path, "rbe");

    if (!file) {
        cli_warn("%s: is left out, and may be a trace: %s", path, strerror(errno));
        return false;
    }

    const struct bytes bytes = {(char *)&start, fread(&start, 1, sizeof start, file)};
    const char *suffix = strrchr(path, '.');

    fclose(file);
    if (xray_log_type(bytes) != XRAY_NO_LOG) {
        listing->unmapped_logs += !xray_maps_are_given();
        return xray_maps_are_given();
    }
    if (suffix && strcmp(suffix, ".sled") == 0)
        cli_warn("%s: is left out: it is cut off, or is not a trace", path);
    return false;
}

static void consider(struct listing *listing, const char *path, const char *name)
{
    struct found_trace found = {.name = name};

    if (stat(path, &found.status) != 0 || !S_ISREG(found.status.st_mode))
        return;
    if (!trace_peek(path, &found.header)) {
        if (!takes_other_file(listing, path))
            return;
        found.header = (struct sled_trace_header){0};
    }
    for (size_t i = 0; i < listing->found.count && listing->taking != FOLDER_WITH_COPIES; i++) {
        if (is_copy(&found, &listing->found.items[i])) {
            cli_warn("%s: note: it is left out, as a copy of %s", path,
                     listing->found.items[i].name);
            return;
        }
    }
    *ARRAY_PUSH(&listing->found) = found;
}

static bool is_snapshot(const struct found_trace *found)
{
    return found->header.ending == SLED_ENDING_SNAPSHOT;
}

static bool has_recording(const struct listing *listing, const struct found_trace *snapshot)
{
    for (size_t i = 0; i < listing->found.count; i++)
        if (!is_snapshot(&listing->found.items[i]) &&
            trace_headers_share_a_ring(&listing->found.items[i].header, &snapshot->header))
            return true;
    return false;
}

static void leave_out_snapshots(struct listing *listing, const char *folder)
{
    struct found_trace *all = listing->found.items;
    const char *first = NULL;
    size_t kept = 0;

    /* Every recording is kept, so each is still found while the list closes up. */
    for (size_t i = 0; i < listing->found.count; i++) {
        if (!is_snapshot(&all[i]) || !has_recording(listing, &all[i]))
            all[kept++] = all[i];
        else if (!first)
            first = all[i].name;
    }

    const size_t count = listing->found.count - kept;

    if (count == 1)
        cli_warn("%s: note: the snapshot %s is left out, as its recording is there and a call "
                 "could count twice; to read it, name it alone",
                 folder, first);
    else if (count)
        cli_warn("%s: note: %zu snapshots, such as %s, are left out, as their recording is there "
                 "and a call could count twice; to read one, name it alone",
                 folder, count, first);
    listing->found.count = kept;
}

/* A folder often holds earlier runs too, which the reader may not expect. */
static void state_names(const struct listing *listing, const char *folder)
{
    struct xalloc_stream stream;
    FILE *names = xalloc_stream_open(&stream);

    for (size_t i = 0; i < listing->found.count && i < LISTED_NAMES; i++)
        fprintf(names, "%s%s", i ? ", " : "", listing->found.items[i].name);
    if (listing->found.count > LISTED_NAMES)
        fprintf(names, " and %zu more", listing->found.count - LISTED_NAMES);

    char *text = xalloc_stream_close(&stream);

    cli_warn("%s: note: reading %s", folder, text);
    free(text);
}

/* Drafts are among the hidden files. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

void trace_folder_list(struct trace_paths *paths, const char *folder, enum folder_taking taking)
{
    struct listing listing = {.taking = taking};
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, versionsort);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";

    if (count < 0)
        cli_fail("%s: cannot list the folder: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path = xalloc_format("%s%s%s", folder, slash, entries[i]->d_name);

        consider(&listing, path, entries[i]->d_name);
        free(path);
    }
    if (listing.unmapped_logs)
        cli_warn("%s: note: XRay logs are read only with --map=FILE; left out: %zu", folder,
                 listing.unmapped_logs);
    if (!listing.found.count)
        cli_fail("%s: has no traces; name the folder that they are directly in, or make one with "
                 "'sledtrace record -- COMMAND'",
                 folder);
    if (taking == FOLDER_FOR_SUMS)
        leave_out_snapshots(&listing, folder);
    state_names(&listing, folder);
    for (size_t i = 0; i < listing.found.count; i++) {
        char *path = xalloc_format("%s%s%s", folder, slash, listing.found.items[i].name);

        *ARRAY_PUSH(&paths->all) = (char *)string_pool_add(&paths->strings, path, strlen(path));
        free(path);
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    free(listing.found.items);
}
