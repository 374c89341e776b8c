/* Judges a stack by the modules and functions that its frames are in. libc is stripped, so its
   frames are judged by where they stand: a few at the bottom start the thread, those on top may be
   a call that is known to hold nothing, and any in between mean that libc has called back. */
#include "live/hazards.h"

#include <link.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "common/abi/portable.h"
#include "common/abi/wrapper_code.h"

enum {
    /* clone and start_thread; or __libc_start_main and what calls main. */
    STARTING_FRAMES = 2,
};

static const char *const allocating[] = {
    "malloc",        "malloc_*",       "calloc",   "realloc*",  "free",
    "free_*sized",   "cfree",          "memalign", "valloc",    "pvalloc",
    "aligned_alloc", "posix_memalign", "mallopt",  "mallinfo*", "mallctl*",
    "mallocx",       "rallocx",        "xallocx",  "dallocx",   "sdallocx",
    "_Zn[wa]*",      "_Zd[la]*",       NULL};

static const char *const harmless[] = {"accept*",
                                       "clock_gettime",
                                       "clock_nanosleep",
                                       "epoll_*",
                                       "getpid",
                                       "getppid",
                                       "gettimeofday",
                                       "nanosleep",
                                       "poll",
                                       "ppoll",
                                       "pread*",
                                       "pselect",
                                       "pthread_barrier_wait",
                                       "pthread_cond_*",
                                       "pthread_mutex_*lock",
                                       "pthread_rwlock_*lock",
                                       "pthread_spin_lock",
                                       "pwrite*",
                                       "read",
                                       "readv",
                                       "recv*",
                                       "sched_yield",
                                       "select",
                                       "sem_post",
                                       "send*",
                                       "sleep",
                                       "syscall",
                                       "time",
                                       "usleep",
                                       "wait*",
                                       "write",
                                       "writev",
                                       NULL};

static bool is_executable(const struct loaded_module *module)
{
    uint64_t address, size;

    return loaded_segment(module, PT_INTERP, &address, &size) && !strstr(module->path, "/libc");
}

static void add_allocator(struct hazards *hazards, const struct loaded_module *module)
{
    const size_t first = hazards->allocating.count;

    if (!exports_address(module, "calloc") && !exports_address(module, "malloc"))
        return;
    exports_add(module, allocating, &hazards->allocating);
    exports_add_jumps(module, &hazards->allocating, first);
    if (module != hazards->libc && module != hazards->loader &&
        (hazards->allocator == hazards->libc || is_executable(module)))
        hazards->allocator = module;
}

static bool is_allocator_unknown(const struct hazards *hazards)
{
    /* jemalloc, tcmalloc, mimalloc and the sanitizers. */
    static const char *const marks[] = {"mallctl", "tc_malloc", "mi_malloc",
                                        "__sanitizer_get_allocated_size"};

    for (size_t i = 0; i < SLED_COUNT(marks); i++)
        if (exports_address(hazards->allocator, marks[i]))
            return false;
    return hazards->allocator != hazards->libc;
}

static void add_wrappers(struct hazards *hazards, const struct loaded_module *module)
{
    const uint64_t address =
        loaded_is_runtime(module) ? exports_variable(module, SLED_WRAPPER_CODE_NAME) : 0;
    struct code_range ranges[SLED_WRAPPER_RANGES];

    if (!address || !memory_map_read(hazards->loaded->memory, address, ranges, sizeof ranges))
        return;
    for (size_t i = 0; i < SLED_WRAPPER_RANGES; i++)
        *ARRAY_PUSH(&hazards->wrappers) = ranges[i];
}

void hazards_find(struct hazards *hazards, const struct loaded *loaded)
{
    const struct loaded_module *libc = loaded_module_named(loaded, "libc.so.6");
    const struct loaded_module *loader = loaded_module_named(loaded, "ld-linux");

    /* Before glibc 2.34, the files had the version in their names. */
    libc = libc ? libc : loaded_module_named(loaded, "libc-2.");
    loader = loader ? loader : loaded_module_named(loaded, "ld-2.");
    *hazards = (struct hazards){.loaded = loaded,
                                .libc = libc,
                                .loader = loader,
                                .allocator = libc,
                                .loader_state = exports_variable(loader, "_r_debug")};
    for (size_t i = 0; i < loaded->modules.count; i++) {
        add_allocator(hazards, &loaded->modules.items[i]);
        add_wrappers(hazards, &loaded->modules.items[i]);
    }
    hazards->is_allocator_unknown = is_allocator_unknown(hazards);
    if (libc)
        exports_add(libc, harmless, &hazards->harmless);
}

void hazards_free(struct hazards *hazards)
{
    free(hazards->allocating.items);
    free(hazards->harmless.items);
    free(hazards->wrappers.items);
}

static const struct loaded_module *module_of(const struct hazards *hazards,
                                             const struct machine_stack *stack, size_t index)
{
    return loaded_module_at(hazards->loaded, frame_address(&stack->frames.items[index]));
}

static bool is_libc(const struct hazards *hazards, const struct loaded_module *module)
{
    return module && (module == hazards->libc || strcmp(module->path, "[vdso]") == 0 ||
                      strstr(module->path, "/libpthread"));
}

/* A wrapper that is in a call. If that is of the runtime's own code, the next frame shows it. */
static bool is_wrapper(const struct hazards *hazards, const struct machine_stack *stack,
                       size_t index)
{
    return index && ranges_hold(&hazards->wrappers, frame_address(&stack->frames.items[index]));
}

/* A fork that is to start over has not slept, and holds all of the allocator's locks. */
static bool is_sleeping(const struct cpu_syscall *call)
{
    return call->number >= 0 && call->result >= RESTART_FOR_THE_REST &&
           call->result <= RESTART_IF_ASKED && call->result != RESTART_ALWAYS;
}

