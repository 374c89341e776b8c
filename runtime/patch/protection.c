/* Remembers each run of pages as it makes it writable. Code stays executable throughout, since
   threads are running it. */
#include "patch/protection.h"

#include "os/mappings.h"
#include "os/memory.h"
#include "patch/stubs.h"

#include <errno.h>
#include <sys/mman.h>

struct run {
    uintptr_t low;
    uintptr_t high;
    int protection;
    struct run *next;
};

/* The runs of one segment, as they are found. */
struct survey {
    uintptr_t from;
    uintptr_t to;
    int extra_protection;
    long error;
};

static struct run *runs;

static long protect(uintptr_t low, uintptr_t high, int protection)
{
    low = round_down(low, page_size);
    return sys_mprotect(low, round_up(high, page_size) - low, protection);
}

/* Takes the pages up to `high`. Those that are writable need no change. */
static void add_run(struct survey *survey, uintptr_t high, int protection)
{
    const uintptr_t low = survey->from;

    survey->from = high < survey->to ? high : survey->to;
    if (protection & PROT_WRITE || low >= survey->from)
        return;

    struct run *run = memory_allocate(sizeof *run);

    if (!run) {
        survey->error = -ENOMEM;
        return;
    }
    *run = (struct run){low, survey->from,
                        protection | (protection & PROT_EXEC ? survey->extra_protection : 0), runs};
    runs = run;
}

static void add_mapping(const struct mapping *mapping, void *argument)
{
    struct survey *survey = argument;

    if (mapping->low > survey->from)
        survey->error = -ENOMEM;
    add_run(survey, mapping->high, mapping->protection);
}

static long survey_segment(const struct module *module, const ElfW(Phdr) * segment)
{
    const uintptr_t start = module->image.bias + segment->p_vaddr, end = start + segment->p_memsz;
    const uintptr_t low = start > module->code_low ? start : module->code_low;
    const uintptr_t high = end < module->code_high ? end : module->code_high;
    struct survey survey = {round_down(low, page_size), round_up(high, page_size),
                            module->image.extra_protection, 0};

    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || low >= high)
        return 0;
    if (!module->is_library ||
        module->descriptor != __atomic_load_n(&module_arriving, __ATOMIC_RELAXED))
        mappings_visit(survey.from, survey.to, add_mapping, &survey);
    /* Where the kernel was not asked or did not say, the file's word has to do. */
    add_run(&survey, survey.to, PROT_READ | PROT_EXEC | (segment->p_flags & PF_W ? PROT_WRITE : 0));
    return survey.error;
}

static long protect_stubs(const struct module *module, size_t area, int extra)
{
    return protect(stub_address(module->stubs.areas[area], 0),
                   stub_address(module->stubs.areas[area], module->sled_count),
                   PROT_READ | PROT_EXEC | extra);
}

long protection_lift(const struct module *module)
{
    long error = 0;

    runs = NULL;
    for (size_t i = 0; i < module->image.segment_count && !error; i++)
        error = survey_segment(module, &module->image.segments[i]);
    for (size_t i = 0; i < module->stubs.area_count && !error; i++)
        error = protect_stubs(module, i, PROT_WRITE);
    for (const struct run *run = runs; run && !error; run = run->next)
        error = protect(run->low, run->high, run->protection | PROT_READ | PROT_WRITE);
    return error;
}

void protection_restore(const struct module *module)
{
    for (size_t i = 0; i < module->stubs.area_count; i++)
        protect_stubs(module, i, 0);
    for (struct run *next; runs; runs = next) {
        next = runs->next;
        protect(runs->low, runs->high, runs->protection);
        memory_free(runs, sizeof *runs);
    }
}
