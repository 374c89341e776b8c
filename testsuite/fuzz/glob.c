/* Fuzzes globs. The input's lines are a list of globs, a linker name, a demangled name and a path.
 */
#include "common/text/glob_set.h"
#include "common/text/nearest.h"
#include "fuzz.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Each piece has a block of its own, so that ASan sees a step past either end. */
static char *take_line(char **rest)
{
    return *rest ? strdup(strsep(rest, "\n")) : NULL;
}

/* Sled's ? takes a whole UTF-8 character, and fnmatch's a byte. */
static bool is_ascii(const char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text > 0x7f)
            return false;
    return true;
}

static void match(struct sled_glob glob, const struct sled_glob_subject *subject)
{
    char *unterminated = memcpy(malloc(glob.length), glob.text, glob.length);
    char *pattern = strndup(glob.text, glob.length);
    const bool matches = sled_glob_matches((struct sled_glob){unterminated, glob.length}, subject);
    struct sled_nearest nearest = {.glob = {unterminated, glob.length}};

    sled_nearest_offer(&nearest, subject);
    if (!strpbrk(pattern, "[:") && strncmp(subject->linker_name, "_Z", 2) != 0 &&
        is_ascii(subject->linker_name) && fnmatch(pattern, subject->linker_name, FNM_NOESCAPE) == 0)
        fuzz_require(matches, "a glob matches each linker name that fnmatch says it does");
    free(pattern);
    free(unterminated);
}

static void match_as_set(const char *list, const struct sled_glob_subject *subject)
{
    const size_t room = strlen(list) + 1;
    struct sled_glob_set *set = sled_glob_set_make(calloc(1, sled_glob_set_size(room)), room);

    sled_glob_set_add_list(set, list);
    sled_glob_set_match(set, subject);
    for (size_t i = 0; i < sled_glob_set_count(set); i++)
        fuzz_require(sled_glob_set_has_matched(set, i) ==
                         sled_glob_matches(sled_glob_set_item(set, i), subject),
                     "a set matches what its globs do");
    free(set);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *rest = text;
    char *lines[4];
    struct sled_glob glob;

    for (size_t i = 0; i < SLED_COUNT(lines); i++)
        lines[i] = take_line(&rest);
    for (const char *list = lines[0]; lines[1] && sled_glob_next(&list, &glob);) {
        fuzz_require(glob.length > 0, "empty globs are dropped");
        match(glob, &(struct sled_glob_subject){lines[1], lines[2], lines[3]});
    }
    if (lines[1])
        match_as_set(lines[0], &(struct sled_glob_subject){lines[1], lines[2], lines[3]});
    for (size_t i = 0; i < SLED_COUNT(lines); i++)
        free(lines[i]);
    free(text);
    return 0;
}
