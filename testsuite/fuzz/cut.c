/* Sets a filter directly, since the command line's way exits when a glob matches nothing. */
#include "cut.h"

#include "fuzz.h"

#include <stdlib.h>

struct checker {
    struct call_sink sink;
    const struct filter *filter;
    size_t open;
};

static uint64_t draw(uint64_t *state, uint64_t choices)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % choices;
}

static void cut_by_calls(struct filter *filter, uint64_t *state)
{
    if (!draw(state, 3))
        filter->threads = draw(state, 2) ? "100,7" : "work*,8";
    if (!draw(state, 3))
        filter->from = draw(state, 20) * 5;
    if (!draw(state, 3))
        filter->to = filter->from + 5 + draw(state, 20) * 5;
    if (!draw(state, 3))
        filter->min_time = 1 + draw(state, 40);
}

/* NULL if the option is not to be given. */
static bool *choose(const char **option, size_t functions, uint64_t *state)
{
    if (draw(state, 3))
        return NULL;

    bool *chosen = xalloc_zeroed(functions, sizeof *chosen);

    *option = "some";
    for (size_t i = FUNCTION_OTHER_PATHS + 1; i < functions; i++)
        chosen[i] = !draw(state, 3);
    return chosen;
}

void cut_by_input(struct traces *traces, const uint8_t *data, size_t size)
{
    struct filter *filter = &traces->filter;
    const size_t functions = traces->functions.all.count;
    uint64_t state = 0;

    for (size_t i = 0; i < size; i++)
        state = state * 31 + data[i];
    if (draw(&state, 2))
        return;
    if (!trace_is_profile(traces->all))
        cut_by_calls(filter, &state);
    if (!draw(&state, 3))
        filter->depth = 1 + (uint32_t)draw(&state, 3);
    filter->function_count = functions;
    filter->is_root = choose(&filter->under, functions, &state);
    filter->is_hidden = choose(&filter->hide, functions, &state);
    filter->is_through = choose(&filter->through, functions, &state);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct checker *checker = (struct checker *)sink;

    fuzz_require(call->depth == track->tag++, "a call's depth is the number of open calls");
    fuzz_require(call->depth < checker->filter->depth, "a call is within the depth");
    fuzz_require(!caller || caller->start <= call->start, "a call starts after its caller");
    checker->open++;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct checker *checker = (struct checker *)sink;

    fuzz_require(call->depth == --track->tag, "the innermost call is left first");
    fuzz_require(call->start <= call->end && call->total <= call->end - call->start &&
                     call->self <= call->total,
                 "a call's times add up");
    fuzz_require(off_time_sum(call_off(call)) <= call->total &&
                     off_time_sum(call_self_off(call)) <= call->self,
                 "a call is off the processor for no more than its time");
    fuzz_require(call->start >= checker->filter->from && call->end <= checker->filter->to,
                 "a call is within the range");
    checker->open--;
}

void cut_check_calls(struct traces *traces)
{
    struct checker checker = {{.enter = enter, .leave = leave}, &traces->filter, 0};

    traces_replay(traces, &checker.sink);
    fuzz_require(checker.open == 0, "every call is left");
}
