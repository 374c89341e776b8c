/* Gives the runtime's glob sets their memory. */
#include "util/glob_sets.h"

#include "util/xalloc.h"

#include <string.h>

struct sled_glob_set *glob_set_new(size_t room)
{
    return sled_glob_set_make(xalloc_zeroed(1, sled_glob_set_size(room)), room);
}

struct sled_glob_set *glob_set_of_lists(const char *const *lists, size_t count)
{
    size_t room = 0;

    for (size_t i = 0; i < count; i++)
        room += strlen(lists[i]) + 1;

    struct sled_glob_set *set = glob_set_new(room);

    for (size_t i = 0; i < count; i++)
        sled_glob_set_add_list(set, lists[i]);
    return set;
}
