/* Where arch/CPU/callout_fast.S finds what it shares with the C. layout_checks.c has the proof. */
#ifndef SLED_CALLOUT_LAYOUT_H
#define SLED_CALLOUT_LAYOUT_H

#include "session/fastpath.h"

/* From the start of struct thread. */
#define THREAD_STACK 64
#define THREAD_TASKS 800
#define THREAD_CALLOUT_REVISION (THREAD_TASKS + 1032)

#define TASKS_OPEN THREAD_TASKS
#define TASKS_BARRIER (THREAD_TASKS + 4)
#define TASKS_UNTIMED (THREAD_TASKS + 8)
#define TASKS_CANCELLATION (THREAD_TASKS + 14)
#define TASKS_ERROR_NUMBER (THREAD_TASKS + 16)
#define TASKS_CANCELLATION_WORD (THREAD_TASKS + 24)
#define TASKS_QUEUE (THREAD_TASKS + 32)
#define TASKS_GUARD (THREAD_TASKS + 56)
#define TASKS_HANDLER_SP (THREAD_TASKS + 64)
#define TASKS_USUAL_MODES (THREAD_TASKS + 180)

#define STACK_FRAMES 0
#define STACK_DEPTH 8
#define STACK_CAPACITY 12
#define STACK_LOW 16
#define STACK_SIGNAL_DEPTH 32

#define FRAME_STAMP (2 * POINTER_SIZE)

#define PAGE_ID_BITS 14
/* What an entry's kind adds to the offset in function_pages, if it is left in the tag. */
#define ENTRY_PAGE_BIAS (POINTER_SIZE << (28 - PAGE_ID_BITS))

#define CALLS_TASK_BEGIN 16
#define CALLS_TASK_END 24
#define DOMAIN_FLAGS 0

/* What the guard's word holds: no likely address, number or text. */
#define GUARD_MARK (-0x5a17c3e9)

/* A signal's frame, with the red zone, takes at least so much of any processor's stack. */
#define LEAST_SIGNAL_FRAME 1024

/* The thunks for the collector's imports: so many, this far apart. */
#define OUTLETS 256
#define OUTLET_SIZE 16

#endif
