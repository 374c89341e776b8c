/* A collector that could come by the address of other code in any way but a call through its PLT is
   left as it is, and cancellation is then held at each of its calls.

   So it is in a process that is seen to cancel threads. No outlet stands before a signal handler
   without sleds, which may interrupt the collector and reach a cancellation point. */
#include "imports/collector.h"

#include "arch/linkage.h"
#include "callout/outlets.h"
#include "imports/symbols.h"
#include "imports/words.h"
#include "itt/client/client.h"
#include "itt/client/loader_lock.h"
#include "os/loader.h"
#include "os/lock.h"
#include "os/message.h"

#include <errno.h>
#include <string.h>

enum import {
    IMPORT_HARMLESS,
    IMPORT_NEEDS_OUTLET,
    IMPORT_IS_WAY_OUT, /* and no outlet can stand in it */
};

struct fitting {
    struct objects objects;
    const struct object *collector;
    const char *obstacle; /* a symbol */
};

/* In these lists, a last `*` stands for anything. */
static bool is_among(const char *name, const char *const *names)
{
    for (; *names; names++) {
        const size_t length = strlen(*names);

        if ((*names)[length - 1] == '*' ? strncmp(name, *names, length - 1) == 0
                                        : strcmp(name, *names) == 0)
            return true;
    }
    return false;
}

/* What a collector may use for each task, and can never act on a cancellation; and what compilers
   import unasked. */
static const char *const harmless[] = {
    "clock_gettime",  "gettimeofday",     "getpid",           "gettid",
    "sched_getcpu",   "syscall",          "memcpy",           "memmove",
    "memset",         "memcmp",           "memchr",           "strlen",
    "strnlen",        "strcmp",           "strncmp",          "strchr",
    "strcpy",         "strncpy",          "__memcpy_chk",     "__memset_chk",
    "malloc",         "calloc",           "realloc",          "free",
    "pthread_self",   "pthread_mutex_*",  "pthread_spin_*",   "pthread_getspecific",
    "__tls_get_addr", "__errno_location", "__stack_chk_fail", "__cxa_atexit",
    "on_exit",        "__cxa_finalize",   "__getauxval",      NULL};
static const char *const variables[] = {"stdin",     "stdout",  "stderr", "__stack_chk_guard",
                                        "__environ", "environ", NULL};
static const char *const used_at_loading[] = {"__gmon_start__", "_ITM_*", NULL};
static const char *const c_libraries[] = {"libc.so.6",  "libm.so.6", "libpthread.so.0",
                                          "librt.so.1", "ld-linux*", NULL};
static const char *const find_code[] = {"dl*", "_dl_*", NULL};
static const char *const usual_exports[] = {
    "__itt_*", "NotifyEvent", "Initialize", "_init", "_fini", "_edata", "_end", "__bss_*", NULL};

static enum import judge_import(const struct fitting *fitting, const ElfW(Rela) * row)
{
    const struct object *collector = fitting->collector;
    const uint32_t index = (uint32_t)ELF64_R_SYM(row->r_info);
    const char *name = collector->strings + collector->symbols[index].st_name;

    if (!*name || is_among(name, variables) || is_among(name, used_at_loading))
        return IMPORT_HARMLESS;

    const struct object *definer = symbols_find_definer(&fitting->objects, collector, index);
    const bool is_libc = definer && is_among(definer->soname, c_libraries);

    if (definer == collector || (is_libc && is_among(name, harmless)))
        return IMPORT_HARMLESS;
    /* Any other library may hand out pointers to its code, as in a C++ object. */
    return (is_libc || is_among(name, harmless)) && !is_among(name, find_code) &&
                   linkage_slot_kind((uint32_t)ELF64_R_TYPE(row->r_info)) == SLOT_FOR_CALLS
               ? IMPORT_NEEDS_OUTLET
               : IMPORT_IS_WAY_OUT;
}

