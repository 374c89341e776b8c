/* libc's word is only ever read. Another thread may be setting a bit in it, which a plain store
   would lose. */
#include "callout/outlets.h"

#include "callout/layout.h"
#include "os/loader.h"

/* How glibc describes a field to debuggers. */
struct field {
    uint32_t bits;
    uint32_t count;
    uint32_t offset;
};

static uintptr_t targets[OUTLETS];
static uint32_t outlet_count;
static intptr_t word_offset; /* from the thread pointer; 0 if unknown */
static bool relied_on;

static const volatile uint32_t *libc_word(void)
{
    return (const uint32_t *)(machine_thread_pointer() + (uintptr_t)word_offset);
}

/* Some versions keep the state and the type elsewhere. With cancellation disabled, no type can make
   one act. */
static bool shows_state_and_type(const volatile uint32_t *word)
{
    struct cancellation held = NO_CANCELLATION;

    cancellation_hold(&held);

    const uint32_t disabled = *word;

    cancellation_restore((struct cancellation){.was_asynchronous = true});

    const uint32_t asynchronous = *word;

    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, NULL);
    cancellation_restore(held);
    return disabled == 1 && asynchronous == 3;
}

bool outlets_find_word(void)
{
    const struct field *field = loader_libc_symbol("_thread_db_pthread_cancelhandling");

    if (!field || field->bits != 32 || field->count != 1)
        return false;

    const uintptr_t word = (uintptr_t)pthread_self() + field->offset;

    if (shows_state_and_type((const uint32_t *)word))
        word_offset = (intptr_t)(word - machine_thread_pointer());
    return word_offset != 0;
}

uintptr_t outlets_add(uintptr_t target)
{
    if (outlet_count == OUTLETS)
        return 0;
    targets[outlet_count] = target;
    return (uintptr_t)outlet_thunks + (uintptr_t)outlet_count++ * OUTLET_SIZE;
}

void outlets_rely(bool rely)
{
    __atomic_store_n(&relied_on, rely, __ATOMIC_RELAXED);
    process_revise();
}

bool outlets_are_relied_on(void)
{
    return __atomic_load_n(&relied_on, __ATOMIC_RELAXED);
}

const volatile uint32_t *outlets_word(const struct sink *sink)
{
    static const uint32_t never_clear = 1;

    return outlets_are_relied_on() && sink->shares_collector ? libc_word() : &never_clear;
}

void outlets_hold(struct thread_tasks *tasks)
{
    /* With no other thread, no request can come. A handler is the program's, and may make one. */
    if (!word_offset || *libc_word() || !system_is_single_threaded() ||
        !tasks->sink->shares_collector)
        cancellation_hold(&tasks->cancellation);
}

void outlets_hold_if_guarded(void)
{
    /* The type has been seen to, and is glibc's own while it is in a call that blocks. */
    if (hot.thread && tasks_of(hot.thread)->deferral.guard)
        cancellation_disable(&tasks_of(hot.thread)->cancellation);
}

uintptr_t outlets_pass(uint32_t number)
{
    outlets_hold_if_guarded();
    return targets[number];
}