/* Condition variables, semaphores and joins use another operation. */
static bool waits_for_lock(const struct cpu_syscall *call)
{
    return call->number == SYS_futex &&
           (call->arguments[1] & (uint64_t)FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET;
}

/* What any one frame shows, wherever it stands. The loader is outermost when it runs the program.
 */
static enum hazard hazard_of_frames(const struct hazards *hazards,
                                    const struct machine_stack *stack, bool minds_loader)
{
    enum hazard worst = HAZARD_NONE;

    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct stack_frame *frame = &stack->frames.items[i];
        const struct loaded_module *module = module_of(hazards, stack, i);
        const enum hazard hazard =
            minds_loader && module == hazards->loader                     ? HAZARD_LOADER
            : ranges_hold(&hazards->allocating, frame_address(frame))     ? HAZARD_ALLOCATOR
            : i && frame->is_interrupted                                  ? HAZARD_SIGNAL_HANDLER
            : !module                                                     ? HAZARD_UNWINDING
            : loaded_is_runtime(module) && !is_wrapper(hazards, stack, i) ? HAZARD_RUNTIME
                                                                          : HAZARD_NONE;

        worst = hazard > worst ? hazard : worst;
    }
    return worst;
}

/* A thread that lives in dlopen is seldom anywhere else. While that opens its first file it has
   changed nothing yet, and the locks that it holds are recursive. */
static bool is_about_to_load(const struct hazards *hazards, const struct machine_stack *stack,
                             const struct cpu_syscall *call)
{
    struct r_debug state;

    /* Version 2 means further namespaces, each with a state of its own. */
    return (call->number == SYS_openat || call->number == SYS_read) && stack->is_whole &&
           !hazards->is_allocator_unknown && module_of(hazards, stack, 0) == hazards->loader &&
           !hazard_of_frames(hazards, stack, false) &&
           memory_map_read(hazards->loaded->memory, hazards->loader_state, &state, sizeof state) &&
           state.r_version == 1 && state.r_state == RT_CONSISTENT;
}

enum hazard hazard_of_borrowing(const struct hazards *hazards, const struct machine_stack *stack,
                                const struct cpu_syscall *call, bool trusts_rest)
{
    const enum hazard plain = hazard_of_frames(hazards, stack, true);
    size_t top = 0, end = stack->frames.count;

    if (is_about_to_load(hazards, stack, call))
        return HAZARD_NONE;
    if (plain && plain != HAZARD_UNWINDING)
        return plain;
    if (!end || ((plain || !stack->is_whole) && !trusts_rest))
        return HAZARD_UNWINDING;
    /* The main thread starts in the executable. */
    end -= stack->is_whole && !is_libc(hazards, module_of(hazards, stack, end - 1));
    for (size_t i = 0;
         i < STARTING_FRAMES && end && is_libc(hazards, module_of(hazards, stack, end - 1)); i++)
        end--;
    while (top < end && is_libc(hazards, module_of(hazards, stack, top)))
        top++;
    for (size_t i = top; i < end; i++)
        if (is_libc(hazards, module_of(hazards, stack, i)))
            return HAZARD_LIBC;
    if (!end)
        return HAZARD_LIBC;

    size_t caller = top;

    while (caller < end && is_wrapper(hazards, stack, caller))
        caller++;

    const struct loaded_module *innermost = caller < end ? module_of(hazards, stack, caller) : NULL;

    /* An allocator's library has threads and destructors of its own. A sanitizer's is on the way to
       every sleep. */
    if (innermost && innermost == hazards->allocator && !innermost->has_sleds &&
        !is_executable(innermost) && (!is_sleeping(call) || call->number == SYS_futex))
        return HAZARD_ALLOCATOR;
    return !top || (is_sleeping(call) && !waits_for_lock(call)) ||
                   ranges_hold(&hazards->harmless, frame_address(&stack->frames.items[top - 1]))
               ? HAZARD_NONE
               : HAZARD_LIBC;
}

enum hazard hazard_of_sleeper(const struct hazards *hazards, const struct machine_stack *stack,
                              const struct cpu_syscall *call)
{
    const enum hazard hazard = hazard_of_frames(hazards, stack, true);
    size_t top = 0;

    if (hazard != HAZARD_LOADER && hazard != HAZARD_ALLOCATOR)
        return HAZARD_NONE;
    while (top + 1 < stack->frames.count && is_libc(hazards, module_of(hazards, stack, top)) &&
           !(top && stack->frames.items[top].is_interrupted))
        top++;

    /* One that only waits for the lock is no obstacle: its holder is. */
    const bool is_handler = top && stack->frames.items[top].is_interrupted;
    const bool is_constructor =
        hazard == HAZARD_LOADER && module_of(hazards, stack, top) != hazards->loader;

    return waits_for_lock(call) && !is_handler && !is_constructor ? HAZARD_NONE : hazard;
}

const char *hazard_text(enum hazard hazard)
{
    static const char *const texts[HAZARDS] = {
        [HAZARD_NONE] = "not to be found",
        [HAZARD_LIBC] = "inside the C library",
        [HAZARD_RUNTIME] = "inside Sled",
        [HAZARD_UNWINDING] = "on a stack that cannot be unwound",
        [HAZARD_STACK_SPACE] = "short of stack",
        [HAZARD_SYSTEM_CALL] = "in a system call that cannot be interrupted unnoticed",
        [HAZARD_SIGNAL_HANDLER] = "inside a signal handler",
        [HAZARD_ALLOCATOR] = "inside the memory allocator",
        [HAZARD_LOADER] = "inside the dynamic loader",
        [HAZARD_SUSPENDED] = "stopped by a signal",
    };

    return texts[hazard];
}
