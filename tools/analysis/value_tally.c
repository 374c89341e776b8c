/* A call's row is known only as it ends, since the value may be its result. If the rows run out,
   the rest of that replay picks the heaviest values, and a second one counts those exactly. */
#include "analysis/value_tally.h"

#include "analysis/heavy_keys.h"
#include "replay/call_marks.h"

#include <stdlib.h>
#include <string.h>

/* A call of a chosen function. */
struct open_call {
    uint64_t serial;
    const struct trace_thread *thread;
    uint64_t total, self; /* these four are of its earlier pieces */
    struct off_time off, self_off;
};

/* Past `depth` lie the calls that have been moved, and are about to go on. */
struct open_calls {
    ARRAY(struct open_call) all;
    size_t depth;
};

/* Time that a row has counted, and that an open call of the same row must not count again. */
struct counted {
    uint64_t serial; /* of the first of its calls */
    uint64_t total;
    struct off_time off;
    uint32_t earlier; /* of the same track and row: an index, plus 1 */
};

struct counter {
    struct call_sink sink;
    struct tally *tally;
    const struct value_choice *choice;
    const bool *chosen;
    bool by_thread;

    struct keymap rows; /* from a digest to an index, plus 1 */
    size_t values;      /* how many rows have a known value */
    struct heavy_keys *heavy;
    bool has_overflowed, is_second;

    uint64_t serial;
    ARRAY(struct open_calls) tracks; /* by their tags, less 1 */
    ARRAY(uint32_t) spare_tags;
    ARRAY(struct counted) counted;
    uint32_t spare_counted;       /* the first of a chain */
    struct keymap latest_counted; /* by track and row */
};

/* What tells rows apart. */
struct row_key {
    const struct trace_thread *thread;
    uint32_t function;
    bool is_rest;
    const struct call_value *value; /* or NULL */
};

static struct row_key key_of(const struct tally_row *row)
{
    return (struct row_key){row->thread, row->function, row->is_rest,
                            row->value ? row->value->items : NULL};
}

static uint64_t digest_of(struct row_key key)
{
    const struct call_value *value = key.value;
    const uint64_t parts[] = {(uintptr_t)key.thread,
                              keymap_pair(key.function, value ? value->state + 2 : key.is_rest),
                              value ? value->word : 0};
    const uint64_t digest = keymap_digest(0, parts, sizeof parts);

    return value && value->text ? keymap_digest(digest, value->text, value->word) : digest;
}

static bool is_same_key(struct row_key a, struct row_key b)
{
    return a.thread == b.thread && a.function == b.function && a.is_rest == b.is_rest &&
           (a.value && b.value ? value_compare(a.value, b.value) == 0 : a.value == b.value);
}

static bool needs_room(struct row_key key)
{
    return key.value && value_is_known(key.value);
}

static void add_row(struct counter *counter, const struct trace *trace, struct row_key key)
{
    struct value_list list;

    list.count = key.value != NULL;
    if (key.value)
        list.items[0] = *key.value;
    *ARRAY_PUSH(&counter->tally->rows) = (struct tally_row){.function = key.function,
                                                            .pid = trace->header.pid,
                                                            .thread = key.thread,
                                                            .value = value_list_keep(&list),
                                                            .is_rest = key.is_rest};
    counter->values += needs_room(key);
}

/* Returns an index, plus 1; or 0 if the value can have no row. */
static uint32_t find_row(struct counter *counter, const struct trace *trace, struct row_key key)
{
    const uint64_t digest = digest_of(key);
    uint64_t place = digest;
    uint32_t found;

    for (; (found = keymap_get(&counter->rows, place)); place++)
        if (is_same_key(key_of(&counter->tally->rows.items[found - 1]), key))
            return found;
    if (needs_room(key) && (counter->values == VALUE_TALLY_MOST_VALUES ||
                            (counter->is_second && !keymap_get(&counter->heavy->by_key, digest))))
        return 0;
    add_row(counter, trace, key);
    keymap_put(&counter->rows, place, found = (uint32_t)counter->tally->rows.count);
    return found;
}

static void overflow(struct counter *counter)
{
    counter->has_overflowed = true;
    for (size_t i = 0; i < counter->tally->rows.count; i++) {
        struct tally_row *row = &counter->tally->rows.items[i];

        tally_close_row(row);
        if (needs_room(key_of(row)))
            heavy_keys_add(counter->heavy, digest_of(key_of(row)),
                           (const uint64_t[]){row->total, row->calls, row->durations.most});
    }
}

/* Takes out, as one, what `place` has counted of the calls that began after `serial`. */
static struct counted take_counted(struct counter *counter, uint64_t place, uint64_t serial)
{
    struct counted sum = {.earlier = keymap_get(&counter->latest_counted, place)};

    while (sum.earlier && counter->counted.items[sum.earlier - 1].serial > serial) {
        const uint32_t index = sum.earlier;
        struct counted *part = &counter->counted.items[index - 1];

        sum.serial = part->serial;
        sum.total += part->total;
        off_time_add(&sum.off, part->off);
        sum.earlier = part->earlier;
        part->earlier = counter->spare_counted;
        counter->spare_counted = index;
        if (sum.earlier)
            keymap_put(&counter->latest_counted, place, sum.earlier);
        else
            keymap_remove(&counter->latest_counted, place);
    }
    return sum;
}

static void push_counted(struct counter *counter, uint64_t place, struct counted counted)
{
    uint32_t index = counter->spare_counted;

    counted.earlier = keymap_get(&counter->latest_counted, place);
    if (index) {
        counter->spare_counted = counter->counted.items[index - 1].earlier;
        counter->counted.items[index - 1] = counted;
    } else {
        *ARRAY_PUSH(&counter->counted) = counted;
        index = (uint32_t)counter->counted.count;
    }
    keymap_put(&counter->latest_counted, place, index);
}

