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
    struct trace_paths *paths;
    bool takes_copies;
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
    for (size_t i = 0; i < listing->found.count && !listing->takes_copies; i++) {
        if (is_copy(&found, &listing->found.items[i])) {
            cli_warn("%s: note: it is left out, as a copy of %s", path,
                     listing->found.items[i].name);
            return;
        }
    }
    *ARRAY_PUSH(&listing->found) = found;
    *ARRAY_PUSH(&listing->paths->all) =
        (char *)string_pool_add(&listing->paths->strings, path, strlen(path));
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

void trace_folder_list(struct trace_paths *paths, const char *folder, bool takes_copies)
{
    struct listing listing = {.paths = paths, .takes_copies = takes_copies};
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
    state_names(&listing, folder);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    free(listing.found.items);
}
