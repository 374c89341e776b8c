/* The loader lends its lock to no one, but dlsym holds it while it runs a symbol's resolver. */
#include "itt/client/loader_lock.h"

#include "os/loader.h"

#include <dlfcn.h>
#include <pthread.h>

struct locked_call {
    context_job *job; /* NULL once it has begun */
    void *argument;
};

static __thread struct locked_call *volatile pending;

static void run_pending(void)
{
    struct locked_call *call = pending;
    context_job *job = call ? call->job : NULL;

    if (job) {
        call->job = NULL;
        job(call->argument);
    }
}

static __attribute__((used)) __typeof__(run_pending) *resolve(void)
{
    run_pending();
    return run_pending;
}

/* Not named sled_*, so that the static library keeps it local. */
void libsled_private_loader_lock(void) __attribute__((ifunc("resolve"), visibility("default")));

void loader_lock_run(context_job *job, void *argument)
{
    struct locked_call call = {job, argument}, *const outer = pending;
    int cancel_state = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pending = &call;
    loader_symbol(RTLD_DEFAULT, "libsled_private_loader_lock");
    run_pending(); /* a static program has no loader */
    pending = outer;
    pthread_setcancelstate(cancel_state, NULL);
}
