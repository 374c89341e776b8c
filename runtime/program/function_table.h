/* Every function that can be traced, by its id in this process. Ids count from 1, and are never
   given to another function, so an entry outlives its module. Change it under LOCK_CONTROL. */
#ifndef SLED_PROGRAM_FUNCTION_TABLE_H
#define SLED_PROGRAM_FUNCTION_TABLE_H

#include "common/abi/event.h"
#include "common/abi/map.h"

enum function_kind {
    FUNCTION_MAPPED, /* it has sleds, and its record is in a module's map */
    FUNCTION_NAMED,  /* it has only a name, in a record of the runtime's own with no sleds */
};

enum function_state {
    FUNCTION_ENTRY_WANTED = 1 << 0,
    FUNCTION_EXITS_WANTED = 1 << 1,
    FUNCTION_ENTRY_PATCHED = 1 << 2,
    FUNCTION_EXITS_PATCHED = 1 << 3,
    FUNCTION_DESCRIBED = 1 << 4, /* the present trace has its name */
    FUNCTION_ALLOCATOR = 1 << 5, /* the program's own malloc, or one of its kin */
    FUNCTION_UNLOADED = 1 << 6,  /* its record may be unreadable */
    FUNCTION_LANDINGS_PATCHED = 1 << 7,
    FUNCTION_WANTED = FUNCTION_ENTRY_WANTED | FUNCTION_EXITS_WANTED,
    FUNCTION_PATCHED = FUNCTION_ENTRY_PATCHED | FUNCTION_EXITS_PATCHED,
};

/* What the session's options, or its budget, make of a function. */
enum function_role {
    ROLE_DROPPED = 1 << 0,
    ROLE_UNDER = 1 << 1,
    ROLE_ARGUMENT = 1 << 2,
    ROLE_SLOW_SHIFT = 3,                /* above: which item of `slow` it matches, from 1 */
    ROLE_PROBED = 0xff & ~ROLE_DROPPED, /* its sleds leave the assembly, and are never dropped */
};

/* What a function is to a C++20 coroutine. One that the recorder follows has ROLE_ARGUMENT. */
enum coroutine_mark {
    COROUTINE_NONE = 0,
    COROUTINE_ACTOR = 1 << 0,
    COROUTINE_UNMARKED_ACTOR = 1 << 1, /* see common/abi/coroutine.h */
    COROUTINE_DESTROYER = 1 << 2,      /* in a module that has such a one */
    COROUTINE_ONLY = 1 << 3,           /* added to one of those if no option gave it a role */
};

/* A FUNCTION_NAMED one: a library's, whose calls a wrapper records. */
struct named_function {
    struct named_function *next;
    uintptr_t entry; /* its wrapper's address */
    uint32_t id;
    uint32_t outer;   /* the id under which another wrapper may be recording the same call, or 0 */
    uint32_t session; /* the serial of the latest that has considered it */
    bool has_thunks;  /* and no wrapper of its own */
    struct sled_record record; /* then its name */
};

/* Newest first. */
extern __attribute__((visibility("hidden"))) struct named_function *named_functions;

/* What the budget has seen of a function. */
struct function_tally {
    uint32_t calls;
    uint32_t cost_ns; /* lately */
};

struct itt_string_handle;

enum {
    FUNCTIONS_PER_PAGE = 1 << 14,
};

/* Never freed or moved, so any thread may read it. The arrays are apart so that start-up touches
   little memory. */
struct function_page {
    struct itt_string_handle *handles[FUNCTIONS_PER_PAGE]; /* first, for assembly */
    uint8_t states[FUNCTIONS_PER_PAGE]; /* enum function_state, changed under LOCK_CONTROL */
    uint8_t roles[FUNCTIONS_PER_PAGE];  /* enum function_role, likewise */
    uint8_t kinds[FUNCTIONS_PER_PAGE];  /* enum function_kind */
    bool idles[FUNCTIONS_PER_PAGE];     /* see function_is_idle */
    bool keeps[FUNCTIONS_PER_PAGE];     /* `keep` names it */
    uint8_t coroutine_marks[FUNCTIONS_PER_PAGE]; /* enum coroutine_mark */
    uint16_t resume_offsets[FUNCTIONS_PER_PAGE]; /* of a COROUTINE_ACTOR's index in its frame */
    struct function_tally tallies[FUNCTIONS_PER_PAGE];
    const struct sled_record *records[FUNCTIONS_PER_PAGE];
};

