/* Keeps up what `sledctl stacks` and `sledctl list` read: see common/abi/view.h. */
#ifndef SLED_SESSION_VIEW_H
#define SLED_SESSION_VIEW_H

#include "common/abi/event.h"
#include "common/abi/view.h"

/* In a frame's tag. Every entry has it, as its kind. See recorder/ages.h. */
#define FRAME_UNDATED ((uint32_t)SLED_EVENT_ENTRY << SLED_EVENT_VALUE_BITS)

/* Each module fills in where its own structures lie. */
extern __attribute__((visibility("hidden"))) struct sled_view view;

/* At start-up. `stack_size` is that of the stack for jobs. */
void view_show_threads(const void *living, const void *ending, uint32_t stack_size);

/* Under LOCK_CONTROL: once a session has patched, and again in a forked child; and as it ends. */
void view_show_session(void);
void view_hide_session(void);

/* Under LOCK_CONTROL, as a function is chosen during a session. A call that began while it was
   unpatched has no frame, or the frame of an earlier one. */
void view_note_patching(uint32_t id);

/* When that was last done for it, in ticks; or 0. */
uint64_t view_patching_time(uint32_t id);

#endif
