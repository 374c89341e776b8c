/* Makes the planned changes, keeps them up, and undoes them. */
#include "imports/importers.h"

#include "imports/bindings.h"
#include "imports/words.h"
#include "os/array.h"
#include "os/memory.h"
#include "os/message.h"
#include "os/system.h"

enum {
    FIRST_CAPACITY = 16,
};

static struct importer *importers;
static struct importer *retired; /* of ended sessions, with only their closing slots redirected */

static struct hook {
    struct hook *next;
    uintptr_t slot;
    uintptr_t value;
    uintptr_t target;
} * hooks;

static uintptr_t read_slot(uintptr_t slot)
{
    return __atomic_load_n((const uintptr_t *)slot, __ATOMIC_RELAXED);
}

static void forget(struct importer **link)
{
    struct importer *importer = *link;

    *link = importer->next;
    if (importer->changes)
        memory_free(importer->changes, importer->capacity * sizeof *importer->changes);
    memory_free(importer, sizeof *importer);
}

/* A destructor that calls dlopen can have a closing library looked at again, so this asks. */
static bool is_alive(const struct importer *importer)
{
    return importer->is_permanent || (!importer->is_closed && importer->closing_slot &&
                                      system_readable(importer->closing_slot) &&
                                      bindings_at(read_slot(importer->closing_slot)));
}

/* Not by its segments, which are its own to unmap. */
static bool holds(const struct importer *importer, uintptr_t address)
{
    return address >= importer->low && address < importer->high;
}

struct importer *importers_add(const struct object *object)
{
    struct importer *importer = memory_allocate(sizeof *importer);

    if (!importer)
        return NULL;
    *importer = (struct importer){.image = object->image,
                                  .low = UINTPTR_MAX,
                                  .dynamic = object->dynamic,
                                  .path = object->path,
                                  .is_permanent = object_is_permanent(object)};
    for (size_t i = 0; i < object->image.segment_count; i++) {
        const ElfW(Phdr) *segment = &object->image.segments[i];
        const uintptr_t low = object->image.bias + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && low < importer->low)
            importer->low = low;
        if (segment->p_type == PT_LOAD)
            importer->high = low + segment->p_memsz;
    }
    for (struct importer **link = &importers; *link;) {
        if ((*link)->low < importer->high && importer->low < (*link)->high && !is_alive(*link))
            forget(link);
        else
            link = &(*link)->next;
    }
    importer->next = importers;
    importers = importer;
    return importer;
}

bool importers_know(uintptr_t address)
{
    for (const struct importer *importer = importers; importer; importer = importer->next)
        if (holds(importer, address) && is_alive(importer))
            return true;
    return false;
}

bool importers_have_seen(const void *dynamic)
{
    for (const struct importer *importer = importers; importer; importer = importer->next)
        if (importer->dynamic == dynamic)
            return true;
    return false;
}

void importer_plan(struct importer *importer, const struct redirection *change, struct gaps *gaps)
{
    if (importer->count == importer->capacity) {
        struct redirection *changes =
            array_grow(importer->changes, &importer->capacity, sizeof *change, FIRST_CAPACITY);

        if (!changes) {
            gaps_add(gaps, GAP_TOO_MANY, change->wish.symbol);
            return;
        }
        importer->changes = changes;
    }
    importer->changes[importer->count++] = *change;
}

static size_t size_of(const struct redirection *change)
{
    return change->is_code ? sizeof(uint32_t) : sizeof(uintptr_t);
}

static void make(struct pen *pen, struct redirection *change, struct gaps *gaps)
{
    const enum word_change result =
        words_replace(pen, change->address, size_of(change), change->original, change->replacement);

    if (result == WORD_UNWRITABLE) {
        gaps_add(gaps, GAP_UNWRITABLE, change->wish.symbol);
        change->replacement = 0;
    }
}

static enum word_change undo(struct pen *pen, const struct redirection *change)
{
    return words_replace(pen, change->address, size_of(change), change->replacement,
                         change->original);
}

/* The slot no longer leads to the wrapper. A resolver that was running as it was changed has bound
   it, or a lazy thunk has had that done; or else another tool has hooked it. */
