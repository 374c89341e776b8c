/* Walks the stack of a thread of a running process, with libdw. */
#ifndef SLED_TOOLS_LIVE_UNWIND_H
#define SLED_TOOLS_LIVE_UNWIND_H

#include "live/loaded.h"
#include "live/tracee.h"

struct stack_frame {
    uint64_t pc;
    uint64_t sp;         /* 0 if it is not known */
    bool is_interrupted; /* `pc` is the next instruction, and not a return address */
};

struct machine_stack {
    ARRAY(struct stack_frame) frames; /* the innermost first */
    bool is_whole;                    /* it reaches the start of the thread */
};

/* After loaded_open_files. It reads every module's unwinding tables, so that no thread has to wait
   for that. False if libdw cannot unwind this process. */
bool unwind_prepare(struct loaded *loaded);

/* Each replaces what `stack` held with at most `most` frames. The second needs no stop, but knows
   only the stack pointer, and so may end early at a function that goes by its frame pointer. */
void unwind_stopped(const struct loaded *loaded, const struct cpu_registers *registers, size_t most,
                    struct machine_stack *stack);
void unwind_blocked(const struct loaded *loaded, const struct thread_sight *sight, size_t most,
                    struct machine_stack *stack);

/* An address within the instruction that the frame is at. */
static inline uint64_t frame_address(const struct stack_frame *frame)
{
    return frame->pc - !frame->is_interrupted;
}

#endif
