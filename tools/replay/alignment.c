/* The match is a longest common subsequence, since either list has members that the other lacks. */
#include "replay/alignment.h"

#include <stdlib.h>
#include <sys/param.h>

static bool is_same(const struct aligned_call *call, struct named_frame frame,
                    const struct functions *functions)
{
    const uint32_t function = call->call->function;

    if (frame.nature == FRAME_OF_RUNTIME)
        return functions->all.items[function].kind == FUNCTION_UNMAPPED;
    return function != FUNCTION_UNKNOWN && function == frame.function &&
           frame.nature != FRAME_INLINED;
}

/* Where there is a choice, the inner frames are matched, which every sample has. */
static void match(struct aligned_call *calls, size_t count, const named_frames *frames,
                  const struct functions *functions)
{
    const size_t width = frames->count + 1;
    uint16_t *best = xalloc_zeroed((count + 1) * width, sizeof *best);

    for (size_t i = 1; i <= count; i++)
        for (size_t j = 1; j < width; j++)
            best[i * width + j] = is_same(&calls[i - 1], frames->items[j - 1], functions)
                                      ? (uint16_t)(best[(i - 1) * width + j - 1] + 1)
                                      : MAX(best[(i - 1) * width + j], best[i * width + j - 1]);
    for (size_t i = count, j = frames->count; i && j;) {
        if (is_same(&calls[i - 1], frames->items[j - 1], functions))
            calls[--i].frame = j--;
        else if (best[(i - 1) * width + j] > best[i * width + j - 1])
            i--;
        else
            j--;
    }
    free(best);
}

/* Where the frames end that a call with no frame of its own was called through. `limit` is the
   frame of the next call that has one. */
static size_t end_of_callers(const struct aligned_call *call, const struct aligned_call *last,
                             const named_frames *frames, size_t from, size_t limit,
                             const struct functions *functions)
{
    if (!function_is_code(&functions->all.items[call->call->function]))
        return from;
    while (call < last && !call->frame && call->call->ending == CALL_TAIL)
        call++;
    /* Its jumps led straight to that call. */
    if (call->frame)
        return limit;
    while (from < limit && frames->items[from].nature == FRAME_INLINED)
        from++;
    return from;
}

/* A library's call is one frame: the wrapper and the function that it wraps. */
static size_t after(const struct aligned_call *call, const named_frames *frames)
{
    return call->frame + (frames->items[call->frame - 1].nature == FRAME_OF_RUNTIME &&
                          call->frame < frames->count &&
                          frames->items[call->frame].nature == FRAME_OF_LIBRARY);
}

struct frame_run align(struct aligned_call *calls, size_t count, const named_frames *frames,
                       bool is_whole, const struct functions *functions)
{
    bool is_anchored = false;
    size_t from = 0;

    match(calls, count, frames, functions);
    for (size_t i = 0; i < count; i++) {
        size_t next = i;

        while (next < count && !calls[next].frame)
            next++;

        const size_t limit = next < count ? MAX(calls[next].frame - 1, from) : frames->count;
        const size_t end = calls[i].frame ? limit
                                          : end_of_callers(&calls[i], &calls[count - 1], frames,
                                                           from, limit, functions);

        /* What lies outside all traced calls is the thread's start-up. */
        calls[i].has_bridge = is_anchored || is_whole;
        calls[i].bridge = (struct frame_run){is_anchored ? from : end, end};
        from = calls[i].frame ? after(&calls[i], frames) : end;
        is_anchored |= calls[i].frame != 0;
    }
    return (struct frame_run){from, frames->count};
}
