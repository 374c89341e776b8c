/* The courier is the code that is copied into a process to carry one command to the runtime. A
   borrowed thread only starts it; it loads the runtime if need be, runs the command on a thread of
   its own, and ends. It stays mapped, with its mailbox after it, for the next command. */
#ifndef SLED_TOOLS_LIVE_COURIER_H
#define SLED_TOOLS_LIVE_COURIER_H

#include "common/abi/control.h"

#include <limits.h>
#include <pthread.h>

enum {
    COURIER_CODE_SIZE = 64 << 10,
    COURIER_DATA_SIZE = 4 << 20,
    COURIER_SPARE_PATHS = 5,
};

enum courier_state {
    COURIER_IDLE,
    COURIER_PROBING,  /* the borrowed thread is trying the allocator, and holds nothing else */
    COURIER_STARTING, /* until the runtime is loaded */
    COURIER_RUNNING,
    /* These four are final. */
    COURIER_DONE,
    COURIER_NO_THREAD,  /* `error` says why */
    COURIER_NO_RUNTIME, /* so does the reply's text */
    COURIER_OLD_RUNTIME,
};

/* The process's own functions. */
struct courier_libc {
    void *(*calloc)(size_t count, size_t size);
    void (*free)(void *block);
    int *(*errno_location)(void);
    long (*syscall)(long number, ...);
    int (*pthread_create)(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument);
    int (*pthread_detach)(pthread_t thread);
    int (*register_atfork)(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                           void *library);
    void *(*dlopen)(const char *path, int flags);
    void *(*dlsym)(void *library, const char *name);
    char *(*dlerror)(void);
};

/* What sledctl writes for each command. The courier has no constants, so its strings are here. */
struct courier_orders {
    uint32_t state; /* enum courier_state */
    uint32_t is_cancelled;
    uint32_t awaits_sights;
    int error;
    struct courier_libc libc;
    char thread_name[16];
    char soname[32];
    char entry_name[48];
    char path[PATH_MAX]; /* the runtime's file, if the process can see it */
    /* Otherwise the runtime follows the mailbox, and is loaded from a file in memory, or failing
       that, from one at a spare path. */
    size_t library_size;
    char descriptor_path[64]; /* but for the number */
    char spare_paths[COURIER_SPARE_PATHS][64];
};

/* A forked child finds it zeroed. */
struct courier_mailbox {
    struct courier_orders orders;
    sled_control_entry *entry;
    bool watches_forks;
    uint32_t holds_forks;
    uint32_t forks; /* that are under way */
    struct sled_control_packet request;
    struct sled_control_packet reply;
    struct sled_sights sights;
    unsigned char library[];
};

/* The linker marks the ends of the courier's section. */
extern const unsigned char courier_code[] __asm__("__start_sled_courier");
extern const unsigned char courier_code_end[] __asm__("__stop_sled_courier");

/* What the borrowed thread calls. `data` is the start of the mapping after the code. */
__attribute__((visibility("hidden"))) void courier_start(void *data);

/* From the address that courier_start has in the process. */
static inline __attribute__((always_inline)) uintptr_t courier_mailbox_at(uintptr_t start)
{
    return (start + COURIER_CODE_SIZE + 63) & ~(uintptr_t)63;
}

#endif
