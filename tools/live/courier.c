/* Runs in another process, at another address. So everything here is in one section, and may refer
   to nothing outside it: no constant, variable or function. tools/module.mk checks that. */
#include "live/courier.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#define CARRIED __attribute__((section("sled_courier")))

enum {
    NAP_NS = 250000,
    MOST_NAPS_BEFORE_FORK = 200,
    MOST_NAPS_FOR_FORKS = 2000,
    MOST_NAPS_FOR_SIGHTS = 2000,
    /* About what pthread_create allocates. */
    PROBE_SIZE = 320,
};

CARRIED static struct courier_mailbox *own_mailbox(void)
{
    return (struct courier_mailbox *)courier_mailbox_at((uintptr_t)courier_start);
}

CARRIED static void enter_state(struct courier_mailbox *box, enum courier_state state)
{
    __atomic_store_n(&box->orders.state, state, __ATOMIC_SEQ_CST);
}

CARRIED static void nap(const struct courier_libc *libc)
{
    const int error_number = *libc->errno_location();
    volatile struct timespec time;

    time.tv_sec = 0;
    time.tv_nsec = NAP_NS;
    libc->syscall(SYS_nanosleep, &time, NULL);
    *libc->errno_location() = error_number;
}

/* A child that is forked in the middle of dlopen, or of patching, would stay half way through. So a
   fork waits, but not for ever: it may hold the very lock that the courier is waiting for. */
CARRIED static void before_fork(void)
{
    struct courier_mailbox *box = own_mailbox();

    for (int naps = 0;; naps++) {
        __atomic_add_fetch(&box->forks, 1, __ATOMIC_SEQ_CST);
        if (!__atomic_load_n(&box->holds_forks, __ATOMIC_SEQ_CST) || naps == MOST_NAPS_BEFORE_FORK)
            return;
        __atomic_sub_fetch(&box->forks, 1, __ATOMIC_SEQ_CST);
        nap(&box->orders.libc);
    }
}

CARRIED static void after_fork(void)
{
    __atomic_sub_fetch(&own_mailbox()->forks, 1, __ATOMIC_SEQ_CST);
}

CARRIED static void hold_forks(struct courier_mailbox *box)
{
    const struct courier_libc *libc = &box->orders.libc;

    if (!box->watches_forks) {
        box->watches_forks = libc->register_atfork(before_fork, after_fork, NULL, NULL) == 0;
        /* A fork that had begun does not call those. Once past its handlers, it holds their lock.
         */
        nap(libc);
        libc->register_atfork(NULL, NULL, NULL, NULL);
    }
    __atomic_store_n(&box->holds_forks, 1, __ATOMIC_SEQ_CST);
    for (int naps = 0; __atomic_load_n(&box->forks, __ATOMIC_SEQ_CST) && naps < MOST_NAPS_FOR_FORKS;
         naps++)
        nap(libc);
}

/* Keeps the cause of a failure in the reply. */
CARRIED static void *open_runtime(struct courier_mailbox *box, const char *path, int flags)
{
    void *runtime = box->orders.libc.dlopen(path, RTLD_NOW | RTLD_GLOBAL | flags);
    const char *cause = runtime ? NULL : box->orders.libc.dlerror();
    volatile char *text = box->reply.text;

    for (size_t i = 0; cause && i < PATH_MAX && (text[i] = cause[i]); i++)
        text[i + 1] = '\0';
    return runtime;
}

/* Closes `file`. */
CARRIED static void *open_copy(struct courier_mailbox *box, long file, const char *path)
{
    const struct courier_libc *libc = &box->orders.libc;
    const long size = (long)box->orders.library_size;
    void *runtime = libc->syscall(SYS_write, file, box->library, size) == size
                        ? open_runtime(box, path, 0)
                        : NULL;

    libc->syscall(SYS_close, file);
    return runtime;
}

