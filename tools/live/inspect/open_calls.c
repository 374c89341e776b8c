/* The events in the thread's buffer give the depth of its shadow stack, and the exact start of each
   call that began among them. An older call has only the date of its frame. A frame is taken for a
   call on the machine's stack if both return to the same place with the same stack pointer. */
#include "live/inspect/open_calls.h"

#include <string.h>

#include "common/abi/trace.h"
#include "live/cpu_calls.h"
#include "live/inspect/recording.h"

enum {
    MOST_EVENTS = UINT16_MAX + 1,
    LARGEST_FRAME = 256,
};

struct replay {
    uint64_t depth;
    uint64_t first_time; /* all the calls below `begun` were open by then; or 0 */
    size_t count;        /* the innermost calls, whose entries were seen */
    struct open_call begun[MOST_EVENTS];
};

struct window {
    struct sled_chunk chunk;
    struct sled_events_head head;
    uint64_t events[MOST_EVENTS];
};

static void take_event(struct replay *replay, uint64_t event, uint64_t time, bool moves_depth)
{
    const unsigned kind = sled_event_kind(event);
    const uint32_t value = sled_event_value(event);
    const bool is_entry = kind == SLED_EVENT_ENTRY;
    const uint32_t ended = sled_kind_ends_call(kind)                               ? 1
                           : kind == SLED_EVENT_UNWIND || kind == SLED_EVENT_CLOSE ? value
                                                                                   : 0;

    if (kind == SLED_EVENT_SWITCH ||
        (kind == SLED_EVENT_EXTENDED && value >> 16 == SLED_EXTENDED_OPEN))
        replay->first_time = replay->count = 0;
    if (!replay->first_time && (is_entry || ended))
        replay->first_time = time;
    if (is_entry)
        replay->begun[replay->count++] = (struct open_call){value, true, time};
    replay->count -= ended < replay->count ? ended : replay->count;
    if (moves_depth)
        replay->depth += (uint64_t)is_entry - ended;
}

/* False if the thread's state cannot be read, or makes no sense. */
static bool replay_window(const struct scene *scene, uint64_t record, struct replay *replay)
{
    static struct window window;
    const struct memory_map *memory = &scene->memory;
    const struct sled_view_log *log = &scene->recording.view.log;
    const uint64_t capacity = recording_number(memory, record + log->capacity, sizeof(uint32_t));
    const uint64_t known = recording_number(memory, record + log->index, sizeof(uint16_t));

    replay->depth = recording_number(memory, record + log->depth, sizeof(uint32_t));
    replay->first_time = replay->count = 0;
    if (!capacity)
        return true;
    if (capacity > MOST_EVENTS ||
        !memory_map_read(memory, recording_number(memory, record + log->window, sizeof(uint64_t)),
                         &window, offsetof(struct window, events) + capacity * sizeof(uint64_t)) ||
        !window.head.sequence)
        return false;

    uint64_t epoch = window.head.epoch;

    for (size_t at = 0; at < capacity && sled_event_kind(window.events[at]) != SLED_EVENT_NONE;
         at += 1 + sled_event_payload_words(window.events[at])) {
        const uint64_t event = window.events[at];

        if (sled_event_kind(event) == SLED_EVENT_EPOCH)
            epoch = (uint32_t)event;
        else
            take_event(replay, event, epoch << 32 | (uint32_t)event, at >= known);
    }
    return replay->depth <= UINT32_MAX && replay->count <= replay->depth;
}

/* A field of a frame that has been copied; 0 if the view puts it outside. */
static uint64_t field(const struct sled_view_frame *layout, const unsigned char *frame,
                      uint32_t offset, size_t size)
{
    uint64_t value = 0;

    if (offset + size <= layout->size)
        memcpy(&value, frame + offset, size);
    return value;
}

