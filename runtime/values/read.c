/* Registers and the stack's parameters are read in place, and all else through values/peer.h. */
#include "values/read.h"

#include "os/extremes.h"
#include "registers.h"

#include <string.h>

struct reading {
    struct value_source *source;
    uintptr_t bias;
};

/* Where a route has come to. */
struct found {
    uint64_t word;
    bool is_null; /* or a field's offset from null */
};

/* Apart, so that only a call that needs it takes the stack. */
static __attribute__((noinline)) uint64_t read_vector(unsigned number)
{
    uint64_t vectors[TARGET_VECTORS];

    context_copy_vectors(vectors);
    return vectors[number];
}

static bool read_register(const struct value_source *source, unsigned number, uint64_t *word)
{
    const unsigned vector = number - TARGET_DWARF_FIRST_VECTOR;
    uintptr_t value = 0;

    if (vector < TARGET_VECTORS) {
        *word = source->vectors ? source->vectors[vector] : read_vector(vector);
        return true;
    }

    const struct hit *const hit = &source->hit;
    const bool is_known = hit_register(hit, number, &value) ||
                          (hit_kind(hit) == SLED_EVENT_ENTRY && hit_spared(hit, number, &value));

    *word = value;
    return is_known;
}

static enum sled_value_state follow(const struct reading *reading,
                                    const struct sled_value_route *route, struct found *found)
{
    uint64_t base = route->source == SLED_FROM_STACK    ? reading->source->hit.sp
                    : route->source == SLED_FROM_MODULE ? reading->bias
                                                        : 0;

    if (route->source == SLED_FROM_REGISTER &&
        !read_register(reading->source, route->register_number, &base))
        return SLED_VALUE_UNREADABLE;
    found->word = base + (uint64_t)route->offsets[0];
    found->is_null = route->source == SLED_FROM_REGISTER ? !base : !found->word;
    for (unsigned load = 1; load <= route->loads; load++) {
        const size_t size = load == route->loads ? route->load_size : sizeof(uintptr_t);

        base = 0;
        if (found->is_null)
            return SLED_VALUE_NULL;
        if (load == 1 && route->source == SLED_FROM_STACK)
            memcpy(&base, (const void *)(uintptr_t)found->word, size);
        else if (!peer_read_number(&reading->source->peer, found->word, size, &base))
            return SLED_VALUE_UNREADABLE;
        *found = (struct found){base + (uint64_t)route->offsets[load], !base};
    }
    return SLED_VALUE_WHOLE;
}

/* SLED_VALUE_CUT if it has kept `most` bytes. */
static enum sled_value_state copy_text(struct peer *peer, uintptr_t address, size_t most,
                                       bool ends_at_nul, uint8_t *bytes, uint64_t *kept)
{
    while (*kept < most) {
        size_t size = 0, length = 0;
        const uint8_t *const part = peer_at(peer, address + *kept, &size);

        if (!part)
            return SLED_VALUE_UNREADABLE;
        size = least(size, most - *kept);
        while (length < size && (part[length] || !ends_at_nul))
            length++;
        memcpy(bytes + *kept, part, length);
        *kept += length;
        if (length < size)
            return SLED_VALUE_WHOLE;
    }
    return SLED_VALUE_CUT;
}

