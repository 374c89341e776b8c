/* Keeps the words of an event as they are, and takes them apart only for a sink that asks. */
#include "replay/call_values.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Steps through the words of one end, as common/abi/values.h lays them out. */
struct cursor {
    const uint64_t *word, *text;
    uint64_t states;
};

static bool is_at_exit(const struct sled_value_recipe *recipe)
{
    return recipe->uses & SLED_USE_AT_EXIT;
}

static bool has_word(const struct sled_value_recipe *recipe, bool at_exit)
{
    return sled_recipe_has_route(recipe) && is_at_exit(recipe) == at_exit;
}

static size_t count_words(const struct valued_function *function, bool at_exit)
{
    size_t count = 0;

    for (uint32_t i = 0; i < function->count; i++)
        count += has_word(&function->recipes[i], at_exit);
    return count;
}

static enum value_state take_state(uint64_t *states)
{
    const enum value_state state = *states & ((1U << SLED_VALUE_STATE_BITS) - 1);

    *states >>= SLED_VALUE_STATE_BITS;
    return state;
}

static bool words_fit(const struct valued_function *function, bool at_exit, const uint64_t *words,
                      size_t count)
{
    const size_t fixed = count_words(function, at_exit);
    size_t used = fixed + 1;

    if (count < fixed)
        return false;

    uint64_t states = count > fixed ? words[fixed] : 0;

    for (uint32_t i = 0; i < function->count; i++) {
        if (!has_word(&function->recipes[i], at_exit))
            continue;

        const bool is_text = function->recipes[i].form == SLED_FORM_TEXT;
        const uint64_t word = *words++;

        if (take_state(&states) == VALUE_CUT && !is_text)
            return false;
        if (is_text && (word > SLED_MOST_TEXT_BYTES || (used += (word + 7) / 8) > count))
            return false;
    }
    return true;
}

bool value_record_fill(struct value_record *record, bool at_exit, const uint64_t *words,
                       size_t count)
{
    struct value_payload *end = &record->ends[at_exit];

    end->is_seen = words_fit(record->function, at_exit, words, count);
    if (!end->is_seen)
        return false;
    memcpy(ARRAY_RESERVE(&end->words, count + 1), words, count * sizeof *words);
    /* It stands for the word of states, where that is left out. */
    end->words.items[count] = 0;
    end->words.count = count;
    return true;
}

void value_record_free(struct value_record *record)
{
    if (!record)
        return;
    free(record->ends[0].words.items);
    free(record->ends[1].words.items);
    free(record);
}

/* Its `word` is NULL if that end was not seen. */
static struct cursor begin_end(const struct value_record *record, bool at_exit)
{
    if (!record || !record->ends[at_exit].is_seen)
        return (struct cursor){0};

    const uint64_t *words = record->ends[at_exit].words.items;
    const size_t fixed = count_words(record->function, at_exit);

    return (struct cursor){words, words + fixed + 1, words[fixed]};
}

static void take_value(struct call_value *value, struct cursor *cursor)
{
    const uint64_t word = *cursor->word++;

    value->state = take_state(&cursor->states);
    if (value->recipe->form != SLED_FORM_TEXT) {
        value->word = value_is_known(value) ? sled_route_value(&value->recipe->route, word) : 0;
        return;
    }
    if (value_is_known(value)) {
        value->word = word;
        value->text = (const char *)cursor->text;
    }
    cursor->text += (word + 7) / 8;
}

size_t call_values_list(struct value_list *list, const struct trace *trace, const struct call *call,
                        unsigned uses)
{
    list->count = 0;
    if (!trace_has_values(trace) || call->origin & CALL_SAMPLED)
        return 0;

    const struct value_record *record = call->values.has_record ? call->values.record : NULL;
    const struct valued_function *function =
        record ? record->function : value_plans_of_function(&trace->values, call->function);
    struct cursor cursors[] = {begin_end(record, false), begin_end(record, true)};

    for (uint32_t i = 0; function && i < function->count; i++) {
        const struct sled_value_recipe *recipe = &function->recipes[i];
        struct cursor *cursor = &cursors[is_at_exit(recipe)];
        struct call_value *value = &list->items[list->count];

        *value = (struct call_value){function->plan, recipe,
                                     sled_plan_string(function->plan, recipe->name),
                                     .state = VALUE_UNSEEN};
        if (!sled_recipe_has_route(recipe))
            value->state = recipe->form == SLED_FORM_REMOVED ? VALUE_REMOVED : VALUE_UNSUPPORTED;
        else if (cursor->word)
            take_value(value, cursor);
        list->count += (recipe->uses & uses) != 0;
    }
    return list->count;
}

struct value_list *value_list_keep(const struct value_list *list)
{
    const size_t head = offsetof(struct value_list, items) + list->count * sizeof *list->items;
    size_t size = head;

    if (!list->count)
        return NULL;
    for (size_t i = 0; i < list->count; i++)
        size += list->items[i].text ? list->items[i].word : 0;

    struct value_list *copy = memcpy(xalloc_resize(NULL, size, 1), list, head);
    char *texts = (char *)copy + head;

    for (size_t i = 0; i < list->count; i++) {
        if (!list->items[i].text)
            continue;
        copy->items[i].text = memcpy(texts, list->items[i].text, list->items[i].word);
        texts += list->items[i].word;
    }
    return copy;
}

double value_real(const struct call_value *value)
{
    const uint32_t low = (uint32_t)value->word;
    float narrow;
    double wide;

    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &value->word, sizeof wide);
    return value->recipe->route.bit_size == 32 ? (double)narrow : wide;
}

static int order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* A word that ascends with the number, among those of the same sign. */
static uint64_t rank_of(const struct call_value *value)
{
    const uint64_t sign = UINT64_C(1) << (value->recipe->route.bit_size - 1);

    if (value->recipe->form != SLED_FORM_FLOAT)
        return value->word;
    return value->word & sign ? ~value->word & (sign - 1) : value_bits(value) | sign;
}

int value_compare(const struct call_value *a, const struct call_value *b)
{
    if (!value_is_known(a) || !value_is_known(b))
        return order(a->state, b->state);
    if (a->recipe->form != b->recipe->form)
        return order(a->recipe->form, b->recipe->form);
    if (a->text) {
        const int bytes = memcmp(a->text, b->text, MIN(a->word, b->word));

        return bytes ? bytes : order(2 * a->word + a->state, 2 * b->word + b->state);
    }
    if (value_is_negative(a) != value_is_negative(b))
        return value_is_negative(a) ? -1 : 1;
    return order(rank_of(a), rank_of(b));
}
