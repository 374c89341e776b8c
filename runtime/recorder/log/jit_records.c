/* One chunk for each change. */
#include "recorder/log/jit_records.h"

#include "os/clock.h"
#include "recorder/file/writer.h"

bool jit_record(struct method *method)
{
    method->record.ticks = clock_ticks();
    return writer_append(SLED_CHUNK_JIT, &method->record, method->record_size);
}

bool jit_record_unload(const struct method *method)
{
    const struct {
        struct sled_trace_jit record;
        char empty_names[sizeof(uint64_t)];
    } body = {{.ticks = clock_ticks(), .id = method->record.id, .change = SLED_JIT_UNLOAD}, ""};

    return writer_append(SLED_CHUNK_JIT, &body, sizeof body);
}

bool jit_record_living(void)
{
    for (struct method *method = methods_next(NULL); method; method = methods_next(method))
        if (!jit_record(method))
            return false;
    return true;
}
