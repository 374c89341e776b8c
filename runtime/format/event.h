/* One event of a trace: a little-endian 64-bit word. Assembly includes this file too.

    63   60 59          32 31                        0
   | kind  |    value     | low half of the timestamp | */
#ifndef SLED_FORMAT_EVENT_H
#define SLED_FORMAT_EVENT_H

#define SLED_EVENT_VALUE_BITS 28
#define SLED_EVENT_VALUE_MASK 0x0fffffff

#define SLED_EVENT_NONE 0   /* whatever its other bits: the events of a buffer end here */
#define SLED_EVENT_ENTRY 1  /* value: function id */
#define SLED_EVENT_EXIT 2   /* value: the id of the innermost open call, which returns */
#define SLED_EVENT_TAIL 3   /* as EXIT, but it leaves by a tail call */
#define SLED_EVENT_UNWIND 4 /* value: how many innermost calls were left without returning */
#define SLED_EVENT_CLOSE 5  /* value: how many innermost calls lost their exits to unpatching */
/* value: the stack that the thread now runs on. 0 is its own; others are fibers, numbered across
   the process, and keep their open calls while parked, even if another thread resumes them. */
#define SLED_EVENT_SWITCH 6
#define SLED_EVENT_EPOCH 7 /* its low half is the high half of the following timestamps */
/* 8 to 14 are free for one-word events. A reader skips those that it does not know. */
#define SLED_EVENT_EXTENDED 15 /* value: type << 16 | number of payload words that follow */

#ifndef __ASSEMBLER__

#include "format/portable.h"

/* A reader skips types that it does not know, and payload words past those it knows. */
enum sled_extended_type {
    /* Function id, depth from 0, full entry timestamp. States a call that was open before the
       trace began, as in a forked child: part of call paths, but not counted as a call. A reader
       that already has a call at that depth ignores it. */
    SLED_EXTENDED_OPEN = 1,
    SLED_EXTENDED_LOSS = 2,     /* how many of this thread's events were dropped here */
    SLED_EXTENDED_ARGUMENT = 3, /* the argument of the innermost open call */
};

static inline uint64_t sled_event(unsigned kind, uint32_t value, uint64_t time)
{
    return (uint64_t)(kind << SLED_EVENT_VALUE_BITS | value) << 32 | (uint32_t)time;
}

static inline unsigned sled_event_kind(uint64_t event)
{
    return (unsigned)(event >> (32 + SLED_EVENT_VALUE_BITS));
}

static inline uint32_t sled_event_value(uint64_t event)
{
    return (uint32_t)(event >> 32) & SLED_EVENT_VALUE_MASK;
}

static inline uint64_t sled_extended_event(enum sled_extended_type type, uint16_t words,
                                           uint64_t time)
{
    return sled_event(SLED_EVENT_EXTENDED, (uint32_t)type << 16 | words, time);
}

static inline enum sled_extended_type sled_extended_type_of(uint64_t event)
{
    return (enum sled_extended_type)(sled_event_value(event) >> 16);
}

static inline size_t sled_event_payload_words(uint64_t event)
{
    return sled_event_kind(event) == SLED_EVENT_EXTENDED ? sled_event_value(event) & 0xffff : 0;
}

#endif
#endif
