/* Prints a line for each coroutine that a replay finds: its name, its number of pieces, what they
   are flagged as, and its parent's name. */
#include "read/coroutine_names.h"
#include "replay/traces.h"

#include <stdio.h>

struct coroutine {
    uint32_t function, parent, pieces;
    unsigned flags[8];
};

static ARRAY(struct coroutine) all;

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    (void)sink, (void)track;
    if (!call->coroutine || call->ending == CALL_MOVED)
        return;
    while (all.count <= call->coroutine)
        *ARRAY_PUSH(&all) = (struct coroutine){0};

    struct coroutine *coroutine = &all.items[call->coroutine];

    coroutine->function = call->function;
    coroutine->parent = call->parent;
    coroutine->pieces += !(call->piece & PIECE_CLEANS_UP);
    for (unsigned bit = 0; bit < 8; bit++)
        coroutine->flags[bit] += call->piece >> bit & 1;
}

int main(int argc, char **argv)
{
    static const char *const flags[] = {"starts", "ends",      "cancelled",
                                        "owned",  "by-parent", "after-gap"};
    struct traces traces;

    traces_open(&traces, argv + 1, (size_t)argc - 1);
    traces_replay(&traces, &(struct call_sink){.leave = leave, .lists_stray_ends = true});
    for (const struct coroutine *one = all.items + 1; one < all.items + all.count; one++) {
        printf("%s: %u", coroutine_name(&traces.functions, one->function), one->pieces);
        for (size_t bit = 0; bit < SLED_COUNT(flags); bit++)
            for (unsigned i = 0; i < one->flags[bit]; i++)
                printf(" %s", flags[bit]);
        if (one->parent)
            printf(" in %s", coroutine_name(&traces.functions, all.items[one->parent].function));
        putchar('\n');
    }
    return 0;
}
