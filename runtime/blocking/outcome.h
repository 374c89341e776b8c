/* How a blocking call ended, and what it was about. Call these just before libcall_leave, for a
   call that is recorded. None changes errno. */
#ifndef SLED_BLOCKING_OUTCOME_H
#define SLED_BLOCKING_OUTCOME_H

#include "blocking/names.h"
#include "recorder/libcall.h"

/* The payload of SLED_EXTENDED_OUTCOME. */
struct outcome {
    int64_t descriptor;
    uint64_t error;
    uint64_t length;
    char name[NAME_SIZE];
};

/* As a session with `waits` starts. */
void outcomes_start(void);

/* Of a call that has no name; writes nothing if it succeeded. */
void outcome_of_error(const struct libcall *call, int descriptor, int error);

/* Names the descriptor if that is worth its cost. `closed` is its closings_of before the call. */
void outcome_of_descriptor(struct libcall *call, int descriptor, int error, uint32_t closed);

/* For a success, in place of an outcome and libcall_leave: most need no name, and nothing but their
   EXIT. If false, nothing was recorded. */
bool outcome_leave_unnamed(struct libcall *call, bool has_descriptor);

void outcome_of_path(const struct libcall *call, int descriptor, int error, const char *path);
void outcome_of_address(const struct libcall *call, int descriptor, int error, const void *address,
                        size_t size);

/* The resolver has error codes of its own, so a failure is told in the name. */
void outcome_of_lookup(const struct libcall *call, int error, const char *host, bool has_failed);

/* For a call that closes the descriptor: the first comes before the call. */
void outcome_before_close(struct outcome *outcome, int descriptor);
void outcome_of_close(const struct libcall *call, struct outcome *outcome, int error);

#endif
