/* Chooses what a slot should lead to: a typed wrapper, a thunk, or a thunk around a typed wrapper.
   Call in a job, under LOCK_CONTROL. */
#ifndef SLED_IMPORTS_WRAPPERS_H
#define SLED_IMPORTS_WRAPPERS_H

#include "imports/gaps.h"
#include "imports/object.h"
#include "imports/typed_import.h"

/* What the options ask for one symbol. */
struct wish {
    const char *symbol;
    const struct typed_import *row; /* by `waits`; or NULL */
    bool is_listed;                 /* by `libcalls` */
    uint32_t function;              /* for thunks, once one is needed */
};

/* Gives the rows their real functions and ids, unless they have them. */
void wrappers_prepare(const struct objects *objects);
const struct typed_import *wrappers_row(const char *symbol);

/* The function behind one of the runtime's wrappers; for any other address, that itself. */
uintptr_t wrappers_unwrap(uintptr_t address);

/* For a slot that leads to `target`, in the library at `path`: has the session record the function,
   if it does not yet. A `target` of 0 is one that the loader has yet to choose. */
void wrappers_admit(struct wish *wish, uintptr_t target, const char *path);

/* After that: these return 0 if the slot is to stay as it is. They change no vector register. */
uintptr_t wrappers_choose(const struct wish *wish, uintptr_t target, struct gaps *gaps);
uintptr_t wrappers_choose_lazy(const struct wish *wish, uintptr_t stub, struct gaps *gaps);

/* The wrappers record nothing more. */
void wrappers_dismiss(void);

#endif
