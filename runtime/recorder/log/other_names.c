/* Gathers the names into chunks, since a large C++ program has thousands. */
#include "recorder/log/other_names.h"

#include "os/system.h"
#include "program/function_table.h"
#include "recorder/file/writer.h"

#include <string.h>

static struct {
    _Alignas(uint64_t) char bytes[64 << 10];
    size_t size;
} stage;

bool other_names_flush(void)
{
    const size_t size = stage.size;

    stage.size = 0;
    return size == 0 || writer_append(SLED_CHUNK_OTHER_NAMES, stage.bytes, size);
}

static bool add_name(uint32_t id, const char *name)
{
    const struct sled_trace_function head = {.id = id};
    const size_t space = sizeof stage.bytes - sizeof head - 1;
    const size_t length = strlen(name) < space ? strlen(name) : space;
    const size_t size = sizeof head + round_up(length + 1, sizeof(uint64_t));

    if (stage.size + size > sizeof stage.bytes && !other_names_flush())
        return false;

    char *entry = memset(stage.bytes + stage.size, 0, size);

    memcpy(entry, &head, sizeof head);
    memcpy(entry + sizeof head, name, length);
    entry[sizeof head + length] = '\0';
    stage.size += size;
    return true;
}

bool other_names_add(uint32_t id)
{
    if (!(function_record(id)->flags & SLED_RECORD_SHARED))
        return true;

    const struct sled_function function = function_decode(id);
    const char *name = sled_function_next_name(&function, function.name);

    /* With names=no, an empty one says that the body is shared. */
    if (!name)
        return add_name(id, "");
    for (; name; name = sled_function_next_name(&function, name))
        if (!add_name(id, name))
            return false;
    return true;
}
