/* The open calls and tasks of one track while it is replayed: works out their times and hands them
 * on. */
#ifndef SLED_TOOLS_CALL_STACK_H
#define SLED_TOOLS_CALL_STACK_H

#include "replay/calls.h"
#include "replay/filter.h"

/* For `hidden`, when nothing says how many calls are open. */
#define CALL_STACK_ANY_DEPTH UINT64_MAX

/* The id of the frame that stands for unknown calls. No event can hold it. */
#define CALL_STACK_UNKNOWN_ID UINT32_MAX

/* The id of a task's frame. No event can hold it either. */
#define CALL_STACK_TASK_ID (UINT32_MAX - 1)

struct call_frame {
    struct call call;
    uint32_t id;      /* as in the trace's events */
    uint64_t began;   /* its start, on a clock that stops while the stack is parked or stalled */
    uint64_t callees; /* the sum of their totals */
    uint64_t callee_lapsed_at; /* only with has_doubt: on the clock of `began` */
};

struct open_task {
    uint32_t frame;
    uint32_t domain;
    uint32_t outer; /* the index of its domain's next task outwards, plus 1 */
};

/* A call or task that is off its stack while something below it ends. */
struct lifted {
    uint32_t id, function, domain;
    uint8_t origin;
    struct call_values values;
    uint64_t duration;
    uint32_t coroutine, parent;
    uint8_t piece;
};

/* What the stacks of a replay share. */
struct call_stack_context {
    struct call_sink *sink;
    const struct filter *filter; /* for the paths of profiles; the sink cuts down the rest */
    uint64_t wanted_from;        /* the sink has no use for calls that end before this */
    /* Which tracks have a function open. Mostly there is one, so only the others are hashed. */
    struct openers {
        uint32_t first_track;
        uint32_t others;
    } * openers;
    struct keymap other_openers;
    const struct functions *functions;
    uint32_t track_count, coroutine_count;
    bool has_cut;                  /* some task has ended as CALL_CUT */
    struct keymap innermost_tasks; /* from a track and a domain to an index in its tasks, plus 1 */
    ARRAY(struct lifted) lifted;
};

struct call_stack {
    struct track track;
    struct call_stack_context *context;
    struct call_frame *frames;
    struct call_frame *top; /* the innermost, or NULL */
    size_t count, capacity;
    ARRAY(struct open_task) tasks;        /* the frames that are tasks, outermost first */
    ARRAY(struct value_record *) records; /* for the frame of each index, or NULL */
    /* How many calls the one unknown frame stands for, or 0. A false depth then costs nothing. */
    uint64_t hidden;
    uint64_t parked;    /* for how long in all, stalls included */
    uint64_t parked_at; /* since when; if it is not parked, the earliest that it could be */
    bool is_parked;

    /* On the clock of `began`: the latest entry, exit or jump, and the latest late end. */
    uint64_t changed_at, lapsed_at;
    uint64_t disputed; /* as in struct call, for the calls that end at `lapsed_at` */
    uint64_t jumps;
    uint64_t
        off_until; /* on the clock of `began`: where the latest stretch off the processor ends */
};

/* Marked cold, so that the loop of a replay keeps its registers for the frequent case. */
__attribute__((cold)) void call_stack_enlarge(struct call_stack *stack);
__attribute__((cold)) bool call_stack_open_elsewhere(struct call_stack *stack, uint32_t function);
__attribute__((cold)) void call_stack_close_elsewhere(struct call_stack *stack, uint32_t function);
__attribute__((cold)) void call_stack_leave_with_waits(struct call_stack *stack, struct call *call);

__attribute__((always_inline)) static inline void call_stack_push(struct call_stack *stack,
                                                                  uint32_t id, uint32_t function,
                                                                  uint8_t origin, uint64_t now)
{
    if (stack->count == stack->capacity)
        call_stack_enlarge(stack);

    struct call_sink *sink = stack->context->sink;
    struct openers *openers = &stack->context->openers[function];
    struct call_frame *frame = &stack->frames[stack->count];

    stack->top = frame;
    frame->id = id;
    stack->changed_at = frame->began = now - stack->parked;
    frame->callees = frame->call.stalled = 0;
    frame->call.function = function;
    frame->call.depth = (uint32_t)stack->count++;
    frame->call.origin = origin;
    frame->call.coroutine = 0;
    frame->call.start = now;
    frame->call.values.has_argument = frame->call.values.has_record = false;
    frame->call.recursive = frame->call.has_doubt = frame->call.has_jumped = frame->call.has_waits =
        false;
    if (!(openers->first_track | openers->others))
        openers->first_track = stack->track.number;
    else
        frame->call.recursive = openers->first_track == stack->track.number ||
                                call_stack_open_elsewhere(stack, function);
    if (sink->enter)
        sink->enter(sink, &stack->track, &frame->call, stack->count > 1 ? &frame[-1].call : NULL);
}

