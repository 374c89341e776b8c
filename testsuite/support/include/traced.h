/* For test programs whose call paths must be known by construction. */
#ifndef TESTSUITE_TRACED_H
#define TESTSUITE_TRACED_H

/* A function that stays one whole function, under its own name. */
#define TRACED __attribute__((noipa))
/* The same, without sleds. */
#define UNTRACED __attribute__((noipa, no_instrument_function))
/* After a call, keeps it from becoming a tail call. */
#define NOT_A_TAIL_CALL() __asm__ volatile("")

#endif