static void take_again(struct pen *pen, struct redirection *change, uintptr_t value, bool is_late,
                       struct gaps *gaps)
{
    if (change->target && is_late)
        gaps_add(gaps, GAP_OVERWRITTEN, change->wish.symbol);
    if (change->target && value != change->target)
        return;
    if (!change->target)
        change->replacement = wrappers_choose(&change->wish, value, gaps);
    change->original = change->target = value;
    if (change->replacement)
        make(pen, change, gaps);
}

static void revisit(struct importer *importer, bool is_late, struct gaps *gaps)
{
    struct pen pen = {.image = &importer->image};

    for (uint32_t i = 0; i < importer->count; i++) {
        struct redirection *change = &importer->changes[i];

        if (change->is_code || !change->replacement)
            continue;
        if (read_slot(change->address) != change->replacement)
            take_again(&pen, change, read_slot(change->address), is_late, gaps);

        struct binding *binding = bindings_at(change->replacement);

        if (!binding || binding->kind != BINDING_PLAIN)
            continue;
        binding_find_twin(binding);
        if (binding_is_redundant(binding) && undo(&pen, change) == WORD_CHANGED)
            change->replacement = 0;
    }
    words_finish(&pen);
}

void importer_apply(struct importer *importer, struct gaps *gaps)
{
    struct pen pen = {.image = &importer->image};

    for (uint32_t i = 0; i < importer->count; i++)
        make(&pen, &importer->changes[i], gaps);
    words_finish(&pen);
    revisit(importer, false, gaps);
}

void importers_revisit(void)
{
    for (struct importer *importer = importers; importer; importer = importer->next) {
        struct gaps gaps = {0};

        if (!is_alive(importer))
            continue;
        revisit(importer, true, &gaps);
        gaps_report(&gaps, importer->path);
    }
}

void importers_close(uintptr_t address)
{
    for (struct importer *importer = importers; importer; importer = importer->next)
        importer->is_closed |= holds(importer, address);
    for (struct importer *importer = retired; importer; importer = importer->next)
        importer->is_closed |= holds(importer, address);
}

static void remember_hook(const struct redirection *change)
{
    const uintptr_t value = read_slot(change->address);
    struct hook *hook =
        change->target && value != change->target ? memory_allocate(sizeof *hook) : NULL;

    if (hook) {
        *hook = (struct hook){hooks, change->address, value, change->target};
        hooks = hook;
    }
}

static bool tells_of_closing(const struct redirection *change)
{
    const struct binding *binding = change->is_code ? NULL : bindings_at(change->replacement);

    return binding && binding->kind == BINDING_CLOSING;
}

static void put_back(const struct importer *importer, bool closing_slots)
{
    struct pen pen = {.image = &importer->image};
    bool is_stuck = false;

    for (uint32_t i = importer->count; i--;) {
        const struct redirection *change = &importer->changes[i];
        const enum word_change result =
            change->replacement && tells_of_closing(change) == closing_slots ? undo(&pen, change)
                                                                             : WORD_CHANGED;

        is_stuck |= result == WORD_UNWRITABLE;
        if (result == WORD_DIFFERS && !change->is_code)
            remember_hook(change);
    }
    words_finish(&pen);
    if (is_stuck)
        message("%s: its pages can no longer be made writable, so its library calls go on through "
                "wrappers that record nothing",
                importer->path);
}

void importers_put_back(void)
{
    while (importers) {
        struct importer *importer = importers;

        if (is_alive(importer))
            put_back(importer, false);
        if (!is_alive(importer) || !importer->closing_slot) {
            forget(&importers);
            continue;
        }
        importers = importer->next;
        importer->next = retired;
        __atomic_store_n(&retired, importer, __ATOMIC_RELEASE);
    }
}

bool importers_await_release(void)
{
    return __atomic_load_n(&retired, __ATOMIC_ACQUIRE);
}

void importers_release(void)
{
    while (retired) {
        if (is_alive(retired))
            put_back(retired, true);
        forget(&retired);
    }
}

uintptr_t importers_target_behind_hook(uintptr_t slot)
{
    for (const struct hook *hook = hooks; hook; hook = hook->next)
        if (hook->slot == slot && hook->value == read_slot(slot))
            return hook->target;
    return 0;
}
