/* From ids to addresses and names, and back. */
#include "api/init.h"
#include "program/names.h"
#include "os/lock.h"
#include "session/select.h"
#include "session/job.h"
#include "sled/sled.h"
#include "program/function_name.h"

#include <errno.h>
#include <string.h>

struct query {
    uint32_t id; /* in, out, or both */
    uintptr_t address;
    const char *globs;
    struct sled_function_info info;
    uint32_t (*answer)(struct query *query, const struct module *module);
};

/* Asks each loaded module until one gives an id. */
static void query_job(void *argument)
{
    struct query *query = argument;
    uint32_t id = 0;

    lock(LOCK_CONTROL);
    for (const struct module *module = modules; module && !id; module = module->next)
        if (module->loaded)
            id = query->answer(query, module);
    unlock(LOCK_CONTROL);
    query->id = id;
}

static uint32_t ask(struct query *query)
{
    runtime_init();
    return job_run(query_job, query) ? query->id : 0;
}

uint32_t sled_max_function_id(void)
{
    runtime_init();
    return function_last_id();
}

static uint32_t holder(struct query *query, const struct module *module)
{
    if (query->address < module->code_low || query->address >= module->code_high)
        return 0;
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        const struct sled_function function = function_decode(id);

        if (query->address - function.address < function.code_size ||
            query->address - function.cold_address < function.cold_size)
            return id;
    }
    return 0;
}

uint32_t sled_function_at(const void *address)
{
    return ask(&(struct query){.address = (uintptr_t)address, .answer = holder});
}

static uint32_t first_match(struct query *query, const struct module *module)
{
    struct glob_list *list = glob_list_of(query->globs);

    for (uint32_t id = query->id < module->first_id ? module->first_id : query->id + 1;
         list && id > query->id && id < module_end_id(module); id++)
        if (select_matches(list, module, id))
            return id;
    return 0;
}

uint32_t sled_function_matching(const char *globs, uint32_t after)
{
    return globs ? ask(&(struct query){.id = after, .globs = globs, .answer = first_match}) : 0;
}

static uint32_t description(struct query *query, const struct module *module)
{
    if (query->id - module->first_id >= module->function_count)
        return 0;

    const struct sled_function function = function_decode(query->id);
    const struct name *name = function_name(query->id);
    const struct name *symbol = name_intern(function.name, strlen(function.name));

    if (!name || !symbol)
        return 0;
    query->info = (struct sled_function_info){
        .size = query->info.size,
        .name = name->text,
        .symbol = symbol->text,
        .module = module->path,
        .address = (const void *)function.address,
        .code_size = function.code_size,
        .module_id = query->id - module->first_id + 1,
        .patched = (*function_state(query->id) & FUNCTION_ENTRY_PATCHED) != 0,
    };
    return query->id;
}

int sled_describe_function(uint32_t id, struct sled_function_info *info)
{
    struct query query = {.id = id, .answer = description};

    if (!info || info->size < sizeof info->size || !ask(&query)) {
        errno = info && info->size >= sizeof info->size ? ENOENT : EINVAL;
        return -1;
    }
    query.info.size = info->size < sizeof *info ? info->size : sizeof *info;
    memcpy(info, &query.info, query.info.size);
    return 0;
}