static enum sled_value_state read_text(const struct reading *reading,
                                       const struct sled_value_recipe *recipe, uint8_t *bytes,
                                       uint64_t *kept)
{
    const bool ends_at_nul = recipe->length.source == SLED_FROM_NOWHERE;
    struct found text, count = {0};
    enum sled_value_state state = follow(reading, &recipe->route, &text);
    uint64_t length = recipe->most_bytes ? recipe->most_bytes : UINT64_MAX, next = 0;

    if (state == SLED_VALUE_WHOLE && !ends_at_nul)
        state = follow(reading, &recipe->length, &count);
    if (state != SLED_VALUE_WHOLE)
        return state;
    if (!ends_at_nul) {
        const uint64_t given = sled_route_value(&recipe->length, count.word);

        if (recipe->length.is_signed && (int64_t)given < 0)
            return SLED_VALUE_UNREADABLE;
        length = least(length, given);
    }
    if (length && text.is_null)
        return SLED_VALUE_NULL;

    const uintptr_t address = sled_route_value(&recipe->route, text.word);

    state = copy_text(&reading->source->peer, address, least(length, SLED_MOST_TEXT_BYTES),
                      ends_at_nul, bytes, kept);
    if (state != SLED_VALUE_CUT || *kept == length)
        return state == SLED_VALUE_CUT ? SLED_VALUE_WHOLE : state;
    if (ends_at_nul && !peer_read_number(&reading->source->peer, address + *kept, 1, &next))
        return SLED_VALUE_UNREADABLE;
    return ends_at_nul && !next ? SLED_VALUE_WHOLE : SLED_VALUE_CUT;
}

static uint16_t read_each(const struct valued_function *function, enum call_end end,
                          struct value_source *source, uint64_t *words)
{
    const size_t count = function->ends[end].count;
    const struct reading reading = {source, function->bias};
    size_t used = count + 1, at = 0;
    uint64_t states = 0;
    bool has_text = false;

    for (const struct sled_value_recipe *recipe = function->recipes; at < count; recipe++) {
        struct found found = {0};
        uint64_t state;

        if (!sled_recipe_has_route(recipe) || recipe_end(recipe) != end)
            continue;
        if (recipe->form == SLED_FORM_TEXT) {
            uint8_t *const bytes = (uint8_t *)(words + used);

            state = read_text(&reading, recipe, bytes, &found.word);
            memset(bytes + found.word, 0, -found.word % sizeof *words);
            used += round_up(found.word, sizeof *words) / sizeof *words;
            has_text = true;
        } else if ((state = follow(&reading, &recipe->route, &found)) != SLED_VALUE_WHOLE) {
            found.word = 0;
        }
        states |= state << at * SLED_VALUE_STATE_BITS;
        words[at++] = found.word;
    }
    words[count] = states;
    return (uint16_t)(has_text || states ? used : count);
}

uint16_t values_read(const struct valued_function *function, enum call_end end,
                     struct value_source *source, uint64_t *words)
{
    uint16_t used = 0;

    if (!function->ends[end].count)
        return 0;
    /* The hit may be what hit_after_return has made of the exit. */
    if (end == CALL_EXIT)
        source->hit.tag =
            (uint32_t)SLED_EVENT_EXIT << SLED_EVENT_VALUE_BITS | hit_function(&source->hit);
    /* Each turn takes every route one pointer further, for one system call. */
    source->peer.is_gathering = function->ends[end].count > 1;
    do
        used = read_each(function, end, source, words);
    while (peer_fetch(&source->peer));
    if (source->peer.way == PEER_NO_WAY)
        peer_warn();
    return used;
}

uint16_t values_read_hit(const struct valued_function *function, enum call_end end,
                         const struct hit *hit, const uint64_t *vectors, uint64_t *words)
{
    struct peer_room room;

    return values_read(function, end, &(struct value_source){*hit, vectors, {.room = &room}},
                       words);
}

const struct valued_function *values_with_results(const struct frame *frame, const struct hit *hit)
{
    const struct valued_function *const function = valued_function(frame_function(frame));

    /* A wrapper's hit has no registers. */
    return function && function->ends[CALL_EXIT].count && frame->sp == hit->sp &&
                   frame_ending(frame) != SLED_EVENT_LAPSE &&
                   (hit_kind(hit) == SLED_EVENT_EXIT || hit_kind(hit) == SLED_EVENT_CLOSE) &&
                   function_kind(hit_function(hit)) == FUNCTION_MAPPED
               ? function
               : NULL;
}