CARRIED static void *open_from_memory(struct courier_mailbox *box)
{
    const long file = box->orders.libc.syscall(SYS_memfd_create, box->orders.soname, MFD_CLOEXEC);
    volatile char *end = box->orders.descriptor_path;
    long unit = 1;

    if (file < 0)
        return NULL;
    while (*end)
        end++;
    while (unit * 10 <= file)
        unit *= 10;
    for (; unit; unit /= 10)
        *end++ = (char)('0' + file / unit % 10);
    return open_copy(box, file, box->orders.descriptor_path);
}

CARRIED static void *open_from_spare_path(struct courier_mailbox *box, const char *path)
{
    const struct courier_libc *libc = &box->orders.libc;
    const long file =
        libc->syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);

    if (file < 0)
        return NULL;

    void *runtime = open_copy(box, file, path);

    libc->syscall(SYS_unlinkat, AT_FDCWD, path, 0);
    return runtime;
}

CARRIED static void *find_runtime(struct courier_mailbox *box)
{
    const struct courier_orders *orders = &box->orders;
    void *runtime = open_runtime(box, orders->soname, RTLD_NOLOAD);

    if (!runtime && *orders->path && !orders->is_cancelled)
        runtime = open_runtime(box, orders->path, 0);
    if (runtime || !orders->library_size || orders->is_cancelled)
        return runtime;
    runtime = open_from_memory(box);
    for (int i = 0; !runtime && i < COURIER_SPARE_PATHS; i++)
        runtime = open_from_spare_path(box, orders->spare_paths[i]);
    return runtime;
}

CARRIED static enum courier_state deliver(struct courier_mailbox *box)
{
    const uint16_t command = box->request.header.command;

    if (!box->entry || command == SLED_CONTROL_START || command == SLED_CONTROL_STOP)
        hold_forks(box);
    if (!box->entry) {
        void *runtime = find_runtime(box);

        if (!runtime)
            return COURIER_NO_RUNTIME;
        box->entry = (sled_control_entry *)box->orders.libc.dlsym(runtime, box->orders.entry_name);
        if (!box->entry)
            return COURIER_OLD_RUNTIME;
    }
    for (int naps = 0; __atomic_load_n(&box->orders.awaits_sights, __ATOMIC_SEQ_CST) &&
                       naps < MOST_NAPS_FOR_SIGHTS;
         naps++)
        nap(&box->orders.libc);
    enter_state(box, COURIER_RUNNING);
    if (__atomic_load_n(&box->orders.is_cancelled, __ATOMIC_SEQ_CST))
        return COURIER_IDLE;
    box->entry(&box->request, &box->reply, &box->sights);
    return COURIER_DONE;
}

CARRIED static void *run(void *mailbox)
{
    struct courier_mailbox *box = mailbox;

    box->orders.libc.syscall(SYS_prctl, PR_SET_NAME, box->orders.thread_name);

    const enum courier_state outcome = deliver(box);

    __atomic_store_n(&box->holds_forks, 0, __ATOMIC_SEQ_CST);
    enter_state(box, outcome);
    return NULL;
}

CARRIED void courier_start(void *data)
{
    struct courier_mailbox *box = own_mailbox();
    const struct courier_libc *libc = &box->orders.libc;
    const int error_number = *libc->errno_location();
    pthread_t thread;

    libc->syscall(SYS_madvise, data, COURIER_DATA_SIZE, MADV_WIPEONFORK);
    /* If the thread holds the allocator's lock after all, this is where it sticks. */
    enter_state(box, COURIER_PROBING);
    libc->free(libc->calloc(1, PROBE_SIZE));
    enter_state(box, COURIER_STARTING);
    box->orders.error = libc->pthread_create(&thread, NULL, run, box);
    if (box->orders.error)
        enter_state(box, COURIER_NO_THREAD);
    else
        libc->pthread_detach(thread);
    *libc->errno_location() = error_number;
}
