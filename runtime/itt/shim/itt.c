/* The names that an ITT client looks for in a collector. */
#include "itt/collector/calls.h"

#pragma GCC visibility push(default)

/* ITT_OWN_COLLECTOR_MARK, by which Sled's own client knows this library under any name. */
const char sled_is_collector = 1;

void __itt_api_init(struct itt_global *client, int groups);

void __itt_api_init(struct itt_global *client, int groups)
{
    sled_private_itt_attach(client, groups);
}

/* An old client asks dlsym for each function, and dlsym runs these resolvers. */
#define EXPORT(result, name, parameters)                            \
    static __attribute__((used)) itt_function *resolve_##name(void) \
    {                                                               \
        return sled_private_itt_find("__itt_" #name);               \
    }                                                               \
    void __itt_##name(void) __attribute__((ifunc("resolve_" #name)));
COLLECTOR_CALLS(EXPORT)

#pragma GCC visibility pop
