/* The modules that the session has looked at, and what it has changed in each. None of this needs
   the loader's lock: a library that can be unloaded says so first, through a slot that is
   redirected for that. Call in a job, under LOCK_CONTROL. */
#ifndef SLED_IMPORTS_IMPORTERS_H
#define SLED_IMPORTS_IMPORTERS_H

#include "imports/wrappers.h"

/* A slot, or the distance to one in a call instruction. */
struct redirection {
    uintptr_t address;
    uintptr_t original;
    uintptr_t replacement; /* 0 once it has been given up */
    uintptr_t target;      /* the function; 0 while the loader has yet to choose it */
    bool is_code;
    struct wish wish;
};

struct importer {
    struct importer *next;
    struct image image;
    uintptr_t low; /* of all its segments */
    uintptr_t high;
    const void *dynamic;
    const char *path;
    bool is_permanent;
    bool is_closed;         /* it may be gone, so nothing of its own may be read */
    uintptr_t closing_slot; /* 0 if it has none */
    struct redirection *changes;
    uint32_t count;
    uint32_t capacity;
};

/* Replaces any earlier record at that place. NULL if there is no memory. */
struct importer *importers_add(const struct object *object);

/* Whether the module that holds `address` has been looked at, and is the same one still. */
bool importers_know(uintptr_t address);

/* Whether a module with this dynamic section has ever been looked at. */
bool importers_have_seen(const void *dynamic);

void importer_plan(struct importer *importer, const struct redirection *change, struct gaps *gaps);
void importer_apply(struct importer *importer, struct gaps *gaps);

/* Takes again the slots that the loader has bound, and gives up those of functions that turn out to
   have sleds. It says where calls may have been lost. It changes no vector register. */
void importers_revisit(void);

/* The module that holds `address` is about to be unloaded. This needs no job. */
void importers_close(uintptr_t address);

/* Puts everything back and forgets the modules, but for the slots that tell of unloading. Once such
   a slot is back, nothing keeps its library mapped while its page is being closed. */
void importers_put_back(void);

/* Whether any of those are left. This needs no lock. */
bool importers_await_release(void);

/* Puts those back too. The caller keeps the loader from unmapping anything. */
void importers_release(void);

/* If another tool has hooked the slot while it led to a wrapper, and the hook is there still: the
   wrapper's own target. The hook goes on calling that wrapper. Otherwise 0. */
uintptr_t importers_target_behind_hook(uintptr_t slot);

#endif
