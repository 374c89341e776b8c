/* Collects a plan's four parts apart, and joins them at the end. */
#include "values/plan_writer.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define BYTES_OF(array) ((array).count * sizeof *(array).items)

static uint32_t add_string(struct plan_writer *writer, const char *text)
{
    const size_t size = strlen(text) + 1, offset = writer->strings.count;
    const uint64_t digest = keymap_digest(0, text, size);
    const uint32_t known = keymap_get(&writer->string_offsets, digest);

    if (known && strcmp(writer->strings.items + known - 1, text) == 0)
        return known - 1;
    ARRAY_RESERVE(&writer->strings, offset + size);
    memcpy(writer->strings.items + offset, text, size);
    writer->strings.count += size;
    keymap_put(&writer->string_offsets, digest, (uint32_t)offset + 1);
    return (uint32_t)offset;
}

/* GCC writes a negative value in a signed form, and any other in an unsigned one. */
static struct enumerator_run add_enumeration(struct plan_writer *writer, Dwarf_Die enumeration)
{
    const uint32_t known = keymap_get(&writer->enumerations, (uintptr_t)enumeration.addr);
    struct enumerator_run run = {(uint32_t)writer->enumerators.count, 0};
    Dwarf_Die child;

    if (known)
        return writer->runs.items[known - 1];
    for (int end = dwarf_child(&enumeration, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const char *name = dwarf_diename(&child);

        if (dwarf_tag(&child) != DW_TAG_enumerator || !name)
            continue;
        *ARRAY_PUSH(&writer->enumerators) = (struct sled_enumerator){
            (uint64_t)die_number(&child, DW_AT_const_value, 0), add_string(writer, name), 0};
        run.count++;
    }
    *ARRAY_PUSH(&writer->runs) = run;
    keymap_put(&writer->enumerations, (uintptr_t)enumeration.addr, (uint32_t)writer->runs.count);
    return run;
}

void plan_writer_add(struct plan_writer *writer, uint32_t index, const struct draft *drafts,
                     size_t count)
{
    *ARRAY_PUSH(&writer->functions) =
        (struct sled_valued_function){index, (uint32_t)writer->recipes.count, (uint32_t)count, 0};
    for (size_t i = 0; i < count; i++) {
        struct sled_value_recipe recipe = drafts[i].recipe;

        recipe.name = add_string(writer, drafts[i].name);
        recipe.reason = add_string(writer, drafts[i].reason);
        if (recipe.form == SLED_FORM_ENUM) {
            const struct enumerator_run run = add_enumeration(writer, drafts[i].enumeration);

            recipe.first_enumerator = run.first;
            recipe.enumerator_count = run.count;
        }
        *ARRAY_PUSH(&writer->recipes) = recipe;
    }
}

static size_t size_of(const struct plan_writer *writer)
{
    return sizeof(struct sled_value_plan) + BYTES_OF(writer->functions) +
           BYTES_OF(writer->recipes) + BYTES_OF(writer->enumerators) +
           (writer->strings.count + 7) / 8 * 8;
}

bool plan_writer_is_too_large(const struct plan_writer *writer)
{
    return size_of(writer) > SLED_VALUE_PLAN_MAX_SIZE;
}

struct sled_value_plan *plan_writer_finish(struct plan_writer *writer)
{
    struct sled_value_plan *plan = NULL;

    if (writer->functions.count && !plan_writer_is_too_large(writer)) {
        plan = xalloc_zeroed(1, size_of(writer));
        *plan = (struct sled_value_plan){
            SLED_VALUE_PLAN_MAGIC,
            (uint32_t)size_of(writer),
            (uint32_t)writer->functions.count,
            (uint32_t)writer->recipes.count,
            (uint32_t)writer->enumerators.count,
            (uint32_t)writer->strings.count,
        };

        char *at = mempcpy(plan + 1, writer->functions.items, BYTES_OF(writer->functions));

        at = mempcpy(at, writer->recipes.items, BYTES_OF(writer->recipes));
        if (writer->enumerators.count)
            at = mempcpy(at, writer->enumerators.items, BYTES_OF(writer->enumerators));
        memcpy(at, writer->strings.items, writer->strings.count);
    }
    free(writer->functions.items);
    free(writer->recipes.items);
    free(writer->enumerators.items);
    free(writer->strings.items);
    free(writer->runs.items);
    keymap_free(&writer->string_offsets);
    keymap_free(&writer->enumerations);
    return plan;
}