/* `inner` is how many of the shadow stack's frames lie above it. */
static struct open_call call_of(const struct sled_view *view, const unsigned char *frame,
                                const struct replay *replay, size_t inner)
{
    const struct sled_view_frame *layout = &view->frame;
    const uint64_t tag = field(layout, frame, layout->tag, sizeof(uint32_t));
    struct open_call call = {tag & SLED_EVENT_VALUE_MASK, false, replay->first_time};

    if (inner < replay->count) {
        const struct open_call begun = replay->begun[replay->count - 1 - inner];

        return begun.function == call.function ? begun : (struct open_call){0};
    }
    if (tag & layout->undated_bit && !(tag & layout->earlier_bit))
        return call;

    uint64_t date = field(layout, frame, layout->stamp, sizeof date);

    /* It may have begun while the session was still patching. */
    if (tag & layout->earlier_bit && date < view->since)
        date = view->since;
    if (!call.start || date < call.start)
        call.start = date;
    return call;
}

/* The machine's frame that returns to `pc` with `sp`, from `first` on; or the number of frames. */
static size_t frame_returning_to(const struct machine_stack *stack, size_t first, uint64_t pc,
                                 uint64_t sp)
{
    for (size_t i = first; i + 1 < stack->frames.count; i++)
        if (stack->frames.items[i + 1].sp == sp && stack->frames.items[i + 1].pc == pc)
            return i;
    return stack->frames.count;
}

static bool match_frames(const struct scene *scene, struct seen_thread *thread,
                         const struct replay *replay)
{
    static unsigned char copies[SCENE_MOST_FRAMES * LARGEST_FRAME];
    const struct memory_map *memory = &scene->memory;
    const struct sled_view *view = &scene->recording.view;
    const struct sled_view_frame *layout = &view->frame;
    const size_t count = replay->depth < SCENE_MOST_FRAMES ? replay->depth : SCENE_MOST_FRAMES;
    const uint64_t stack =
        recording_number(memory, thread->record + view->thread.stack, sizeof stack);
    const uint64_t frames = recording_number(memory, stack + view->thread.frames, sizeof frames);
    size_t first = 0;

    if (layout->size > LARGEST_FRAME ||
        !memory_map_read(memory, frames + (replay->depth + 1 - count) * layout->size, copies,
                         count * layout->size))
        return false;
    for (size_t inner = 0; inner < count; inner++) {
        const unsigned char *frame = copies + (count - 1 - inner) * layout->size;
        const size_t found = frame_returning_to(
            &thread->stack, first, field(layout, frame, layout->return_address, sizeof(uint64_t)),
            field(layout, frame, layout->sp, sizeof(uint64_t)) + cpu_call_push);

        if (found == thread->stack.frames.count ||
            field(layout, frame, layout->frame_size, sizeof(uint32_t)) >= layout->least_jumped)
            continue;
        thread->calls[found] = call_of(view, frame, replay, inner);
        first = found + 1;
    }
    return true;
}

static enum calls_state read_calls(const struct scene *scene, struct seen_thread *thread)
{
    static struct replay replay;
    const struct sled_view *view = &scene->recording.view;

    if (!thread->record || !thread->stack.frames.count)
        return CALLS_UNREAD;
    if (thread->record - thread->stack.frames.items[0].sp <= view->thread.jobs_below)
        return CALLS_IN_FLUX;
    if (recording_number(&scene->memory, thread->record + view->log.muted, sizeof(uint8_t)))
        return CALLS_MUTED;
    return replay_window(scene, thread->record, &replay) && match_frames(scene, thread, &replay)
               ? CALLS_READ
               : CALLS_IN_FLUX;
}

void open_calls_read(const struct scene *scene, struct seen_thread *thread)
{
    const struct moment now = moment_now();

    memset(thread->calls, 0, thread->stack.frames.count * sizeof *thread->calls);
    thread->glimpse.time = scene->recording.view.clock == SLED_CLOCK_COUNTER ? now.counter : now.ns;
    thread->glimpse.calls = read_calls(scene, thread);
}
