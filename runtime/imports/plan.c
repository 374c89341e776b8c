/* Goes through a module's relocations. */
#include "imports/plan.h"

#include "imports/bindings.h"
#include "imports/importers.h"
#include "imports/listed.h"
#include "imports/shared_slots.h"
#include "imports/symbols.h"
#include "session/state.h"

#include <string.h>

#define CLOSING_FUNCTION "__cxa_finalize"

enum {
    LONGEST_LAZY_STUB = 16,
};

struct plan {
    const struct objects *objects;
    const struct object *object;
    struct importer *importer;
    uintptr_t closing_function;
    struct gaps gaps;
    struct shared_slots shared;
};

/* One relocation that names a symbol. */
struct import {
    uintptr_t slot;
    enum slot_kind kind;
    uint32_t index;
    const ElfW(Sym) * symbol;
    const char *name;
};

static uintptr_t value_in(const struct import *import)
{
    return __atomic_load_n((const uintptr_t *)import->slot, __ATOMIC_RELAXED);
}

static void visit_imports(struct plan *plan, void (*visit)(struct plan *, const struct import *))
{
    const struct object *object = plan->object;

    for (size_t table = 0; table < SLED_COUNT(object->tables); table++) {
        const struct relocations relocations = object->tables[table], calls = object->tables[1];

        for (size_t i = 0; i < relocations.count; i++) {
            const ElfW(Rela) *row = &relocations.rows[i];
            const uint32_t index = (uint32_t)ELF64_R_SYM(row->r_info);
            const ElfW(Sym) *symbol = &object->symbols[index];

            /* Some linkers count the second table as a part of the first. */
            if (index && (table || row < calls.rows || row >= calls.rows + calls.count))
                visit(plan,
                      &(const struct import){object->image.bias + row->r_offset,
                                             linkage_slot_kind(ELF64_R_TYPE(row->r_info)), index,
                                             symbol, object->strings + symbol->st_name});
        }
    }
}

/* The table of addresses comes first, and is never bound lazily. */
static void plan_closing(struct plan *plan, const struct import *import)
{
    if (import->kind == SLOT_OF_DATA || strcmp(import->name, CLOSING_FUNCTION) != 0)
        return;
    if (import->kind == SLOT_WITH_ADDRESS)
        plan->closing_function = wrappers_unwrap(value_in(import));

    const uintptr_t target = plan->closing_function;
    const struct redirection change = {import->slot, value_in(import),
                                       target ? bindings_thunk(BINDING_CLOSING, 0, target) : 0,
                                       target, .wish.symbol = CLOSING_FUNCTION};

    if (!change.replacement)
        return;
    importer_plan(plan->importer, &change, &plan->gaps);
    if (import->kind == SLOT_WITH_ADDRESS)
        plan->importer->closing_slot = import->slot;
}

static bool is_function(const struct plan *plan, const struct import *import)
{
    const unsigned type = ELF64_ST_TYPE(import->symbol->st_info);

    return import->kind == SLOT_FOR_CALLS || type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && import->kind == SLOT_WITH_ADDRESS &&
            objects_find_code(plan->objects, value_in(import)));
}

static const char *library_of(const struct plan *plan, const struct import *import)
{
    const struct object *library = symbols_find_definer(plan->objects, plan->object, import->index);

    return library ? library->path : "";
}

static bool is_listed(const struct plan *plan, const struct import *import)
{
    const bool is_code = is_function(plan, import);
    const enum listing listing = listed_match(
        import->name, listed_names_modules() ? library_of(plan, import) : NULL, is_code);

    if (listing == UNLISTED || (!is_code && listing != LISTED_BY_NAME) ||
        (listing == LISTED_IN_BULK && listed_is_plumbing(import->name)))
        return false;

    const char *objection = !is_code ? "it is no function"
                            : linkage_has_own_convention(import->symbol)
                                ? "it has a calling convention of its own"
                                : listed_objection(import->name);

    if (objection)
        gaps_say("libcalls= does not record %.300s: %s", import->name, objection);
    return !objection;
}

