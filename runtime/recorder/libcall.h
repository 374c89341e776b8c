/* Records a call of a library's function, from the wrapper that stands in for it, as the ENTRY and
   EXIT of a FUNCTION_NAMED function. All of this is safe wherever a sled is, changes neither errno
   nor a vector register, and does nothing unless the session records that function.

       struct libcall call;

       libcall_enter(&call, function);
       result = real(...);
       libcall_leave(&call);

   A call that is left by an exception, cancellation or longjmp needs no cleaning up. */
#ifndef SLED_RECORDER_LIBCALL_H
#define SLED_RECORDER_LIBCALL_H

#include "os/clock.h"
#include "recorder/samples/wait_sample.h"
#include "session/fastpath.h"
#include "session/state.h"

struct libcall {
    struct hit entry;
    uint64_t began; /* in ticks */
    uint64_t ended; /* likewise, or 0 until libcall_duration */
    uint64_t cursor_at_end;
    uint32_t session; /* the serial of the one that records it, or 0 */
    bool is_borrowed; /* an outer wrapper of the same call writes its ENTRY and EXIT */
    bool is_plain;    /* no option names its function, as a memo has said */
};

/* What was last found out about a function that no outer wrapper can record: in this revision of
   this session it is recorded, and no option names it. That saves looking in six other pages. */
union libcall_memo {
    struct {
        uint32_t revision, session;
    };
    uint64_t both;
};

/* The entry of the function that this is expanded in. */
#define LIBCALL_ENTRY(function)                                                                \
    ((struct hit){(uintptr_t)__builtin_dwarf_cfa() - TARGET_CALL_PUSHES,                       \
                  (uint32_t)SLED_EVENT_ENTRY << SLED_EVENT_VALUE_BITS | (function),            \
                  TARGET_CALL_PUSHES                                                           \
                      ? TARGET_CALL_PUSHES                                                     \
                      : (uint32_t)((uintptr_t)__builtin_dwarf_cfa() -                          \
                                   (uintptr_t)__builtin_frame_address(0) - sizeof(uintptr_t)), \
                  (uintptr_t)__builtin_return_address(0)})

/* As libcall_enter, with `call->entry` filled in already. */
bool libcall_begin(struct libcall *call);

/* Call it from the wrapper itself, or from what the wrapper inlines or ends by jumping to: a tail
   call from a traced function is known by the stack pointer. That function must also be the one to
   call libcall_leave. False if the call is not recorded; the rest may be called all the same. */
static inline __attribute__((always_inline)) bool libcall_enter(struct libcall *call,
                                                                uint32_t function)
{
    call->entry = LIBCALL_ENTRY(function);
    return libcall_begin(call);
}

bool libcall_begin_by_memo(struct libcall *call, union libcall_memo *memo);

/* The same, but quicker, for a wrapper that keeps a memo. */
static inline __attribute__((always_inline)) bool
libcall_enter_by_memo(struct libcall *call, uint32_t function, union libcall_memo *memo)
{
    call->entry = LIBCALL_ENTRY(function);
    return libcall_begin_by_memo(call, memo);
}

/* In ticks, once the real function has returned. Only the first use reads the clock, and the EXIT
   has that time unless another event comes first. */
static inline uint64_t libcall_duration(struct libcall *call)
{
    if (!call->ended) {
        call->cursor_at_end = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);
        call->ended = clock_ticks();
    }
    return call->ended - call->began;
}

void libcall_leave(struct libcall *call);

/* Its commonest case, if the time is still before `until`. If false, nothing was recorded. */
static inline bool libcall_leave_plainly(struct libcall *call, uint64_t until)
{
    const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);
    const struct frame *top = hot_top(cursor);

    /* Before the clock is read, since loads that come after that wait for it. */
    if (UNLIKELY(!call->is_plain || !top || call->session != session_serial() ||
                 frame_has_jumped(top) ||
                 !frame_expects_exit(top, call->entry.sp, call->entry.tag)))
        return false;

    const uint64_t unsampled = wait_sample_shortest, time = clock_ticks();

    if (LIKELY(
            time < until && time - call->began < unsampled &&
            hot_append(cursor, 1 - ONE_FRAME, SLED_EVENT_EXIT, hit_function(&call->entry), time)))
        return true;
    call->cursor_at_end = cursor;
    call->ended = time;
    return false;
}

/* In place of that, for a wrapper that has to jump to `target`: the call ends unseen. */
void libcall_depart(const struct libcall *call, uintptr_t target);

/* Appends an extended event with the call as the innermost open one; or nothing, if `under` or
   `depth` have left the call out. */
void libcall_note(const struct libcall *call, enum sled_extended_type type, const uint64_t *payload,
                  uint16_t words);

/* Appends an extended event that belongs to no call, if the session has `waits`. */
void libcall_event(enum sled_extended_type type, const uint64_t *payload, uint16_t words);

void libcall_end_jump(const struct hit *entry);

/* False if no traced function can have come here by a tail call. libcall_pass is then not needed.
 */
static inline __attribute__((always_inline)) bool libcall_may_follow_jump(void)
{
    const uint64_t cursor = __atomic_load_n(&hot.cursor, __ATOMIC_ACQUIRE);
    const char *const frames = (const char *)__atomic_load_n(&hot.frames, __ATOMIC_ACQUIRE);

    return LIKELY(cursor >> 32) &&
           (UNLIKELY(hot.events[(uint16_t)cursor] != (uint32_t)cursor) ||
            UNLIKELY(frame_has_jumped((const struct frame *)(frames + (cursor >> 32)))));
}

/* In place of libcall_enter and libcall_leave, as a wrapper returns from a call that it does not
   record. A traced function that came here by a tail call gets its exact end. */
static inline __attribute__((always_inline)) void libcall_pass(uint32_t function)
{
    if (UNLIKELY(libcall_may_follow_jump()))
        libcall_end_jump(&LIBCALL_ENTRY(function));
}

#endif