/* Of the symbols up to the last that is exported. */
static uint32_t count_symbols(const struct object *object)
{
    const uint32_t *const head = object->gnu_hash;

    if (!head)
        return object->hash ? object->hash[1] : 0;

    const uint32_t *const buckets = head + 4 + head[2] * (sizeof(uintptr_t) / sizeof *head);
    const uint32_t *const chains = buckets + head[0];
    uint32_t last = 0;

    for (uint32_t i = 0; i < head[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last && !(chains[last - head[1]] & 1))
        last++;
    return last + 1;
}

/* Through an export of its own, the program could give it a callback. */
static const char *unusual_export(const struct object *collector)
{
    const uint32_t count = count_symbols(collector);

    for (uint32_t i = 1; i < count; i++) {
        const ElfW(Sym) *symbol = &collector->symbols[i];
        const char *name = collector->strings + symbol->st_name;

        if (symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS && *name &&
            !is_among(name, usual_exports))
            return name;
    }
    return NULL;
}

static bool fit_outlet(const struct fitting *fitting, const ElfW(Rela) * row)
{
    const struct object *collector = fitting->collector;
    const uintptr_t slot = collector->image.bias + row->r_offset;
    const uintptr_t value = *(const uintptr_t *)slot;
    uintptr_t target = value;

    /* It is unbound. Another thread that is binding it now would write over the outlet. */
    if (objects_find_code(&fitting->objects, value) == collector)
        target = system_is_single_threaded() ? symbols_predict(&fitting->objects, collector,
                                                               (uint32_t)ELF64_R_SYM(row->r_info))
                                             : 0;

    const uintptr_t outlet = target ? outlets_add(target) : 0;
    struct pen pen = {.image = &collector->image};
    const bool fitted =
        outlet && words_replace(&pen, slot, sizeof outlet, value, outlet) == WORD_CHANGED;

    words_finish(&pen);
    return fitted;
}

/* Returns the first import that is a way out, or that cannot be fitted if that is asked for. */
static const char *visit_imports(const struct fitting *fitting, bool fit)
{
    const struct object *collector = fitting->collector;

    for (size_t table = 0; table < SLED_COUNT(collector->tables); table++) {
        for (size_t i = 0; i < collector->tables[table].count; i++) {
            const ElfW(Rela) *row = &collector->tables[table].rows[i];
            const enum import import = judge_import(fitting, row);

            if (import == IMPORT_IS_WAY_OUT ||
                (import == IMPORT_NEEDS_OUTLET && fit && !fit_outlet(fitting, row)))
                return collector->strings + collector->symbols[ELF64_R_SYM(row->r_info)].st_name;
        }
    }
    return NULL;
}

static void fit_job(void *argument)
{
    struct fitting *fitting = argument;

    lock(LOCK_CONTROL);
    fitting->obstacle = visit_imports(fitting, true);
    if (!fitting->obstacle)
        outlets_rely(true);
    unlock(LOCK_CONTROL);
}

static bool cancels(const struct object *object)
{
    for (size_t table = 0; table < SLED_COUNT(object->tables); table++) {
        for (size_t i = 0; i < object->tables[table].count; i++) {
            const size_t index = ELF64_R_SYM(object->tables[table].rows[i].r_info);

            if (index && object->symbols[index].st_shndx == SHN_UNDEF &&
                strcmp(object->strings + object->symbols[index].st_name, "pthread_cancel") == 0) {
                VERBOSE("cancellation is disabled at each call of the collector, because %s "
                        "imports pthread_cancel",
                        *object->path ? object->path : "the program");
                return true;
            }
        }
    }
    return false;
}

static bool any_cancels(const struct objects *objects)
{
    for (uint32_t i = 0; i < objects->count; i++)
        if (cancels(&objects->items[i]))
            return true;
    return false;
}

static void notice_start(uintptr_t inside)
{
    const int error_number = errno;
    struct object arrival;

    if (outlets_are_relied_on() && (!object_find(inside, &arrival) || cancels(&arrival)))
        outlets_rely(false);
    errno = error_number;
}

/* NULL if the library that was named has left the tasks to another, which it may call back. */
static const struct object *find_collector(const struct objects *objects)
{
    const struct object *collector = objects_find_code(objects, itt_collector_address());

    return collector == objects_find_code(objects, (uintptr_t)itt.task_begin) &&
                   collector == objects_find_code(objects, (uintptr_t)itt.task_end)
               ? collector
               : NULL;
}

static void fit_locked(void *unused)
{
    static bool tried;
    struct fitting fitting = {0};

    (void)unused;
    if (tried)
        return;
    tried = true;
    loader_watch_modules(WATCHER_OF_CANCELLERS, notice_start);
    if (outlets_find_word() && objects_list(&fitting.objects))
        fitting.collector = find_collector(&fitting.objects);
    if (fitting.collector && !(fitting.obstacle = visit_imports(&fitting, false)) &&
        !(fitting.obstacle = unusual_export(fitting.collector)) && !any_cancels(&fitting.objects))
        job_run(fit_job, &fitting);
    if (fitting.obstacle)
        VERBOSE("cancellation is disabled at each call of the collector, because of its symbol %s",
                fitting.obstacle);
    objects_free(&fitting.objects);
}

static void fit_preserved(void *unused)
{
    loader_lock_run(fit_locked, unused);
}

void collector_fit_outlets(void)
{
    context_call_preserving(fit_preserved, NULL);
}