extern __attribute__((visibility("hidden"))) struct function_page
    *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE];

/* Gives `id` its record, making room for it. False if ids or memory have run out. */
bool function_place(uint32_t id, const struct sled_record *record);

/* Makes the ids up to this one known to function_last_id, which needs no lock. */
void function_publish(uint32_t id);
uint32_t function_last_id(void);

/* For a function that is in no map. Returns its id, or 0 if ids or memory have run out. */
uint32_t function_add(enum function_kind kind, const char *name);

/* Likewise for a FUNCTION_NAMED one, unless there is such a one already. */
uint32_t function_add_once(const char *name, bool has_thunks);

static inline enum function_kind function_kind(uint32_t id)
{
    return function_pages[id / FUNCTIONS_PER_PAGE]->kinds[id % FUNCTIONS_PER_PAGE];
}

static inline uint8_t *function_state(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE]->states[id % FUNCTIONS_PER_PAGE];
}

static inline uint8_t *function_role(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE]->roles[id % FUNCTIONS_PER_PAGE];
}

/* A function that `idle` names has the role of one that `slow` names, and this mark besides. */
static inline bool *function_idle_mark(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE]->idles[id % FUNCTIONS_PER_PAGE];
}

static inline bool function_is_idle(uint32_t id)
{
    return *function_role(id) >> ROLE_SLOW_SHIFT && *function_idle_mark(id);
}

static inline bool *function_keep_mark(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE]->keeps[id % FUNCTIONS_PER_PAGE];
}

static inline uint8_t *function_coroutine_mark(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE]->coroutine_marks[id % FUNCTIONS_PER_PAGE];
}

static inline uint16_t *function_resume_offset(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE]->resume_offsets[id % FUNCTIONS_PER_PAGE];
}

static inline bool function_is_coroutine(uint32_t id)
{
    return *function_role(id) & ROLE_ARGUMENT && *function_coroutine_mark(id);
}

/* Such a function is as any other to `under`, `depth` and the budget. */
static inline bool function_is_only_coroutine(uint32_t id)
{
    return *function_role(id) & ROLE_ARGUMENT && *function_coroutine_mark(id) & COROUTINE_ONLY;
}

static inline struct function_tally *function_tally(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE]->tallies[id % FUNCTIONS_PER_PAGE];
}

static inline void function_clear(uint32_t id, enum function_state bits)
{
    *function_state(id) &= (uint8_t)~bits;
}

static inline struct itt_string_handle **function_handle(uint32_t id)
{
    return &function_pages[id / FUNCTIONS_PER_PAGE]->handles[id % FUNCTIONS_PER_PAGE];
}

static inline const struct sled_record *function_record(uint32_t id)
{
    return function_pages[id / FUNCTIONS_PER_PAGE]->records[id % FUNCTIONS_PER_PAGE];
}

static inline struct named_function *named_function(uint32_t id)
{
    return (struct named_function *)((uintptr_t)function_record(id) -
                                     offsetof(struct named_function, record));
}

/* Such a function never has FUNCTION_ENTRY_WANTED, and so the budget leaves it alone. */
static inline bool named_function_is_recorded(uint32_t id)
{
    return __atomic_load_n(function_state(id), __ATOMIC_ACQUIRE) & FUNCTION_EXITS_WANTED;
}

/* Of a FUNCTION_MAPPED one. */
static inline uintptr_t function_address(uint32_t id)
{
    const struct sled_record *record = function_record(id);

    return (uintptr_t)&record->function + (uintptr_t)(intptr_t)record->function;
}

static inline struct sled_function function_decode(uint32_t id)
{
    struct sled_function decoded;

    sled_record_decode(function_record(id), (uintptr_t)function_record(id), &decoded);
    return decoded;
}

static inline bool function_has_landings(const struct sled_function *function)
{
    for (size_t i = 1; i < function->sled_count; i++)
        if (sled_function_site(function, i).kind == SLED_KIND_LANDING)
            return true;
    return false;
}

#endif
