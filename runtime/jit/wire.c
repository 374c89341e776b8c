/* Encodes and decodes in two passes: the first measures and checks, and the second copies. */
#include "jit/wire.h"

#include "os/memory.h"

#include <errno.h>
#include <limits.h>
#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

/* What follows a method's lines. */
struct tail {
    uint64_t address, code_size, id;
    uint32_t name, class_file, source_file, parent;
};

/* With no `bytes`, it only measures. */
struct sink {
    char *bytes;
    size_t size;
    bool too_large;
};

/* After its first failure it gives counts of 0. */
struct source {
    const char *bytes;
    size_t size, at;
    struct text *cause;
    bool failed;
};

struct totals {
    size_t methods, lines, strings, characters;
};

/* One block, with its tables after it. */
struct decoded {
    struct sled_jit_batch batch;
    size_t size;
    struct sled_jit_method methods[];
};

/* Where the next item of each table goes. */
struct tables {
    struct sled_jit_method *methods;
    const char **strings;
    size_t *lengths;
    struct sled_jit_line *lines;
    char *characters;
};

static void put(struct sink *sink, const void *items, size_t count, size_t item_size)
{
    sink->too_large |= count > (LONG_MAX - sink->size) / item_size;
    if (sink->too_large || !count)
        return;
    if (sink->bytes)
        memcpy(sink->bytes + sink->size, items, count * item_size);
    sink->size += count * item_size;
}

static void put_count(struct sink *sink, uint64_t count)
{
    put(sink, &count, 1, sizeof count);
}

static void put_sequence(struct sink *sink, const void *items, size_t count, size_t item_size)
{
    put_count(sink, count);
    put(sink, items, count, item_size);
}

static void put_batch(struct sink *sink, const struct sled_jit_batch *batch)
{
    put_count(sink, batch->method_count);
    for (size_t i = 0; i < batch->method_count; i++) {
        const struct sled_jit_method *method = sled_jit_method_at(batch, i);
        const struct tail tail = {method->address, method->code_size,  method->id,
                                  method->name,    method->class_file, method->source_file,
                                  method->parent};

        put_sequence(sink, method->lines, method->line_count, sizeof *method->lines);
        put(sink, &tail, 1, sizeof tail);
    }
    put_count(sink, batch->string_count);
    for (size_t i = 0; i < batch->string_count; i++)
        put_sequence(sink, batch->strings[i],
                     batch->string_lengths ? batch->string_lengths[i] : strlen(batch->strings[i]),
                     1);
}

static long size_of(const struct sink *sink, struct text *cause)
{
    return sink->too_large ? -batch_refuse(cause, E2BIG, "a count is larger than memory")
                           : (long)sink->size;
}

static int check(const struct sled_jit_batch *batch, struct text *cause)
{
    struct batch_order order;
    const int error = batch_check(batch, &order, cause);

    if (!error)
        batch_order_free(&order);
    return error;
}

long wire_encode(const struct sled_jit_batch *batch, void *bytes, size_t capacity,
                 struct text *cause)
{
    const int error = check(batch, cause);
    struct sink measure = {0};

    if (error)
        return -error;
    put_batch(&measure, batch);
    if (!measure.too_large && measure.size <= capacity)
        put_batch(&(struct sink){.bytes = bytes}, batch);
    return size_of(&measure, cause);
}

long wire_encode_unloads(const struct sled_jit_range *ranges, size_t count, void *bytes,
                         size_t capacity, struct text *cause)
{
    struct sink measure = {0};

    if (count && !ranges)
        return -batch_refuse(cause, EINVAL, "the ranges are NULL");
    put_sequence(&measure, ranges, count, sizeof *ranges);
    if (!measure.too_large && measure.size <= capacity)
        put_sequence(&(struct sink){.bytes = bytes}, ranges, count, sizeof *ranges);
    return size_of(&measure, cause);
}

static struct source source_in(const void *bytes, size_t size, struct text *cause)
{
    return (struct source){.bytes = bytes, .size = bytes ? size : 0, .cause = cause};
}

/* With no `to`, the bytes are passed over. */
static void take(struct source *source, void *to, size_t size, const char *what)
{
    if (!source->failed && size > source->size - source->at) {
        text_format(source->cause, "truncated at byte %zu, in %s", source->size, what);
        source->failed = true;
    }
    if (source->failed || !size)
        return;
    if (to)
        memcpy(to, source->bytes + source->at, size);
    source->at += size;
}

