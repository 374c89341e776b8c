/* Gives out the thunks. */
#include "imports/bindings.h"

#include "program/function_index.h"
#include "shadow/reach.h"

extern __attribute__((visibility("hidden"))) const char linkage_thunks[];

struct binding bindings[LINKAGE_THUNKS];
static uint32_t count;

uintptr_t bindings_thunk(enum binding_kind kind, uint32_t function, uintptr_t target)
{
    uint32_t at = 0;

    while (at < count && (bindings[at].target != target || bindings[at].function != function ||
                          bindings[at].kind != kind))
        at++;
    if (at == LINKAGE_THUNKS)
        return 0;
    if (at == count)
        bindings[count++] = (struct binding){.target = target, .function = function, .kind = kind};

    const uintptr_t thunk = (uintptr_t)linkage_thunks + (uintptr_t)at * LINKAGE_THUNK_SIZE;

    binding_find_twin(&bindings[at]);
    if (function)
        named_function(function)->entry = thunk;
    return thunk;
}

struct binding *bindings_at(uintptr_t address)
{
    const uintptr_t at = (address - (uintptr_t)linkage_thunks) / LINKAGE_THUNK_SIZE;

    return at < count ? &bindings[at] : NULL;
}

void binding_find_twin(struct binding *binding)
{
    struct module *module = reach_module_at(binding->target);

    __atomic_store_n(&binding->twin, module ? function_index_find(module, binding->target) : 0,
                     __ATOMIC_RELEASE);
}

bool binding_is_redundant(const struct binding *binding)
{
    const uint32_t twin = __atomic_load_n(&binding->twin, __ATOMIC_ACQUIRE);

    return twin &&
           (*function_state(twin) & FUNCTION_ENTRY_PATCHED || *function_role(twin) & ROLE_DROPPED);
}
