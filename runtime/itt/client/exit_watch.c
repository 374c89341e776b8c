/* Exit handlers run in reverse, so one of ours is registered after each of the library's. To see
   those, its own table of imports is pointed here; no other module's is touched. */
#include "itt/client/exit_watch.h"

#include "os/system.h"
#include "program/image.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int __cxa_atexit(void (*handler)(void *), void *argument, void *module);

typedef void destructor(void);

static struct watch {
    const void *library;
    void (*closing)(void);
    destructor *first_destructor;
} watches[WATCHED_LIBRARIES];

struct stand_ins {
    __typeof__(__cxa_atexit) *at_exit;
    __typeof__(on_exit) *on_exit;
    destructor *destruct;
};

static void run_closing(void *watch)
{
    ((const struct watch *)watch)->closing();
}

static int follow(int failure, enum watched_library which, void *module)
{
    for (size_t i = 0; i < WATCHED_LIBRARIES && !failure; i++)
        if (watches[i].library == watches[which].library) /* one may be both */
            __cxa_atexit(run_closing, &watches[i], module);
    return failure;
}

/* They are not told who calls them, so each library has its own. */
#define STAND_INS(name, which)                                                       \
    static int name##_at_exit(void (*handler)(void *), void *argument, void *module) \
    {                                                                                \
        return follow(__cxa_atexit(handler, argument, module), which, module);       \
    }                                                                                \
    static int name##_on_exit(void (*handler)(int, void *), void *argument)          \
    {                                                                                \
        return follow(on_exit(handler, argument), which, NULL);                      \
    }                                                                                \
    static void name##_destruct(void)                                                \
    {                                                                                \
        watches[which].closing();                                                    \
        watches[which].first_destructor();                                           \
    }
STAND_INS(collector, WATCHED_COLLECTOR)
STAND_INS(profiler, WATCHED_PROFILER)

static const struct stand_ins stand_ins[WATCHED_LIBRARIES] = {
    [WATCHED_COLLECTOR] = {collector_at_exit, collector_on_exit, collector_destruct},
    [WATCHED_PROFILER] = {profiler_at_exit, profiler_on_exit, profiler_destruct},
};

static const ElfW(Phdr) * segment_of_type(const struct image *image, uint32_t type)
{
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == type)
            return &image->segments[i];
    return NULL;
}

/* 0 if there is none. */
static uintptr_t dynamic_value(const struct image *image, int64_t tag)
{
    const ElfW(Phdr) *segment = segment_of_type(image, PT_DYNAMIC);

    if (!segment)
        return 0;
    for (const ElfW(Dyn) *entry = (void *)(image->bias + segment->p_vaddr); entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates only some entries, and only where the dynamic section is writable. */
static void *dynamic_table(const struct image *image, int64_t tag)
{
    const uintptr_t address = dynamic_value(image, tag);

    return (void *)(address && address < image->bias ? address + image->bias : address);
}

static void replace(const struct image *image, uintptr_t slot, uintptr_t function)
{
    const ElfW(Phdr) *segment = image_segment(image, slot, sizeof function);
    const ElfW(Phdr) *sealed = segment_of_type(image, PT_GNU_RELRO);
    const uintptr_t page = round_down(slot, page_size);
    const uintptr_t start = sealed ? image->bias + sealed->p_vaddr : 0;
    const bool is_sealed = sealed && page >= round_down(start, page_size) &&
                           page < round_down(start + sealed->p_memsz, page_size);

    if (!segment || !(segment->p_flags & PF_W) ||
        (is_sealed && sys_mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0))
        return;
    __atomic_store_n((uintptr_t *)slot, function, __ATOMIC_RELEASE);
    if (is_sealed)
        sys_mprotect(page, page_size, PROT_READ);
}

/* Returns whether these relocations import __cxa_atexit, as atexit and static C++ objects do. */
static bool divert_imports(const struct image *image, int64_t table_tag, int64_t size_tag,
                           const struct stand_ins *to)
{
    const ElfW(Rela) *table = dynamic_table(image, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(image, DT_SYMTAB);
    const char *strings = dynamic_table(image, DT_STRTAB);
    const size_t count =
        table && symbols && strings ? dynamic_value(image, size_tag) / sizeof *table : 0;
    bool found = false;

    for (size_t i = 0; i < count; i++) {
        const char *name = strings + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
        const uintptr_t function = strcmp(name, "__cxa_atexit") == 0 ? (uintptr_t)to->at_exit
                                   : strcmp(name, "on_exit") == 0    ? (uintptr_t)to->on_exit
                                                                     : 0;

        if (function)
            replace(image, image->bias + table[i].r_offset, function);
        found |= function == (uintptr_t)to->at_exit;
    }
    return found;
}

/* Destructors run from the end of their table. */
static void divert_destructor(const struct image *image, enum watched_library which)
{
    destructor **table = dynamic_table(image, DT_FINI_ARRAY);
    const size_t count = dynamic_value(image, DT_FINI_ARRAYSZ) / sizeof *table;

    if (!table || !count)
        return;
    watches[which].first_destructor = table[count - 1];
    replace(image, (uintptr_t)&table[count - 1], (uintptr_t)stand_ins[which].destruct);
}

void exit_watch(enum watched_library which, const void *address, void (*closing)(void))
{
    const struct stand_ins *to = &stand_ins[which];
    struct image image;

    if (!address || !image_find((uintptr_t)address, &image))
        return;
    watches[which].closing = closing;
    watches[which].library = image.segments;
    divert_destructor(&image, which);

    const bool calls = divert_imports(&image, DT_JMPREL, DT_PLTRELSZ, to);

    /* This one comes before those that its constructors, or an earlier client, had it register. */
    if (divert_imports(&image, DT_RELA, DT_RELASZ, to) || calls)
        atexit(closing);
}
