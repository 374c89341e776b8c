/* Which functions have values in the present session, by id. */
#ifndef SLED_VALUES_TABLE_H
#define SLED_VALUES_TABLE_H

#include "common/abi/values.h"
#include "program/module.h"

enum call_end {
    CALL_ENTRY,
    CALL_EXIT,
    CALL_ENDS,
};

/* Never freed or changed, since a thread may be reading. */
struct valued_function {
    const struct sled_value_plan *plan;
    const struct sled_value_recipe *recipes;
    uintptr_t bias;
    uint32_t recipe_count;
    struct valued_end {
        uint16_t count;      /* of recipes with routes */
        uint16_t most_words; /* of the event's payload; 0 if there is none */
    } ends[CALL_ENDS];
    bool wants_argument; /* another option names it, so it has an ARGUMENT too */
};

extern __attribute__((visibility("hidden")))
const struct valued_function **valued_pages[SLED_COUNT(function_pages)];

/* Whether any function of this session has values. */
extern __attribute__((visibility("hidden"))) bool values_are_wanted;

/* Both under LOCK_CONTROL: as a session starts; and once a module's functions have their roles,
   before they are patched. False if there is no memory. */
void values_forget(void);
bool values_prepare(const struct module *module);

/* NULL if it has none. */
static inline const struct valued_function *valued_function(uint32_t id)
{
    const struct valued_function *const *const page =
        __atomic_load_n(&valued_pages[id / FUNCTIONS_PER_PAGE], __ATOMIC_ACQUIRE);

    return page ? __atomic_load_n(&page[id % FUNCTIONS_PER_PAGE], __ATOMIC_ACQUIRE) : NULL;
}

static inline enum call_end recipe_end(const struct sled_value_recipe *recipe)
{
    return recipe->uses & SLED_USE_AT_EXIT ? CALL_EXIT : CALL_ENTRY;
}

static inline size_t recipe_most_bytes(const struct sled_value_recipe *recipe)
{
    return recipe->most_bytes && recipe->most_bytes < SLED_MOST_TEXT_BYTES ? recipe->most_bytes
                                                                           : SLED_MOST_TEXT_BYTES;
}

#endif
