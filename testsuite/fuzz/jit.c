/* Fuzzes the decoders of JIT batches and unload lists. */
#include "os/memory.h"
#include "fuzz.h"
#include "jit/wire.h"

#include <stdlib.h>
#include <string.h>

/* In place of the runtime's, so that ASan knows each block. */
void *memory_allocate(size_t size)
{
    return calloc(size ? size : 1, 1);
}

void memory_free(void *block, size_t size)
{
    (void)size;
    free(block);
}

static void check_order(const struct sled_jit_batch *batch, struct text *cause)
{
    struct batch_order order;

    fuzz_require(batch_check(batch, &order, cause) == 0, "a decoded batch is sound");
    for (uint32_t place = 0; place < order.count; place++) {
        const struct sled_jit_method *method = sled_jit_method_at(batch, order.method_at[place]);
        const uint32_t names[] = {method->name, method->class_file, method->source_file};

        fuzz_require(order.place_of[order.method_at[place]] == place + 1, "each has one place");
        fuzz_require(!method->parent || order.place_of[method->parent - 1] <= place,
                     "parents come first");
        for (size_t i = 0; i < SLED_COUNT(names); i++)
            fuzz_require(!names[i] || strlen(batch_string(batch, names[i])) <=
                                          batch->string_lengths[names[i] - 1],
                         "each name ends");
    }
    batch_order_free(&order);
}

static void try_batch(const uint8_t *data, size_t size, uint8_t *again)
{
    struct sled_jit_error error;
    struct text cause = text_in(error.text, sizeof error.text);
    struct sled_jit_batch *batch = NULL;

    if (wire_decode(data, size, &batch, &cause) != 0) {
        fuzz_require(!batch && cause.length && !cause.overflowed,
                     "a refusal is whole, with a cause");
        return;
    }
    check_order(batch, &cause);
    fuzz_require(wire_encode(batch, again, size, &cause) == (long)size &&
                     memcmp(again, data, size) == 0,
                 "a batch encodes to the bytes that it came from");
    wire_free(batch);
}

static void try_unloads(const uint8_t *data, size_t size, uint8_t *again)
{
    struct sled_jit_error error;
    struct text cause = text_in(error.text, sizeof error.text);
    const size_t capacity = size / sizeof(struct sled_jit_range);
    struct sled_jit_range *ranges = memory_allocate(capacity * sizeof *ranges);
    const long count = wire_decode_unloads(data, size, ranges, capacity, &cause);

    if (count < 0)
        fuzz_require(cause.length > 0, "a refusal has a cause");
    else
        fuzz_require(wire_encode_unloads(ranges, (size_t)count, again, size, &cause) ==
                             (long)size &&
                         memcmp(again, data, size) == 0,
                     "ranges encode to the bytes that they came from");
    free(ranges);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *again = memory_allocate(size);

    try_batch(data, size, again);
    try_unloads(data, size, again);
    free(again);
    return 0;
}
