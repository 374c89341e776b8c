/* A seccomp filter might kill the process for process_vm_readv, and can be installed at any time.
   So each hit asks first, and under a filter uses only such calls as every recording makes. */
#include "values/peer.h"

#include "os/clock.h"
#include "os/extremes.h"
#include "os/file_identity.h"
#include "os/memory.h"
#include "session/job.h"
#include "session/session.h"
#include "session/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>

enum {
    SMALLEST_PAGE = 4096,
    WINDOW_ALIGNMENT = 64,
};

/* One word, so that it can change with no lock. /proc numbers its files in 32 bits. */
union memory_file {
    struct {
        uint32_t inode;
        uint16_t number;
        uint16_t generation; /* of the process whose memory it shows */
    };
    uint64_t word; /* 0 while there is none */
};

static union memory_file memory_file;
static uint64_t memory_device;
static bool call_is_barred, file_is_barred, has_warned;

static bool is_still_ours(union memory_file file)
{
    struct file_identity identity;

    return file.word && file_identify(file.number, &identity) == 0 &&
           (uint32_t)identity.inode == file.inode &&
           identity.device == __atomic_load_n(&memory_device, __ATOMIC_RELAXED);
}

static void close_file(void)
{
    const union memory_file file = {
        .word = __atomic_exchange_n(&memory_file.word, 0, __ATOMIC_ACQ_REL)};

    if (is_still_ours(file))
        sys_close(file.number);
}

void peer_reset(void)
{
    close_file();
    file_is_barred = has_warned = false;
}

void peer_init(void)
{
    pthread_atfork(NULL, NULL, close_file);
}

