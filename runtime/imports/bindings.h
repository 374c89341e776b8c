/* What each thunk stands for. A binding is never changed to another function, since a thread may be
   on its way into the thunk at any time. Make them under LOCK_CONTROL. */
#ifndef SLED_IMPORTS_BINDINGS_H
#define SLED_IMPORTS_BINDINGS_H

#include "arch/linkage.h"

enum binding_kind {
    BINDING_PLAIN,
    BINDING_LAZY,    /* its target has the loader bind the slot, which must then be taken again */
    BINDING_CLOSING, /* of __cxa_finalize, which a library calls as it is unloaded */
};

struct binding {
    uintptr_t target;
    uint32_t function; /* 0 if its calls are not recorded */
    uint32_t twin;     /* the target's own id, if it has sleds */
    enum binding_kind kind;
};

extern __attribute__((visibility("hidden"))) struct binding bindings[LINKAGE_THUNKS];

/* The address of a thunk; 0 if they have run out. */
uintptr_t bindings_thunk(enum binding_kind kind, uint32_t function, uintptr_t target);

/* NULL unless `address` is a thunk's. */
struct binding *bindings_at(uintptr_t address);

/* Looks for the target's sleds. */
void binding_find_twin(struct binding *binding);

/* Whether the target's sleds record its calls, or the budget has decided that they should not. */
bool binding_is_redundant(const struct binding *binding);

#endif