__attribute__((always_inline)) static inline void
call_stack_pop(struct call_stack *stack, enum call_ending ending, uint64_t now)
{
    struct call_sink *sink = stack->context->sink;
    struct call_frame *frame = stack->top;
    struct call *call = &frame->call;
    struct openers *openers = &stack->context->openers[call->function];
    const uint64_t total = now - stack->parked - frame->began;

    stack->changed_at = now - stack->parked;
    call->ending = ending;
    call->end = now;
    call->total = total;
    call->self = total - frame->callees;
    stack->top = --stack->count ? frame - 1 : NULL;
    if (stack->top) {
        stack->top->callees += total;
        stack->top->call.stalled += call->stalled;
    }
    if (!call->recursive && openers->first_track == stack->track.number)
        openers->first_track = 0;
    else if (!call->recursive)
        call_stack_close_elsewhere(stack, call->function);
    if (call->has_waits)
        call_stack_leave_with_waits(stack, call);
    else if (sink->leave)
        sink->leave(sink, &stack->track, call);
}

/* A push and a pop in one, for a call that has a caller and no callees. Returns false, having done
   nothing, unless that is easy. */
__attribute__((always_inline)) static inline bool
call_stack_pass_leaf(struct call_stack *stack, uint32_t function, uint64_t start, uint64_t end)
{
    struct call_sink *sink = stack->context->sink;
    const struct openers *openers = &stack->context->openers[function];
    struct call_frame *caller = stack->top;
    struct call call;

    if (!caller || openers->first_track | openers->others)
        return false;
    caller->callees += end - start;
    stack->changed_at = end - stack->parked;
    if (sink->pass_leaf) {
        sink->pass_leaf(sink, function, end - start);
        return true;
    }
    call.function = function;
    call.depth = (uint32_t)stack->count;
    call.origin = 0;
    call.coroutine = 0;
    call.values.has_argument = call.values.has_record = false;
    call.recursive = call.has_doubt = call.has_jumped = call.has_waits = false;
    call.start = start;
    call.ending = CALL_RETURNED;
    call.end = end;
    call.stalled = 0;
    call.self = call.total = end - start;
    if (sink->enter)
        sink->enter(sink, &stack->track, &call, &caller->call);
    if (sink->leave)
        sink->leave(sink, &stack->track, &call);
    return true;
}

/* The call of `frame`, which is the innermost, jumps to another function and stays open. */
static inline void call_stack_note_jump(struct call_stack *stack, struct call_frame *frame,
                                        uint64_t now)
{
    frame->call.has_jumped = true;
    stack->changed_at = now - stack->parked;
    stack->jumps++;
}

/* How many calls are open, tasks apart, or CALL_STACK_ANY_DEPTH. */
uint64_t call_stack_depth(const struct call_stack *stack);

/* Opens one frame for `count` unknown calls. The stack must have no such frame yet. */
void call_stack_push_unknown(struct call_stack *stack, uint64_t count, uint64_t now);

/* The innermost call, of which there must be one. */
struct call_frame *call_stack_innermost_call(const struct call_stack *stack);

/* The record of the innermost call's values, which is begun if it has none. */
struct value_record *call_stack_record(struct call_stack *stack,
                                       const struct valued_function *function);

/* Closes the innermost `count` calls, of which there must be so many. Tasks go on. */
void call_stack_unwind(struct call_stack *stack, uint64_t count, enum call_ending ending,
                       uint64_t now);
void call_stack_close_all(struct call_stack *stack, enum call_ending ending, uint64_t now);

/* Closes the innermost call as CALL_JUMPED. The next event comes `silence` later. */
void call_stack_close_at_jump(struct call_stack *stack, uint64_t silence, uint64_t now);

/* Closes as CALL_MAYBE_OPEN the innermost calls that have jumped. */
void call_stack_close_jumpers(struct call_stack *stack, uint64_t now);

void call_stack_begin_task(struct call_stack *stack, uint32_t function, uint32_t domain,
                           uint64_t now);

/* Ends the domain's innermost task; what is open above it goes on. These two return the task's
   function, or FUNCTION_UNKNOWN if there is none. */
uint32_t call_stack_end_task(struct call_stack *stack, uint32_t domain, uint64_t now);
uint32_t call_stack_innermost_task(const struct call_stack *stack);

/* Gives back the memory of a stack with nothing open. It can still be used. */
void call_stack_release(struct call_stack *stack);

/* The recorder held the thread up. No event of the stack may lie after `start`. */
void call_stack_stall(struct call_stack *stack, uint64_t start, uint64_t end);

/* How much of the time before `now` may yet turn out to have been off the processor. */
uint64_t call_stack_unsplit_time(const struct call_stack *stack, uint64_t now);

/* The thread did not run for `ns` before `end`, or for as much of that as is not yet split. */
void call_stack_go_off(struct call_stack *stack, enum off_state state, uint64_t ns, uint64_t end);

void call_stack_park(struct call_stack *stack, uint64_t now);
void call_stack_resume(struct call_stack *stack, uint64_t now);

#endif
