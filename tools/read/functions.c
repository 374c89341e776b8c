/* Tells functions apart by binary and address, never by name alone, and finds what to call them. */
#include "read/functions.h"

#include "elf/demangle.h"
#include "elf/symbols.h"
#include "util/cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *keep(struct functions *functions, const char *text)
{
    return string_pool_add(&functions->strings, text, strlen(text));
}

void functions_init(struct functions *functions)
{
    *functions = (struct functions){0};
    *ARRAY_PUSH(&functions->binaries) = (struct binary){.path = ""};
    *ARRAY_PUSH(&functions->all) = (struct function){.linker_name = "", .name = "[unknown]"};
    *ARRAY_PUSH(&functions->all) = (struct function){.linker_name = "", .name = "[other paths]"};
}

void functions_free(struct functions *functions)
{
    for (size_t i = 0; i < functions->binaries.count; i++)
        symbols_close(functions->binaries.items[i].symbols);
    for (size_t i = 0; i < functions->all.count; i++)
        free(functions->all.items[i].other_names.items);
    free(functions->binaries.items);
    free(functions->all.items);
    keymap_free(&functions->by_place);
    keymap_free(&functions->by_label);
    keymap_free(&functions->binaries_by_identity);
    keymap_free(&functions->other_names_seen);
    string_pool_free(&functions->strings);
}

static bool is_binary(const struct binary *binary, const struct sled_trace_module *module,
                      const char *path)
{
    if (binary->build_id_size != module->build_id_size)
        return false;
    return module->build_id_size
               ? memcmp(binary->build_id, module->build_id, binary->build_id_size) == 0
               : strcmp(binary->path, path) == 0;
}

uint32_t functions_add_binary(struct functions *functions, const struct sled_trace_module *module,
                              const char *path)
{
    uint64_t key = module->build_id_size ? keymap_digest(0, module->build_id, module->build_id_size)
                                         : keymap_digest(1, path, strlen(path));
    uint32_t index;

    for (; (index = keymap_get(&functions->binaries_by_identity, key)); key++)
        if (is_binary(&functions->binaries.items[index], module, path))
            return index;
    index = (uint32_t)functions->binaries.count;
    keymap_put(&functions->binaries_by_identity, key, index);

    struct binary *binary = ARRAY_PUSH(&functions->binaries);

    *binary =
        (struct binary){.path = keep(functions, path), .build_id_size = module->build_id_size};
    memcpy(binary->build_id, module->build_id, module->build_id_size);
    return index;
}

/* The name is compared too, because a binary with no build id may have been rebuilt. */
uint32_t functions_add(struct functions *functions, uint32_t binary, uint64_t address,
                       const char *linker_name)
{
    uint64_t key = keymap_digest(binary, &address, sizeof address);
    uint32_t index;

    key = keymap_digest(key, linker_name, strlen(linker_name));
    for (; (index = keymap_get(&functions->by_place, key)); key++) {
        const struct function *function = &functions->all.items[index];

        if (function->binary == binary && function->address == address &&
            strcmp(function->linker_name, linker_name) == 0)
            return index;
    }
    index = (uint32_t)functions->all.count;
    keymap_put(&functions->by_place, key, index);
    *ARRAY_PUSH(&functions->all) = (struct function){
        .linker_name = keep(functions, linker_name), .address = address, .binary = binary};
    return index;
}

uint32_t functions_add_unmapped(struct functions *functions, const char *linker_name)
{
    const uint32_t index = functions_add(functions, 0, 0, linker_name);

    functions->all.items[index].kind = FUNCTION_UNMAPPED;
    return index;
}

void functions_add_other_name(struct functions *functions, uint32_t index, const char *linker_name)
{
    struct function *function = &functions->all.items[index];
    const uint64_t key = keymap_digest(index, linker_name, strlen(linker_name));

    function->shared = true;
    /* Each trace of a program gives them again. */
    if (!*linker_name || keymap_get(&functions->other_names_seen, key))
        return;
    keymap_put(&functions->other_names_seen, key, 1);
    *ARRAY_PUSH(&function->other_names) = keep(functions, linker_name);
}

uint32_t functions_add_label(struct functions *functions, uint32_t domain, const char *name)
{
    uint64_t key = keymap_digest(domain, name, strlen(name));
    uint32_t index;

    for (; (index = keymap_get(&functions->by_label, key)); key++) {
        const struct function *function = &functions->all.items[index];

        if (function->domain == (domain ? domain : index) && strcmp(function->name, name) == 0)
            return index;
    }
    index = (uint32_t)functions->all.count;
    keymap_put(&functions->by_label, key, index);
    name = keep(functions, name);
    for (enum function_kind kind = FUNCTION_TASK; kind <= FUNCTION_FRAME; kind++)
        *ARRAY_PUSH(&functions->all) = (struct function){
            .linker_name = name, .name = name, .domain = domain ? domain : index, .kind = kind};
    return index;
}

const char *function_domain(const struct functions *functions, uint32_t index)
{
    return functions->all.items[functions->all.items[index].domain].linker_name;
}

const char *function_kind_name(enum function_kind kind)
{
    static const char *const names[] = {
        [FUNCTION_CODE] = "function", [FUNCTION_UNMAPPED] = "function",
        [FUNCTION_TASK] = "task",     [FUNCTION_OVERLAPPED] = "overlapped",
        [FUNCTION_EVENT] = "event",   [FUNCTION_FRAME] = "frame",
    };

    return names[kind];
}

static const struct symbols *symbols_of(struct binary *binary, struct debug_places places)
{
    const char *problem = "it has no build id to tell whether it has changed";

    if (binary->symbols_sought)
        return binary->symbols;
    binary->symbols_sought = true;
    if (binary->build_id_size)
        binary->symbols =
            symbols_open(binary->path, binary->build_id, binary->build_id_size, places, &problem);
    if (!binary->symbols)
        cli_warn("%s: %s; showing addresses, since it was compiled with names=no", binary->path,
                 problem);
    return binary->symbols;
}

static char *find_name(const struct function *function, struct binary *binary,
                       struct debug_places places)
{
    const char *linker_name = function->linker_name;

    if (!*linker_name)
        linker_name = symbols_name_at(symbols_of(binary, places), function->address);
    if (linker_name)
        return demangle(linker_name);
    return xalloc_format("%s+0x%" PRIx64, basename(binary->path), function->address);
}

const char *function_name(struct functions *functions, uint32_t index)
{
    struct function *function = &functions->all.items[index];

    if (!function->name) {
        char *name =
            find_name(function, &functions->binaries.items[function->binary], functions->places);

        function->name = strcmp(name, function->linker_name) == 0 ? function->linker_name
                                                                  : keep(functions, name);
        free(name);
    }
    return function->name;
}

char *function_other_names(const struct functions *functions, uint32_t index)
{
    const struct function *function = &functions->all.items[index];

    return demangle_list(function->other_names.items, function->other_names.count);
}
