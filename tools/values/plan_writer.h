/* Lays out a plan, with one copy of each string and of each enum. */
#ifndef SLED_TOOLS_VALUES_PLAN_WRITER_H
#define SLED_TOOLS_VALUES_PLAN_WRITER_H

#include "values/recipe.h"

struct enumerator_run {
    uint32_t first;
    uint32_t count;
};

/* A zeroed one is empty. */
struct plan_writer {
    ARRAY(struct sled_valued_function) functions;
    ARRAY(struct sled_value_recipe) recipes;
    ARRAY(struct sled_enumerator) enumerators;
    ARRAY(char) strings;
    struct keymap string_offsets; /* a digest, to an offset plus 1 */
    struct keymap enumerations;   /* an entry's `addr`, to an index of `runs` plus 1 */
    ARRAY(struct enumerator_run) runs;
};

/* In order of `index`. */
void plan_writer_add(struct plan_writer *writer, uint32_t index, const struct draft *drafts,
                     size_t count);
bool plan_writer_is_too_large(const struct plan_writer *writer);

/* Frees the writer. Returns NULL if the plan is empty or too large. */
struct sled_value_plan *plan_writer_finish(struct plan_writer *writer);

#endif