/* Refuses a count that the remaining bytes cannot hold, before anything loops or allocates. */
static size_t take_count(struct source *source, size_t least_item_size, const char *items)
{
    uint64_t count = 0;

    take(source, &count, sizeof count, "a count");
    if (count <= (source->size - source->at) / least_item_size)
        return count;
    text_format(source->cause,
                "truncated or damaged: byte %zu counts %" PRIu64 " %s, but only %zu bytes follow",
                source->at - sizeof count, count, items, source->size - source->at);
    source->failed = true;
    return 0;
}

static bool is_used_up(const struct source *source)
{
    if (!source->failed && source->at < source->size)
        text_format(source->cause, "the encoding ends at byte %zu, but %zu bytes were given",
                    source->at, source->size);
    return !source->failed && source->at == source->size;
}

/* These two return how many lines or characters they took. */
static size_t take_method(struct source *source, struct tables *tables)
{
    const size_t count = take_count(source, sizeof(struct sled_jit_line), "lines");
    struct tail tail = {0};

    take(source, tables ? tables->lines : NULL, count * sizeof(struct sled_jit_line), "lines");
    take(source, &tail, sizeof tail, "a method");
    if (tables) {
        *tables->methods++ = (struct sled_jit_method){
            tail.id,          tail.address, tail.code_size, tail.name, tail.class_file,
            tail.source_file, tail.parent,  tables->lines,  count};
        tables->lines += count;
    }
    return count;
}

static size_t take_string(struct source *source, struct tables *tables)
{
    const size_t length = take_count(source, 1, "characters");

    take(source, tables ? tables->characters : NULL, length, "a string");
    if (tables) {
        *tables->strings++ = tables->characters;
        *tables->lengths++ = length;
        tables->characters += length + 1;
    }
    return length + 1;
}

static struct totals take_batch(struct source *source, struct tables *tables)
{
    struct totals totals = {0};

    totals.methods = take_count(source, sizeof(uint64_t) + sizeof(struct tail), "methods");
    for (size_t i = 0; i < totals.methods && !source->failed; i++)
        totals.lines += take_method(source, tables);
    totals.strings = take_count(source, sizeof(uint64_t), "strings");
    for (size_t i = 0; i < totals.strings && !source->failed; i++)
        totals.characters += take_string(source, tables);
    return totals;
}

static struct decoded *allocate(struct totals totals, struct tables *tables)
{
    const size_t size = sizeof(struct decoded) + totals.methods * sizeof *tables->methods +
                        totals.strings * (sizeof *tables->strings + sizeof *tables->lengths) +
                        totals.lines * sizeof *tables->lines + totals.characters;
    struct decoded *decoded = memory_allocate(size);

    if (!decoded)
        return NULL;
    tables->methods = decoded->methods;
    tables->strings = (const char **)(tables->methods + totals.methods);
    tables->lengths = (size_t *)(tables->strings + totals.strings);
    tables->lines = (struct sled_jit_line *)(tables->lengths + totals.strings);
    tables->characters = (char *)(tables->lines + totals.lines);
    decoded->size = size;
    decoded->batch = (struct sled_jit_batch)SLED_JIT_BATCH(tables->methods, totals.methods,
                                                           tables->strings, totals.strings);
    decoded->batch.string_lengths = tables->lengths;
    return decoded;
}

long wire_decode(const void *bytes, size_t size, struct sled_jit_batch **batch, struct text *cause)
{
    struct source source = source_in(bytes, size, cause);
    const struct totals totals = take_batch(&source, NULL);
    struct tables tables;

    if (!is_used_up(&source))
        return -EINVAL;

    struct decoded *decoded = allocate(totals, &tables);

    if (!decoded)
        return -batch_refuse(cause, ENOMEM, "out of memory");
    source.at = 0;
    take_batch(&source, &tables);

    const int error = check(&decoded->batch, cause);

    if (error)
        wire_free(&decoded->batch);
    else
        *batch = &decoded->batch;
    return -error;
}

void wire_free(struct sled_jit_batch *decoded)
{
    memory_free(decoded, ((struct decoded *)decoded)->size);
}

long wire_decode_unloads(const void *bytes, size_t size, struct sled_jit_range *ranges,
                         size_t capacity, struct text *cause)
{
    struct source source = source_in(bytes, size, cause);
    const size_t count = take_count(&source, sizeof *ranges, "ranges");
    struct source items = source;

    take(&source, NULL, count * sizeof *ranges, "ranges");
    if (!is_used_up(&source))
        return -EINVAL;
    if (count <= capacity)
        take(&items, ranges, count * sizeof *ranges, "ranges");
    return (long)count;
}
