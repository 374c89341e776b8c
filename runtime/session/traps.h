/* Patches the functions that the budget has dropped as *traps*: their sleds then lead to
   REGISTERS_TRAP's trampolines, which record no call. To the trace they stay dropped. Call under
   LOCK_CONTROL. */
#ifndef SLED_SESSION_TRAPS_H
#define SLED_SESSION_TRAPS_H

#include <stdbool.h>

/* False if the code cannot be patched. */
bool traps_lay(void);

/* Does nothing if there are none. Whoever patches a dropped function in earnest must do this first,
   or its stubs would stay as they are. */
void traps_lift(void);

/* As the budget drops more functions. */
void traps_note_gap(void);

/* Whether every dropped function is a trap. Needs no lock. */
bool traps_are_whole(void);

#endif
