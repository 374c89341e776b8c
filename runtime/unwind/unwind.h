/* Lists the frames of a thread of this process, by .eh_frame. It takes no lock of libc's or the
   loader's, and calls neither, so it may run at any sled. Call it in a job. */
#ifndef SLED_UNWIND_UNWIND_H
#define SLED_UNWIND_UNWIND_H

#include "unwind/rules.h"

struct unwound_frame {
    uintptr_t at; /* inside the instruction that it is running */
    uintptr_t sp; /* at its entry, as in struct hit */
    uintptr_t return_address;
    uint32_t function; /* 0; these two are for the caller's use */
    uint32_t link;
};

/* Begins as zeros. */
struct backtrace {
    struct unwound_frame *frames; /* innermost first */
    uint32_t count;
    uint32_t capacity;
    uintptr_t end; /* the stack pointer at which it stopped */
    bool is_whole; /* the tables say that the last frame has no caller */
};

void unwind_self(struct backtrace *backtrace);

/* For a thread that stands still at `pc`. The caller must check that it has not moved meanwhile. */
void unwind_stopped(struct backtrace *backtrace, struct view *view, uintptr_t sp, uintptr_t pc);

/* What was found for an address. Begins as zeros. */
struct kept_rules {
    uintptr_t at;
    struct rules rules;
};

/* From any registers, into frames that the caller has provided, and no further. `kept` can serve
   again for as long as no library is closed. */
void unwind_within(struct backtrace *backtrace, struct view *view,
                   const struct register_file *registers, struct kept_rules *kept,
                   size_t kept_count);

/* False if there is no memory. */
bool backtrace_add(struct backtrace *backtrace, struct unwound_frame frame);
void backtrace_free(struct backtrace *backtrace);

#endif
