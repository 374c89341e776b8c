/* Decodes JIT chunks, and finds when each method was unloaded. */
#include "read/jit_methods.h"

#include "util/keymap.h"

#include <stdlib.h>
#include <string.h>

/* Returns NULL if no string starts at `*at`. */
static const char *take_string(struct jit *jit, const char *body, size_t size, uint64_t *at)
{
    if (*at >= size || !memchr(body + *at, '\0', size - *at))
        return NULL;

    const char *text = body + *at;

    *at += strlen(text) + 1;
    return string_pool_add(&jit->strings, text, strlen(text));
}

bool jit_add(struct jit *jit, const char *body, size_t size)
{
    for (uint64_t at = 0; at < size; at = (at + 7) / 8 * 8) {
        struct jit_change change = {.order = jit->changes.count};

        if (size - at < sizeof change.record)
            return false;
        memcpy(&change.record, body + at, sizeof change.record);
        at += sizeof change.record + 2 * sizeof(uint32_t) * (uint64_t)change.record.line_count;
        change.name = take_string(jit, body, size, &at);
        change.class_file = take_string(jit, body, size, &at);
        change.source_file = take_string(jit, body, size, &at);
        if (!change.source_file || change.record.change < SLED_JIT_LOAD ||
            change.record.change > SLED_JIT_UNLOAD)
            return false;
        *ARRAY_PUSH(&jit->changes) = change;
    }
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    const struct jit_change *a = left, *b = right;

    if (a->record.ticks != b->record.ticks)
        return a->record.ticks < b->record.ticks ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void take_names(struct jit_change *change, const struct jit_change *from)
{
    change->name = from->name;
    change->class_file = from->class_file;
    change->source_file = from->source_file;
}

static void unload(struct jit_change *change, struct jit_change *method)
{
    for (; method; method = method->earlier) {
        method->unload = change;
        take_names(change, method);
        change->record.address = method->record.address;
        change->record.size = method->record.size;
    }
}

void jit_finish(struct jit *jit)
{
    struct jit_change *changes = jit->changes.items;
    struct keymap loaded = {0}; /* from an id to the index of its latest change, plus 1 */

    if (changes)
        qsort(changes, jit->changes.count, sizeof *changes, earliest_first);
    for (uint32_t i = 0; changes && i < jit->changes.count; i++) {
        struct jit_change *change = &changes[i];
        const uint32_t latest = keymap_get(&loaded, change->record.id);
        struct jit_change *method = latest ? &changes[latest - 1] : NULL;

        if (change->record.change == SLED_JIT_UNLOAD) {
            unload(change, method);
            keymap_remove(&loaded, change->record.id);
            continue;
        }
        if (method && !*change->name)
            take_names(change, method);
        change->earlier = method;
        keymap_put(&loaded, change->record.id, i + 1);
    }
    keymap_free(&loaded);
}

void jit_free(struct jit *jit)
{
    free(jit->changes.items);
    string_pool_free(&jit->strings);
}

const char *jit_change_name(const struct jit_change *change)
{
    static const char *const names[] = {
        [SLED_JIT_LOAD] = "load", [SLED_JIT_UPDATE] = "update", [SLED_JIT_UNLOAD] = "unload"};

    return names[change->record.change];
}
