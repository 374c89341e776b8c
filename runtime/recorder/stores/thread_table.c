/* Adds THREAD_TABLE chunks to the file, each twice as large as the last, up to a limit. */
#include "recorder/stores/thread_table.h"

#include "os/memory.h"
#include "os/system.h"
#include "recorder/file/pool.h"
#include "recorder/file/writer.h"
#include "recorder/log/log.h"

enum {
    LARGEST_TABLE = 64 << 10,
};

static struct table {
    struct table *next;
    struct sled_chunk *chunk;
    size_t size;
    size_t used;
} * tables;

void thread_table_reset(void)
{
    for (struct table *next; tables; tables = next) {
        next = tables->next;
        memory_unmap(tables->chunk, tables->size);
        memory_free(tables, sizeof *tables);
    }
}

static bool add_table(void)
{
    const size_t size = !tables                        ? page_size
                        : tables->size < LARGEST_TABLE ? 2 * tables->size
                                                       : tables->size;
    struct table *table = memory_allocate(sizeof *table);
    struct sled_chunk *chunk = table ? pool_add_region(size, &(uint64_t){0}) : NULL;

    if (!table)
        writer_out_of_memory();
    if (!chunk) {
        memory_free(table, sizeof *table);
        return false;
    }
    chunk_begin(chunk, SLED_CHUNK_THREAD_TABLE, (uint32_t)size);
    *table = (struct table){tables, chunk, size, sizeof *chunk};
    __atomic_store_n(&tables, table, __ATOMIC_RELEASE);
    return true;
}

struct sled_trace_thread *thread_table_add(void)
{
    if ((!tables || tables->size - tables->used < sizeof(struct sled_trace_thread)) && !add_table())
        return NULL;
    tables->used += sizeof(struct sled_trace_thread);
    return (struct sled_trace_thread *)((char *)tables->chunk + tables->used) - 1;
}