/* In place of `old`, unless another thread is quicker. */
static void open_file(union memory_file old)
{
    const bool is_inherited = old.generation != (uint16_t)process.generation && is_still_ours(old);
    const int opened = sys_open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC, 0);
    const int number = opened >= 0 ? system_copy_descriptor_high(opened) : opened;
    struct file_identity identity;

    if (opened >= 0)
        sys_close(opened);
    /* Descriptors may come free later. */
    if (opened < 0 && opened != -EMFILE && opened != -ENFILE)
        __atomic_store_n(&file_is_barred, true, __ATOMIC_RELAXED);
    if (number < 0)
        return;
    if (number > UINT16_MAX || file_identify(number, &identity) != 0) {
        sys_close(number);
        return;
    }

    const union memory_file file = {
        {(uint32_t)identity.inode, (uint16_t)number, (uint16_t)process.generation}};

    __atomic_store_n(&memory_device, identity.device, __ATOMIC_RELAXED);
    if (!__atomic_compare_exchange_n(&memory_file.word, &old.word, file.word, false,
                                     __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        sys_close(number);
    else if (is_inherited)
        sys_close(old.number);
}

static enum peer_way find_file(struct peer *peer)
{
    for (bool has_opened = false;; has_opened = true) {
        const union memory_file file = {.word =
                                            __atomic_load_n(&memory_file.word, __ATOMIC_ACQUIRE)};

        peer->file = file.number;
        if (file.generation == (uint16_t)process.generation && is_still_ours(file))
            return PEER_BY_FILE;
        if (has_opened || __atomic_load_n(&file_is_barred, __ATOMIC_RELAXED))
            return PEER_NO_WAY;

        /* A signal handler must not find the lowest descriptor taken. */
        const signal_mask mask = signals_block();

        open_file(file);
        signals_restore(mask);
    }
}

static enum peer_way bar_call(struct peer *peer)
{
    __atomic_store_n(&call_is_barred, true, __ATOMIC_RELAXED);
    return find_file(peer);
}

static enum peer_way choose_way(struct peer *peer)
{
    peer->start_ticks = clock_ticks();
    if (__atomic_load_n(&call_is_barred, __ATOMIC_RELAXED) || sys_prctl(PR_GET_SECCOMP, NULL) != 0)
        return bar_call(peer);
    return PEER_BY_CALL;
}

static ssize_t read_by_call(const struct iovec *to, const struct iovec *from, size_t count)
{
    static bool first_thread_has_ended;

    if (!__atomic_load_n(&first_thread_has_ended, __ATOMIC_RELAXED)) {
        const ssize_t result = sys_process_vm_readv(process.pid, to, from, count);

        if (result != -ESRCH)
            return result;
        __atomic_store_n(&first_thread_has_ended, true, __ATOMIC_RELAXED);
    }
    return sys_process_vm_readv(sys_gettid(), to, from, count);
}

static bool copy(struct peer *peer, uintptr_t address, void *bytes, size_t size)
{
    /* A child that has yet to notice its fork will read again once it has. */
    if (!process.generation)
        return false;
    if (memory_is_apart(address) && system_readable(address)) {
        memcpy(bytes, (const void *)address, size);
        return true;
    }
    if (peer->way == PEER_UNTRIED)
        peer->way = choose_way(peer);
    if (peer->way == PEER_BY_CALL) {
        const ssize_t result =
            read_by_call(&(struct iovec){bytes, size}, &(struct iovec){(void *)address, size}, 1);

        if (result != -ENOSYS && result != -EPERM && result != -EACCES)
            return result == (ssize_t)size;
        peer->way = bar_call(peer);
    }
    /* The file shows even pages that the program may not read. */
    return peer->way == PEER_BY_FILE &&
           sys_pread(peer->file, bytes, size, address) == (ssize_t)size && system_readable(address);
}

static void aim_window(struct peer *peer, unsigned at, uintptr_t address)
{
    const uintptr_t start = round_down(address, WINDOW_ALIGNMENT);

    peer->addresses[at] = start;
    /* The next page may be bad. */
    peer->sizes[at] = (uint16_t)least(PEER_WINDOW_SIZE, SMALLEST_PAGE - start % SMALLEST_PAGE);
}

/* How many bytes, of the noted windows in order. Apart, to spare the stack. */
static __attribute__((noinline)) ssize_t copy_noted(struct peer *peer, unsigned count)
{
    struct iovec to[PEER_WINDOWS], from[PEER_WINDOWS];

    for (unsigned i = 0, at = peer->copies; i < count; i++, at++) {
        to[i] = (struct iovec){peer->room->windows[at], peer->sizes[at]};
        from[i] = (struct iovec){(void *)peer->addresses[at], peer->sizes[at]};
    }
    return read_by_call(to, from, count);
}

bool peer_fetch(struct peer *peer)
{
    if (!peer->noted)
        return false;
    if (peer->way == PEER_UNTRIED && process.generation)
        peer->way = choose_way(peer);

    const unsigned end = peer->copies + peer->noted;
    ssize_t left =
        peer->way == PEER_BY_CALL && process.generation ? copy_noted(peer, peer->noted) : 0;

    while (peer->copies < end && left >= peer->sizes[peer->copies])
        left -= peer->sizes[peer->copies++];
    for (unsigned at = peer->copies; at < end; at++)
        peer->sizes[at] = 0;
    peer->is_gathering = peer->copies == end && end < PEER_WINDOWS;
    peer->noted = 0;
    return true;
}

const uint8_t *peer_at(struct peer *peer, uintptr_t address, size_t *size)
{
    unsigned at = 0;

    while (at < PEER_WINDOWS && address - peer->addresses[at] >= peer->sizes[at])
        at++;
    if (peer->is_gathering && at >= peer->copies) {
        if (at == PEER_WINDOWS && peer->copies + peer->noted < PEER_WINDOWS)
            aim_window(peer, peer->copies + peer->noted++, address);
        return NULL;
    }
    if (at == PEER_WINDOWS) {
        at = peer->copies++ % PEER_WINDOWS;
        aim_window(peer, at, address);
        if (!copy(peer, peer->addresses[at], peer->room->windows[at], peer->sizes[at])) {
            peer->sizes[at] = 0;
            return NULL;
        }
    }
    *size = peer->addresses[at] + peer->sizes[at] - address;
    return peer->room->windows[at] + (address - peer->addresses[at]);
}

bool peer_read_number(struct peer *peer, uintptr_t address, size_t size, uint64_t *number)
{
    *number = 0;
    for (size_t done = 0, part = 0; done < size; done += part) {
        const uint8_t *const bytes = peer_at(peer, address + done, &part);

        if (!bytes)
            return false;
        memcpy((uint8_t *)number + done, bytes, least(part, size - done));
    }
    return true;
}

static void warn(void)
{
    session_warn("values behind pointers show as unreadable: a seccomp filter or the kernel bars "
                 "process_vm_readv, and /proc/thread-self/mem cannot be opened");
}

void peer_warn(void)
{
    if (__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
        return;
    if (hot.busy)
        warn();
    else
        job_run_plain(warn);
}
