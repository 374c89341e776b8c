/* Gives out ids, and maps the table a page at a time. */
#include "program/function_table.h"

#include "os/memory.h"

#include <string.h>

static uint32_t last_id;

struct named_function *named_functions;

struct function_page *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE];

bool function_place(uint32_t id, const struct sled_record *record)
{
    if (id > SLED_EVENT_VALUE_MASK)
        return false;

    struct function_page **page = &function_pages[id / FUNCTIONS_PER_PAGE];

    if (!*page && !(*page = memory_map(sizeof **page)))
        return false;
    (*page)->records[id % FUNCTIONS_PER_PAGE] = record;
    return true;
}

uint32_t function_last_id(void)
{
    return __atomic_load_n(&last_id, __ATOMIC_ACQUIRE);
}

/* Pairs with function_last_id, whose callers go on to read the functions' pages. */
void function_publish(uint32_t id)
{
    __atomic_store_n(&last_id, id, __ATOMIC_RELEASE);
}

uint32_t function_add(enum function_kind kind, const char *name)
{
    const size_t length = strlen(name), size = sizeof(struct named_function) + length + 1;
    struct named_function *named = memory_allocate(size);
    const uint32_t id = last_id + 1;

    if (!named || !function_place(id, &named->record)) {
        memory_free(named, size);
        return 0;
    }
    *named = (struct named_function){
        .next = named_functions, .id = id, .record.argument = SLED_NO_ARGUMENT};
    memcpy((char *)named + offsetof(struct named_function, record) + sizeof named->record, name,
           length);
    function_pages[id / FUNCTIONS_PER_PAGE]->kinds[id % FUNCTIONS_PER_PAGE] = (uint8_t)kind;
    named_functions = named;
    function_publish(id);
    return id;
}

uint32_t function_add_once(const char *name, bool has_thunks)
{
    for (const struct named_function *named = named_functions; named; named = named->next)
        if (named->has_thunks == has_thunks &&
            strcmp((const char *)(&named->record + 1), name) == 0)
            return named->id;

    const uint32_t id = function_add(FUNCTION_NAMED, name);

    if (id)
        named_function(id)->has_thunks = has_thunks;
    return id;
}
