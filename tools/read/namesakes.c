/* Strips the compiler's suffixes from names, and numbers what is left. */
#include "read/namesakes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Of a name of code. C allows no dot in one, so whatever follows a dot is the compiler's. */
static size_t original_length(const char *name)
{
    const char *clone = strstr(name, " [clone ");

    if (clone)
        return (size_t)(clone - name);
    return strchr(name, '(') || *name == '.' ? strlen(name) : strcspn(name, ".");
}

/* What must match besides the name; "" for code that has one. The caller frees it. */
static char *qualifier_of(struct functions *functions, uint32_t index)
{
    const struct function *function = &functions->all.items[index];
    const struct binary *binary = &functions->binaries.items[function->binary];

    if (!function_is_code(function))
        return xalloc_format("%s %s", function_kind_name(function->kind),
                             function_domain(functions, index));
    if (!*function->linker_name && strstr(function_name(functions, index), "+0x"))
        return xalloc_format("%" PRIx64, keymap_digest(0, binary->build_id, binary->build_id_size));
    return xalloc_string("");
}

uint32_t namesakes_number(struct namesakes *namesakes, struct functions *functions,
                          uint32_t function)
{
    const char *name = function_name(functions, function);
    char *qualifier = qualifier_of(functions, function);
    const size_t length = *qualifier ? strlen(name) : original_length(name);
    uint64_t key = keymap_digest(keymap_digest(0, qualifier, strlen(qualifier)), name, length);
    uint32_t found;

    for (; (found = keymap_get(&namesakes->by_digest, key)); key++) {
        const struct namesake *known = &namesakes->all.items[found - 1];

        if (strncmp(known->name, name, length) == 0 && !known->name[length] &&
            strcmp(known->qualifier, qualifier) == 0)
            break;
    }
    if (!found) {
        *ARRAY_PUSH(&namesakes->all) =
            (struct namesake){string_pool_add(&namesakes->strings, name, length),
                              string_pool_add(&namesakes->strings, qualifier, strlen(qualifier))};
        keymap_put(&namesakes->by_digest, key, found = (uint32_t)namesakes->all.count);
    }
    free(qualifier);
    return found - 1;
}

void namesakes_free(struct namesakes *namesakes)
{
    free(namesakes->all.items);
    keymap_free(&namesakes->by_digest);
    string_pool_free(&namesakes->strings);
}