/* Merges the latest entry with those that lie inside the same open calls, so that memory follows
   the depth of the calls and not their number. */
static void merge_counted(struct counter *counter, uint64_t place, const struct open_calls *calls)
{
    const uint32_t latest = keymap_get(&counter->latest_counted, place);
    size_t outer = 0;

    if (!latest)
        return;
    for (size_t high = calls->depth; outer < high;) {
        const size_t middle = outer + (high - outer) / 2;

        if (calls->all.items[middle].serial < counter->counted.items[latest - 1].serial)
            outer = middle + 1;
        else
            high = middle;
    }

    const struct counted sum =
        take_counted(counter, place, outer ? calls->all.items[outer - 1].serial : 0);

    if (outer)
        push_counted(counter, place, sum);
}

static void count_call(struct counter *counter, const struct track *track,
                       const struct open_call *open, const struct call *call)
{
    struct value_list list;

    call_values_list(&list, track->trace, call, VALUE_ANY_USE);

    struct row_key key = {counter->by_thread ? open->thread : NULL, call->function, false,
                          value_choice_find(counter->choice, &list)};
    uint32_t number = counter->has_overflowed ? 0 : find_row(counter, track->trace, key);

    if (!number && !counter->is_second) {
        if (!counter->has_overflowed)
            overflow(counter);
        if (needs_room(key))
            heavy_keys_add(counter->heavy, digest_of(key),
                           (const uint64_t[]){call->total, 1, call->total});
        return;
    }
    if (!number)
        number = find_row(counter, track->trace,
                          (struct row_key){key.thread, key.function, .is_rest = true});

    struct tally_row *row = &counter->tally->rows.items[number - 1];
    const uint64_t place = keymap_pair(track->tag, number);
    const struct counted inner = take_counted(counter, place, open->serial);

    tally_add_call(row, call, false);
    row->total -= inner.total;
    row->off = off_time_less(row->off, inner.off);
    if (!call->recursive)
        return;
    merge_counted(counter, place, &counter->tracks.items[track->tag - 1]);
    push_counted(counter, place, (struct counted){open->serial, call->total, call_off(call), 0});
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct counter *counter = (struct counter *)sink;

    (void)caller;
    if (!counter->chosen[call->function])
        return;
    if (!track->tag && counter->spare_tags.count)
        track->tag = counter->spare_tags.items[--counter->spare_tags.count];
    if (!track->tag) {
        *ARRAY_PUSH(&counter->tracks) = (struct open_calls){0};
        track->tag = (uint32_t)counter->tracks.count;
    }

    struct open_calls *open = &counter->tracks.items[track->tag - 1];

    if (!(call->origin & CALL_CONTINUED) || open->depth == open->all.count) {
        open->all.count = open->depth;
        *ARRAY_PUSH(&open->all) = (struct open_call){++counter->serial, .thread = track->thread};
    }
    open->depth++;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *piece)
{
    struct counter *counter = (struct counter *)sink;

    if (!counter->chosen[piece->function])
        return;

    struct open_calls *calls = &counter->tracks.items[track->tag - 1];
    struct open_call *open = &calls->all.items[--calls->depth];
    struct call whole = *piece;

    whole.total = open->total += piece->total;
    whole.self = open->self += piece->self;
    whole.earlier = 0;
    off_time_add(&open->off, call_off(piece));
    off_time_add(&open->self_off, call_self_off(piece));
    if (piece->ending == CALL_MOVED)
        return;
    if (off_time_sum(open->off))
        *call_own_waits(&whole) = (struct call_waits){open->off, open->self_off, NULL};
    count_call(counter, track, open, &whole);
    calls->all.count = calls->depth;
    if (!calls->depth) {
        *ARRAY_PUSH(&counter->spare_tags) = track->tag;
        track->tag = 0;
    }
}

static void free_counter(struct counter *counter)
{
    for (size_t i = 0; i < counter->tracks.count; i++)
        free(counter->tracks.items[i].all.items);
    free(counter->tracks.items);
    free(counter->spare_tags.items);
    free(counter->counted.items);
    keymap_free(&counter->latest_counted);
    keymap_free(&counter->rows);
}

void value_tally_build(struct tally *tally, struct traces *traces,
                       const struct value_choice *choice, bool by_thread)
{
    const size_t count = traces->functions.all.count;
    bool *chosen = memset(xalloc_zeroed(count, sizeof *chosen), true, count);
    struct heavy_keys heavy = {.most = VALUE_TALLY_MOST_VALUES / KEY_MEASURES};
    struct counter first = {
        {.enter = enter, .leave = leave}, tally, choice, chosen, by_thread, .heavy = &heavy};
    struct counter second = first;

    *tally = (struct tally){0};
    traces_refuse_profiles(traces, "values");
    value_choice_narrow(choice, traces, chosen);
    traces_replay(traces, &first.sink);
    if (first.has_overflowed) {
        tally_free(tally);
        *tally = (struct tally){0};
        heavy_keys_prune(&heavy);
        second.is_second = true;
        traces_replay_again(traces, &second.sink);
    }
    for (size_t i = 0; i < tally->rows.count; i++)
        tally->rows.items[i].marks |=
            function_marks(&traces->functions, tally->rows.items[i].function);
    tally_keep_what_ran(tally);
    free_counter(&first);
    free_counter(&second);
    heavy_keys_free(&heavy);
    free(chosen);
}
