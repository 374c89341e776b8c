/* Glob sets on the heap. free() releases one. */
#ifndef SLED_TOOLS_GLOB_SETS_H
#define SLED_TOOLS_GLOB_SETS_H

#include "common/text/glob_set.h"

/* An empty one; `room` is as for sled_glob_set_size. */
struct sled_glob_set *glob_set_new(size_t room);

/* One with the globs of these lists, which must outlive it. */
struct sled_glob_set *glob_set_of_lists(const char *const *lists, size_t count);

#endif
