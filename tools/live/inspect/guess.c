/* Takes the lowest place that holds a return from a call that may have been of the function. An
   earlier call could have left such a one behind, which is why the result is marked. */
#include "live/inspect/guess.h"

#include <stdlib.h>
#include <string.h>

#include "live/cpu_calls.h"
#include "live/inspect/open_calls.h"
#include "live/inspect/recording.h"
#include "live/inspect/stillness.h"

enum {
    LARGEST_FRAME = 128 << 10,
    MOST_CANDIDATES = 16,
};

static bool may_return_from(const struct scene *scene, struct names *names, const char *function,
                            uint64_t address)
{
    const struct mapping *mapping = memory_map_find(&scene->memory, address);
    unsigned char code[CPU_LONGEST_CALL];
    uint64_t target = 0;

    if (!mapping || !mapping->executable ||
        !memory_map_read(&scene->memory, address - sizeof code, code, sizeof code) ||
        !cpu_ends_in_call(code, address, &target))
        return false;

    /* One through the PLT has no name. */
    const char *called = target ? names_function(names, target) : NULL;

    return !called || (function && strcmp(called, function) == 0);
}

static bool find_stack(const struct scene *scene, struct names *names,
                       const struct seen_thread *thread, struct machine_stack *stack)
{
    const struct stack_frame *last = &thread->stack.frames.items[thread->stack.frames.count - 1];
    const struct mapped_code *code = names_mapped(names, frame_address(last));
    const char *function = names_function(names, frame_address(last));
    /* The map says how large the function's own part of the stack is, at least. */
    const uint64_t lowest = last->sp + (code ? code->frame_size : 0);
    int candidates = 0;

    for (uint64_t at = lowest; at - lowest < LARGEST_FRAME && candidates < MOST_CANDIDATES;
         at += sizeof at) {
        if (!may_return_from(scene, names, function,
                             recording_number(&scene->memory, at, sizeof at)))
            continue;

        const struct cpu_registers registers =
            cpu_registers_of_frame(thread->glimpse.sight.pc, thread->glimpse.sight.sp, at);

        candidates++;
        unwind_stopped(&scene->loaded, &registers, SCENE_MOST_FRAMES, stack);
        if (stack->is_whole)
            return true;
    }
    return false;
}

void guess_frames(const struct scene *scene, struct names *names, struct seen_thread *thread)
{
    const struct stillness still = stillness_begin(thread->id);
    struct seen_thread guess = *thread;

    if (!thread->stack.frames.count || !sights_agree(&still.sight, &thread->glimpse.sight))
        return;
    guess.stack = (struct machine_stack){0};

    const bool is_found = find_stack(scene, names, thread, &guess.stack);

    guess.calls = xalloc_zeroed(guess.stack.frames.count, sizeof *guess.calls);
    open_calls_read(scene, &guess);
    if (is_found && stillness_holds(thread->id, &still)) {
        const struct seen_thread partial = *thread;

        *thread = guess;
        thread->glimpse.gap = GAP_GUESSED;
        guess = partial;
    }
    free(guess.stack.frames.items);
    free(guess.calls);
}
