/* The recorder's fast path in C: for tail calls, and for functions named in `slow` or `args`. */
#ifndef SLED_RECORDER_APPEND_H
#define SLED_RECORDER_APPEND_H

#include "shadow/stack.h"

/* False if the hit needs the slow path; it then stands for what is left to do. Signals need not be
   blocked. */
bool recorder_append_hit(struct hit *hit);

/* Marks the top frame as having jumped, at a tail sled. */
void recorder_note_jump(struct frame *top, const struct hit *hit, uint64_t time);

#endif
