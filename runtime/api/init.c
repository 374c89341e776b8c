/* What the dynamic loader sets off: the runtime's constructor and destructor, and each module's
   notice that it has come or is going. The runtime itself is never unloaded. */
#include "api/init.h"

#include "api/adopt.h"
#include "control/server.h"
#include "imports/imports.h"
#include "itt/client/loader_lock.h"
#include "lifecycle/lifecycle.h"
#include "os/clock.h"
#include "os/loader.h"
#include "os/memory.h"
#include "common/abi/control.h"
#include "os/message.h"
#include "os/tasks.h"
#include "os/valgrind.h"
#include "session/job.h"
#include "session/session.h"
#include "shadow/bounds.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <pthread.h>

typedef __typeof__(sled_module_notify) module_entry;

struct arrival {
    const struct sled_module_descriptor *descriptor;
    struct image image;
    bool is_announced; /* by its own constructor */
};

static void arrival_job(void *argument)
{
    const struct arrival *arrival = argument;

    __atomic_store_n(&module_arriving, arrival->is_announced ? arrival->descriptor : NULL,
                     __ATOMIC_RELAXED);
    session_add_module(arrival->descriptor, &arrival->image);
    __atomic_store_n(&module_arriving, NULL, __ATOMIC_RELAXED);
}

static void warning_job(void *line)
{
    session_warn(line);
}

static void add_module(const struct sled_module_descriptor *descriptor, bool is_announced)
{
    struct arrival arrival = {.descriptor = descriptor, .is_announced = is_announced};

    if (!image_find((uintptr_t)descriptor, &arrival.image)) {
        job_run(warning_job, "a module is not traced: the dynamic loader does not list it");
        return;
    }
    if (arrival.image.in_other_namespace)
        system_note_second_libc();
    job_run(arrival_job, &arrival);
    if (is_announced)
        imports_notice_sleds((uintptr_t)descriptor);
}

static void adopt_module(const struct sled_module_descriptor *descriptor)
{
    add_module(descriptor, false);
}

static bool has_adopted;

static void adopt_earlier_modules(void *unused)
{
    (void)unused;
    adopt_modules(sled_module_notify, adopt_module);
    has_adopted = true;
}

void runtime_adopt_modules(void)
{
    if (!has_adopted)
        loader_lock_run(adopt_earlier_modules, NULL);
}

static bool is_attached(void)
{
    char name[TASK_NAME_SIZE] = "";

    sys_prctl(PR_GET_NAME, name);
    return strcmp(name, SLED_COURIER_THREAD) == 0;
}

static void init(void)
{
    static const struct lifecycle_server server = {control_serve, control_may_allocate};
    const int error_number = errno;

    system_init();
    valgrind_init();
    memory_init();
    if (is_attached())
        message_init_keeping();
    else
        message_init();
    process_init();
    context_init();
    clock_init();
    bounds_init();
    lifecycle_init(&server);
    /* With options, the first module has loaded the runtime. A constructor has the loader's lock.
     */
    if (!lifecycle_has_options() && !lifecycle_is_secondary())
        adopt_earlier_modules(NULL);
    errno = error_number;
}

/* This is first called from a constructor, and the loader runs those one at a time. A collector
   that has sleds of its own is announced from in here, and joins once the session starts. */
void runtime_init(void)
{
    static bool begun;

    if (!__atomic_load_n(&begun, __ATOMIC_ACQUIRE) &&
        !__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        init();
}

static void remove_module(const struct sled_module_descriptor *descriptor)
{
    const signal_mask mask = signals_block();

    session_remove_module(descriptor);
    signals_restore(mask);
}

static void pass_on(const struct sled_module_descriptor *descriptor, enum sled_module_change change)
{
    static module_entry *entry;

    if (!entry && change == SLED_MODULE_LOADED) {
        entry =
            (module_entry *)loader_primary_symbol(SLED_MODULE_ENTRY_NAME, lifecycle_has_options());
        if (entry)
            message("a library that dlmopen has loaded has a runtime of its own: its calls are "
                    "traced, but its annotations are not recorded");
        else if (lifecycle_has_options())
            message("a library is not traced: it was loaded by LD_AUDIT");
    }
    if (entry)
        entry(descriptor, change);
}

void sled_module_notify(const struct sled_module_descriptor *descriptor,
                        enum sled_module_change change)
{
    const int error_number = errno;
    int cancel_state = 0;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    runtime_init();
    if (lifecycle_is_secondary())
        pass_on(descriptor, change);
    else if (change == SLED_MODULE_UNLOADING)
        remove_module(descriptor);
    else if (change == SLED_MODULE_LOADED)
        add_module(descriptor, true);
    pthread_setcancelstate(cancel_state, NULL);
    errno = error_number;
}

/* Priority 101 is the earliest that is not the compiler's own. It matters in a static program,
   whose own constructors share one list with this. */
__attribute__((constructor(101))) static void begin(void)
{
    runtime_init();
}

__attribute__((destructor(101))) static void finish(void)
{
    lifecycle_process_exits();
}
