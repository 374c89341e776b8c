/* The threads that are being sampled, each in the way that suits what it is doing. For the
   watchdog, in a job inside the session. */
#ifndef SLED_RECORDER_SAMPLES_SUBJECTS_H
#define SLED_RECORDER_SAMPLES_SUBJECTS_H

#include "recorder/samples/overdue.h"

struct round {
    uint64_t period_ns; /* of a running thread's samples */
    uint64_t since;     /* the ticks of the round before */
    bool takes_others;  /* besides the threads with overdue calls */
    /* These two are results. */
    unsigned interrupts;
    bool needs_tripwire; /* for a thread that can be sampled in no other way */
};

/* As the watchdog begins and ends. They need no job. */
void subjects_begin(bool will_sample);
void subjects_end(void);

/* As a trace begins. In a forked child the kernel has not copied the rings. */
void subjects_reset(bool is_forked);

void subjects_sample(const struct overdue *overdue, struct round *round);

/* Takes the last samples, and stops the interrupts. */
void subjects_rest(void);

/* Needs no job. */
void subjects_release(void);

#endif
