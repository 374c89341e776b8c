/* Tallies a sample of the calls. */
#include "session/advice.h"

#include "common/text/text.h"
#include "os/clock.h"
#include "os/message.h"
#include "program/function_name.h"
#include "program/function_table.h"

enum {
    ADVICE_PERCENT = 40,
    ADVICE_LEAST_NS = 200000000,
    ADVICE_NAMES = 3,
};

static uint64_t cost_ns, start_processor_ns;

void advice_start(void)
{
    cost_ns = 0;
    start_processor_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

void advice_review(struct meter *meter, const uint32_t *entries, size_t count)
{
    __atomic_add_fetch(&cost_ns, clock_ticks_to_ns(meter->cost_ticks + meter->probed_ticks),
                       __ATOMIC_RELAXED);
    meter->cost_ticks = meter->probed_ticks = 0;
    for (size_t i = 0; i < count; i++)
        __atomic_add_fetch(&function_tally(entries[i])->calls, 1, __ATOMIC_RELAXED);
}

static uint32_t take_most_frequent(uint64_t *total)
{
    uint32_t most = 0, best = 0;

    *total = 0;
    for (uint32_t id = 1; id <= function_last_id(); id++) {
        *total += function_tally(id)->calls;
        if (function_tally(id)->calls > most)
            most = function_tally(best = id)->calls;
    }
    return best;
}

void advice_print(void)
{
    const uint64_t spent = clock_read(CLOCK_PROCESS_CPUTIME_ID) - start_processor_ns;
    char names[600];
    struct text text = text_in(names, sizeof names);
    uint64_t all = 0, rest = 0, named = 0;

    if (cost_ns < ADVICE_LEAST_NS || cost_ns / ADVICE_PERCENT < spent / 100)
        return;
    for (uint32_t count = 0, id; count < ADVICE_NAMES && (id = take_most_frequent(&rest));
         count++) {
        const struct name *name = function_name(id);

        all = count ? all : rest;
        if (count && function_tally(id)->calls < all / 20)
            break;
        text_format(&text, "%s%.*s", count ? ", " : "",
                    name ? (int)(name->length < 150 ? name->length : 150) : 0,
                    name ? name->text : "");
        named += function_tally(id)->calls;
        function_tally(id)->calls = 0;
    }
    cost_ns = 0;
    if (all)
        message("tracing took much of this run's time, and %lu%% of the calls were to %s; leave "
                "those out with skip=, or set budget=5%%",
                named * 100 / all, names);
}