static enum lazy_stub lazy_stub_at(const struct plan *plan, const struct import *import,
                                   uintptr_t value)
{
    return import->kind == SLOT_FOR_CALLS &&
                   image_segment(&plan->object->image, value, LONGEST_LAZY_STUB)
               ? linkage_lazy_stub(value)
               : LAZY_NONE;
}

/* Calls of an executable's stand-in go on through its own slot. */
static bool needs_no_wrapper(const struct plan *plan, const struct import *import, uintptr_t target)
{
    const struct object *library = objects_find_code(plan->objects, target);

    return library && (library->is_own || symbols_is_stand_in(library, import->name, target));
}

static bool is_skipped(const struct wish *wish)
{
    return !wish->row && wish->function && !named_function_is_recorded(wish->function);
}

static void plan_slot(struct plan *plan, const struct import *import, struct wish wish)
{
    const uintptr_t value = value_in(import), hooked = importers_target_behind_hook(import->slot);
    const uintptr_t unwrapped = hooked ? hooked : wrappers_unwrap(value);
    const enum lazy_stub lazy = lazy_stub_at(plan, import, unwrapped);
    const uintptr_t target =
        lazy ? symbols_predict(plan->objects, plan->object, import->index) : unwrapped;

    if (!value || needs_no_wrapper(plan, import, target))
        return;
    if (!target && lazy == LAZY_UNCALLABLE) {
        gaps_add(&plan->gaps, GAP_UNBOUND, import->name);
        return;
    }
    wrappers_admit(&wish, target, library_of(plan, import));
    if (hooked || is_skipped(&wish))
        return;

    const struct redirection change = {import->slot, value,
                                       target ? wrappers_choose(&wish, target, &plan->gaps)
                                              : wrappers_choose_lazy(&wish, unwrapped, &plan->gaps),
                                       target, .wish = wish};
    const struct binding *binding = bindings_at(change.replacement);

    if (!change.replacement || (binding && binding_is_redundant(binding)))
        return;
    if (import->kind == SLOT_FOR_CALLS)
        importer_plan(plan->importer, &change, &plan->gaps);
    else
        shared_slots_add(&plan->shared, &change, &plan->gaps);
}

static void plan_import(struct plan *plan, const struct import *import)
{
    const struct wish wish = {.symbol = import->name,
                              .row = session_options()->waits && is_function(plan, import)
                                         ? wrappers_row(import->name)
                                         : NULL,
                              .is_listed = is_listed(plan, import)};

    if (!wish.row && !wish.is_listed)
        return;
    if (!plan->importer->is_permanent && !plan->importer->closing_slot)
        gaps_add(&plan->gaps, GAP_UNLOADABLE, import->name);
    else if (import->kind != SLOT_OF_DATA)
        plan_slot(plan, import, wish);
    else if (import->symbol->st_shndx == SHN_UNDEF)
        gaps_add(&plan->gaps, GAP_POINTER, import->name);
}

static bool is_loader(const struct object *object)
{
    return strncmp(object->soname, "ld-linux", strlen("ld-linux")) == 0;
}

void plan_redirect(const struct objects *objects, const struct object *object)
{
    struct plan plan = {.objects = objects, .object = object, .importer = importers_add(object)};

    if (!plan.importer) {
        gaps_say("%s: its library calls are not recorded: out of memory", object->path);
        return;
    }
    if (object->is_own || is_loader(object))
        return;
    if (!plan.importer->is_permanent)
        visit_imports(&plan, plan_closing);
    visit_imports(&plan, plan_import);
    shared_slots_plan(&plan.shared, plan.importer, &plan.gaps);
    importer_apply(plan.importer, &plan.gaps);
    gaps_report(&plan.gaps, object->path);
}
