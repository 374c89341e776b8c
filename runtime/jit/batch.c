/* What makes a batch sound, whether the program built it or it was decoded. */
#include "jit/batch.h"

#include "os/memory.h"

#include <errno.h>

#define ON_THE_WAY_UP UINT32_MAX

int batch_refuse(struct text *cause, int error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_format_list(cause, format, arguments);
    va_end(arguments);
    return error;
}

static int check_tables(const struct sled_jit_batch *batch, struct text *cause)
{
    if (!batch)
        return batch_refuse(cause, EINVAL, "the batch is NULL");
    if (batch->size < sizeof *batch || batch->method_size < sizeof *batch->methods)
        return batch_refuse(cause, EINVAL,
                            "the batch's size or method_size is too small; make it with "
                            "SLED_JIT_BATCH");
    if (batch->method_count >= UINT32_MAX || batch->string_count >= UINT32_MAX)
        return batch_refuse(cause, E2BIG, "the batch has more entries than 32 bits can index");
    if ((batch->method_count && !batch->methods) || (batch->string_count && !batch->strings))
        return batch_refuse(cause, EINVAL, "the batch counts methods or strings that are NULL");
    for (size_t i = 0; i < batch->string_count; i++)
        if (!batch->strings[i])
            return batch_refuse(cause, EINVAL, "string %zu is NULL; use the index 0 for none",
                                i + 1);
    return 0;
}

static int check_method(const struct sled_jit_batch *batch, size_t index, struct text *cause)
{
    const struct sled_jit_method *method = sled_jit_method_at(batch, index);
    const struct {
        const char *field;
        uint32_t value;
        const char *table;
        size_t count;
    } indices[] = {
        {"name", method->name, "string", batch->string_count},
        {"class file", method->class_file, "string", batch->string_count},
        {"source file", method->source_file, "string", batch->string_count},
        {"parent", method->parent, "method", batch->method_count},
    };

    for (size_t i = 0; i < sizeof indices / sizeof *indices; i++)
        if (indices[i].value > indices[i].count)
            return batch_refuse(
                cause, EINVAL, "method %zu: its %s is %s %u, but the batch has only %zu", index + 1,
                indices[i].field, indices[i].table, indices[i].value, indices[i].count);
    if (method->line_count && !method->lines)
        return batch_refuse(cause, EINVAL, "method %zu counts lines that are NULL", index + 1);
    return 0;
}

static uint32_t parent_of(const struct sled_jit_batch *batch, uint32_t number)
{
    return sled_jit_method_at(batch, number - 1)->parent;
}

/* Each method's unplaced ancestors are walked twice: to count them, then to place them. Returns a
   method that is its own ancestor, from 1, or else 0. */
static uint32_t place_parents_first(const struct sled_jit_batch *batch,
                                    const struct batch_order *order)
{
    uint32_t placed = 0;

    for (uint32_t first = 1; first <= order->count; first++) {
        const uint32_t placed_before = placed;
        uint32_t at = first;

        for (; at && !order->place_of[at - 1]; at = parent_of(batch, at), placed++)
            order->place_of[at - 1] = ON_THE_WAY_UP;
        if (at && order->place_of[at - 1] == ON_THE_WAY_UP)
            return at;
        at = first;
        for (uint32_t place = placed; place > placed_before; place--, at = parent_of(batch, at)) {
            order->place_of[at - 1] = place;
            order->method_at[place - 1] = at - 1;
        }
    }
    return 0;
}

int batch_check(const struct sled_jit_batch *batch, struct batch_order *order, struct text *cause)
{
    int error = check_tables(batch, cause);

    for (size_t i = 0; !error && i < batch->method_count; i++)
        error = check_method(batch, i, cause);
    if (error)
        return error;
    order->count = batch->method_count;
    order->method_at = memory_allocate(2 * order->count * sizeof(uint32_t));
    if (!order->method_at)
        return batch_refuse(cause, ENOMEM, "out of memory");
    order->place_of = order->method_at + order->count;

    const uint32_t looped = place_parents_first(batch, order);

    if (!looped)
        return 0;
    batch_order_free(order);
    return batch_refuse(cause, EINVAL, "method %u is inlined into itself: its parents form a cycle",
                        looped);
}

void batch_order_free(const struct batch_order *order)
{
    memory_free(order->method_at, 2 * order->count * sizeof(uint32_t));
}
