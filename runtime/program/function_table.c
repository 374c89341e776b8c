/* Gives out ids, and maps the table a page at a time. */
#include "program/function_table.h"

#include "os/memory.h"

#include <string.h>

static uint32_t last_id;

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
    const size_t length = strlen(name), size = sizeof(struct sled_record) + length + 1;
    struct sled_record *record = memory_allocate(size);
    const uint32_t id = last_id + 1;

    if (!record || !function_place(id, record)) {
        memory_free(record, size);
        return 0;
    }
    record->argument = SLED_NO_ARGUMENT;
    memcpy(record + 1, name, length);
    function_pages[id / FUNCTIONS_PER_PAGE]->kinds[id % FUNCTIONS_PER_PAGE] = (uint8_t)kind;
    function_publish(id);
    return id;
}
