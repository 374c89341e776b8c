/* What a frame's tag and frame size can say besides. Assembly includes this file too. */
#ifndef SLED_SHADOW_FRAME_FLAGS_H
#define SLED_SHADOW_FRAME_FLAGS_H

/* In a frame's tag: its exit must not take the fast path. */
#define FRAME_SLOW_EXIT 0x80000000
/* Likewise: it is the callee of a tail call by the frame below. See step.h. */
#define FRAME_IS_CALLEE 0x40000000
/* In a frame's tag: the call was open before the session began, and was found by unwinding. It has
   been open at least since its stamp. Function 0 stands for callers that could not be found. */
#define FRAME_BEGUN_EARLIER 0x20000000

/* A call that has jumped has no variables left. Its frame size becomes this, which no hit is below,
   and its low bits tell what has become of it. */
#define FRAME_JUMPED 0xffffff00

#define JUMP_NARROWED 0x01 /* `under` or `depth` may leave its callees without frames */
#define JUMP_RETURNED 0x02
#define JUMP_LAPSED 0x04
#define JUMP_ANCHORS 0x08
#define JUMP_WAS_SLOW 0x10 /* by `slow`, already while it was certainly running */
/* As it jumped, its chain had none of those bits, no function that an option names, and no signal
   handler's first frame. */
#define JUMP_PLAIN 0x20

/* Assembly may follow a chain whose frames have just this size. */
#define FRAME_JUMPED_PLAINLY (FRAME_JUMPED | JUMP_PLAIN)

#endif
