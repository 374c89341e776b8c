/* Gives sets of globs their memory. */
#include "session/glob_list.h"

#include "common/options/options.h"
#include "os/memory.h"

#include <string.h>

/* The options have been checked, so this cannot fail. */
static uint64_t take_time(struct sled_glob *glob)
{
    char unused[1];
    struct text error = text_in(unused, sizeof unused);
    uint64_t ns = 0;

    option_split_slow(glob, &ns, &error);
    return ns;
}

static bool fill(struct glob_list *list, const char *key, const char *globs, uint64_t *ns,
                 bool is_valued)
{
    memory_free(list->set, list->size);
    *list = (struct glob_list){.key = key};
    if (!globs)
        return true;

    const size_t room = strlen(globs) + 1, size = sled_glob_set_size(room);
    void *memory = memory_allocate(size);

    if (!memory)
        return false;
    *list = (struct glob_list){key, globs, sled_glob_set_make(memory, room), 0, size};
    for (struct sled_glob glob; sled_glob_next(&globs, &glob); list->count++) {
        if (ns)
            *ns++ = take_time(&glob);
        if (is_valued)
            option_cut_expression(&glob);
        sled_glob_set_add(list->set, glob);
    }
    return true;
}

bool glob_list_init(struct glob_list *list, const char *key, const char *globs, uint64_t *ns)
{
    return fill(list, key, globs, ns, false);
}

bool glob_list_init_valued(struct glob_list *list, const char *key, const char *globs)
{
    return fill(list, key, globs, NULL, true);
}

/* The latest is kept, since callers come back with it for each module or for each match. */
struct glob_list *glob_list_of(const char *globs)
{
    static struct glob_list latest;
    static char *text;

    if (text && latest.set && strcmp(text, globs) == 0)
        return &latest;
    memory_free(text, text ? strlen(text) + 1 : 0);
    text = memory_copy_string(globs, strlen(globs));
    return glob_list_init(&latest, NULL, text, NULL) && text ? &latest : NULL;
}
