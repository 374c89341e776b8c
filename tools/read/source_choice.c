/* Matches globs against the files of the line tables. */
#include "read/source_choice.h"

#include "common/text/nearest.h"
#include "read/source_lines.h"
#include "util/cli.h"
#include "util/progress.h"

#include <stdlib.h>
#include <string.h>

/* A module's glob is the kind that is matched against a path. */
static bool path_matches(const char *glob, const char *path)
{
    return sled_glob_matches((struct sled_glob){glob, strlen(glob)},
                             &(struct sled_glob_subject){"", NULL, path});
}

/* `files` has an item for each function. Returns whether any matches. */
static bool choose_matching(struct sled_glob glob, const char *const *files, size_t count,
                            bool *chosen)
{
    const int dot = glob.length > 2 && strncmp(glob.text, "./", 2) == 0 ? 2 : 0;
    char *whole = xalloc_format("module:%.*s", (int)glob.length, glob.text);
    char *last = xalloc_format("module:*/%.*s", (int)glob.length - dot, glob.text + dot);
    bool any = false;

    for (size_t i = 0; i < count; i++)
        if (*files[i] && (path_matches(whole, files[i]) || path_matches(last, files[i])))
            chosen[i] = any = true;
    free(whole);
    free(last);
    return any;
}

static void warn_unmatched(struct sled_glob glob, const char *const *files, size_t count)
{
    char *text = xalloc_format("%.*s", (int)glob.length, glob.text);
    const char *name = basename(text);
    struct sled_nearest nearest = {.glob = {name, strlen(name)}};
    const char *meant = NULL;

    for (size_t i = 0; i < count && !meant; i++) {
        if (!*files[i] || (i && strcmp(files[i], files[i - 1]) == 0))
            continue;
        if (strcmp(basename(files[i]), name) == 0)
            meant = files[i];
        sled_nearest_offer(&nearest, &(struct sled_glob_subject){basename(files[i]), NULL, NULL});
    }
    if (meant || *nearest.name)
        cli_warn("'%s' matches no source file; did you mean '%s'?", text,
                 meant ? meant : nearest.name);
    else
        cli_warn(
            "'%s' matches no source file; 'sledtrace report --lines' lists them, and 'FOLDER/*' "
            "takes a folder",
            text);
    free(text);
}

bool *source_choice(const struct functions *functions, const char *globs)
{
    const size_t count = functions->all.count;
    struct source_lines *lines = source_lines_open(functions);
    const char **files = xalloc_zeroed(count, sizeof *files);
    bool *chosen = xalloc_zeroed(count, sizeof *chosen);
    bool has_lines = false, any = false;

    progress_start(SOURCE_LINES_STEP, count);
    for (uint32_t i = 0; i < count; i++) {
        progress_add(1);
        files[i] = source_lines_find(lines, i).file;
        has_lines |= *files[i] != '\0';
    }
    progress_finish();
    if (!has_lines)
        cli_fail("--source needs line information, and no traced function has any; to choose by "
                 "name, use --hide");
    for (struct sled_glob glob; sled_glob_next(&globs, &glob);) {
        if (choose_matching(glob, files, count, chosen))
            any = true;
        else
            warn_unmatched(glob, files, count);
    }
    free(files);
    source_lines_close(lines);
    if (!any)
        exit(CLI_FAILURE);
    return chosen;
}
