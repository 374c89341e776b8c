/* Samples running threads where the kernel will not. While the dropped functions are traps, the
   first sled that a thread reaches after some moment tells which function it was in at that moment:
   an exit's own function, or an entry's caller. So the watchdog *arms* the wire, and each thread
   then samples itself at its next sled; a few times, if it is passing many. */
#ifndef SLED_RECORDER_SAMPLES_TRIPWIRE_H
#define SLED_RECORDER_SAMPLES_TRIPWIRE_H

#include "arch/context.h"
#include "recorder/log/log.h"

/* About the most that one laying costs a thread. */
#define TRIPWIRE_COST_NS 250000

/* These are the watchdog's, in a job inside the session. */

/* Lays the traps and arms the wire, and lifts them again if they are much hit. The samples stand
   for the time from `since` until `reach` ticks after them. A thread rings `bell` if the traps
   become costly later on. */
void tripwire_lay(uint64_t since, uint64_t reach, uint32_t *bell);

/* Arms it again if it is still laid and cheap, or else lifts it. Returns which. */
bool tripwire_tend(void);
void tripwire_remove(void);

/* What it has cost the program since this was last asked. */
uint64_t tripwire_take_cost_ns(void);

/* In the slow path, before a hit is recorded. False if the trace has ended. */
bool tripwire_check(struct log *log, const struct hit *hit, uint64_t time);

/* Whether that would take a sample of the calling thread. */
bool tripwire_is_due(void);

/* At a trap. True if the thread has hit so many that it must call tripwire_lift, in a job. */
bool tripwire_count_hit(void);
void tripwire_lift(void);

#endif
