/* Numbers go with their types. All else goes as a string, since ITT has no other way to say it. */
#include "callout/task_values.h"

#include "itt/client/client.h"
#include "os/memory.h"
#include "os/valgrind.h"

#include <string.h>

#define CUT_MARK "..."

struct deferred_values {
    size_t size;
    struct read_values values;
    uint64_t words[];
};

struct place {
    const struct itt_domain *domain;
    struct itt_string_handle *key;
};

struct read_values task_values_read(const struct valued_function *function, enum call_end end,
                                    const struct hit *hit, uint64_t *words)
{
    const uint64_t *const vectors = ((const struct live_hit *)hit)->vectors;
    struct read_values values = {function, end, vectors ? words : NULL, 0};

    valgrind_look_away(true);
    values.count = vectors ? values_read_hit(function, end, hit, vectors, words) : 0;
    valgrind_look_away(false);
    return values;
}

struct read_values task_values_recall(const struct valued_function *function, enum call_end end,
                                      const struct deferred_values *deferred)
{
    /* The exit that ends a chain has read only its own function's. */
    return deferred && deferred->values.function == function
               ? deferred->values
               : (struct read_values){.function = function, .end = end};
}

struct deferred_values *task_values_defer(const struct hit *hit)
{
    const struct valued_function *const function = valued_function(hit_function(hit));
    const enum call_end end = hit_kind(hit) == SLED_EVENT_ENTRY ? CALL_ENTRY : CALL_EXIT;

    if (!function)
        return NULL;

    const size_t size =
        sizeof(struct deferred_values) + function->ends[end].most_words * sizeof(uint64_t);
    struct deferred_values *const deferred = memory_allocate(size);

    if (deferred) {
        deferred->size = size;
        deferred->values = task_values_read(function, end, hit, deferred->words);
    }
    return deferred;
}

void task_values_free(struct deferred_values *values)
{
    if (values)
        memory_free(values, values->size);
}

/* A null id means the innermost task, as does its scope. Some collectors have only one of the two.
 */
static void send_text(struct place place, const char *text, size_t length)
{
    __typeof__(itt.metadata_str_add) by_id = itt.metadata_str_add;
    __typeof__(itt.metadata_str_add_with_scope) by_scope = itt.metadata_str_add_with_scope;

    if (by_id)
        by_id(place.domain, (struct itt_id){0}, place.key, text, length);
    else if (by_scope)
        by_scope(place.domain, ITT_SCOPE_TASK, place.key, text, length);
}

static void send_string(struct place place, const char *string)
{
    send_text(place, string, strlen(string));
}

/* Collectors expect a NUL, whatever the length. */
static void send_bytes(struct place place, const void *bytes, size_t length, bool is_cut)
{
    char text[SLED_MOST_TEXT_BYTES + sizeof CUT_MARK];

    memcpy(text, bytes, length);
    memcpy(text + length, CUT_MARK, sizeof CUT_MARK);
    length += is_cut ? strlen(CUT_MARK) : 0;
    text[length] = '\0';
    send_text(place, text, length);
}

static enum itt_value_type type_of(const struct sled_value_recipe *recipe)
{
    const unsigned bits = recipe->route.bit_size;

    if (recipe->form == SLED_FORM_FLOAT)
        return bits == 32 ? ITT_VALUE_FLOAT : ITT_VALUE_DOUBLE;
    if (recipe->route.is_signed)
        return bits <= 16 ? ITT_VALUE_S16 : bits <= 32 ? ITT_VALUE_S32 : ITT_VALUE_S64;
    return bits <= 16 ? ITT_VALUE_U16 : bits <= 32 ? ITT_VALUE_U32 : ITT_VALUE_U64;
}

static void send_number(struct place place, const struct sled_value_plan *plan,
                        const struct sled_value_recipe *recipe, uint64_t word)
{
    const struct sled_enumerator *const enumerators =
        sled_plan_enumerators(plan) + recipe->first_enumerator;
    __typeof__(itt.metadata_add) by_id = itt.metadata_add;
    __typeof__(itt.metadata_add_with_scope) by_scope = itt.metadata_add_with_scope;
    /* Little-endian, so it begins with any narrower type. */
    const uint64_t value = sled_route_value(&recipe->route, word);

    for (uint32_t i = 0; recipe->form == SLED_FORM_ENUM && i < recipe->enumerator_count; i++) {
        if (enumerators[i].value == value) {
            send_string(place, sled_plan_string(plan, enumerators[i].name));
            return;
        }
    }
    if (by_id)
        by_id(place.domain, (struct itt_id){0}, place.key, type_of(recipe), 1, &value);
    else if (by_scope)
        by_scope(place.domain, ITT_SCOPE_TASK, place.key, type_of(recipe), 1, &value);
}

static struct itt_string_handle *key_of(const struct sled_value_plan *plan,
                                        const struct sled_value_recipe *recipe)
{
    const char *const text = sled_plan_string(plan, recipe->name);
    struct name *const name = name_intern(text, strlen(text));

    return name ? itt_string_handle(name) : NULL;
}

void task_values_send(const struct itt_domain *domain, const struct read_values *values)
{
    const struct valued_function *const function = values->function;
    const size_t count = function->ends[values->end].count;
    uint64_t states = values->count > count ? values->words[count] : 0;
    size_t at = 0, text_at = count + 1;

    valgrind_look_away(true);
    for (uint32_t i = 0; i < function->recipe_count; i++) {
        const struct sled_value_recipe *const recipe = &function->recipes[i];

        if (recipe_end(recipe) != values->end)
            continue;

        const struct place place = {domain, key_of(function->plan, recipe)};

        if (!place.key)
            break;
        if (!sled_recipe_has_route(recipe) || !values->words) {
            send_string(place, recipe->form == SLED_FORM_REMOVED       ? "<removed by the compiler>"
                               : recipe->form == SLED_FORM_UNSUPPORTED ? "<unsupported>"
                                                                       : "<not seen>");
            continue;
        }

        const uint64_t word = values->words[at++], state = states % (1 << SLED_VALUE_STATE_BITS);

        if (state >= SLED_VALUE_UNREADABLE)
            send_string(place, state == SLED_VALUE_NULL ? "<null>" : "<unreadable>");
        else if (recipe->form == SLED_FORM_TEXT)
            send_bytes(place, values->words + text_at, word, state == SLED_VALUE_CUT);
        else
            send_number(place, function->plan, recipe, word);
        text_at += recipe->form == SLED_FORM_TEXT ? round_up(word, sizeof word) / sizeof word : 0;
        states >>= SLED_VALUE_STATE_BITS;
    }
    valgrind_look_away(false);
}
