/* Keeps the table of typed wrappers. */
#include "imports/wrappers.h"

#include "imports/bindings.h"
#include "imports/symbols.h"
#include "recorder/log/metadata.h"
#include "session/session.h"

#include <string.h>

enum {
    MOST_ROWS = 512,
};

static const struct typed_import *rows[MOST_ROWS];
static size_t row_count;

void imports_offer(const struct typed_import *offered, size_t count)
{
    DEBUG_ASSERT(count <= MOST_ROWS - row_count);
    for (size_t i = 0; i < count && row_count < MOST_ROWS; i++)
        rows[row_count++] = &offered[i];
}

static uintptr_t real_of(const struct typed_import *row)
{
    return *(const uintptr_t *)row->real;
}

static const char *name_of(const struct typed_import *row)
{
    return row->name ? row->name : row->symbol;
}

void wrappers_prepare(const struct objects *objects)
{
    for (size_t i = 0; i < row_count; i++) {
        const struct typed_import *row = rows[i];

        if (!real_of(row))
            *(uintptr_t *)row->real = symbols_find_default(objects, row->symbol);
        if (row->wrapper && row->function && !*row->function && real_of(row))
            *row->function = function_add_once(name_of(row), false);
    }
}

const struct typed_import *wrappers_row(const char *symbol)
{
    for (size_t i = 0; i < row_count; i++)
        if (*rows[i]->symbol == *symbol && rows[i]->wrapper && strcmp(rows[i]->symbol, symbol) == 0)
            return rows[i];
    return NULL;
}

uintptr_t wrappers_unwrap(uintptr_t address)
{
    const struct binding *binding = bindings_at(address);

    if (binding)
        address = binding->target;
    for (size_t i = 0; i < row_count; i++)
        if (rows[i]->wrapper && (uintptr_t)rows[i]->wrapper == address)
            return real_of(rows[i]);
    return address;
}

static bool fits_row(const struct wish *wish, uintptr_t target)
{
    return wish->row && target && target == real_of(wish->row);
}

static bool needs_thunk(const struct wish *wish, uintptr_t target)
{
    if (fits_row(wish, target))
        return wish->is_listed && wish->row->is_selective;
    return wish->is_listed || (wish->row && !wish->row->is_selective);
}

static void admit(uint32_t id, const char *path)
{
    if (!id || named_function(id)->session == session_serial())
        return;
    named_function(id)->session = session_serial();
    /* With release, so that a wrapper that finds it recorded finds its role too. */
    if (patch_plan_add_named(id, path) && metadata_write_named(id))
        __atomic_or_fetch(function_state(id), FUNCTION_PATCHED | FUNCTION_EXITS_WANTED,
                          __ATOMIC_RELEASE);
}

void wrappers_admit(struct wish *wish, uintptr_t target, const char *path)
{
    const struct typed_import *row = wish->row;
    const uint32_t typed =
        row && row->function && (!target || fits_row(wish, target)) ? *row->function : 0;

    admit(typed, path);
    if (typed)
        named_function(typed)->entry = (uintptr_t)row->wrapper;
    if (!needs_thunk(wish, target))
        return;
    wish->function =
        function_add_once(row && !row->is_selective ? name_of(row) : wish->symbol, true);
    admit(wish->function, path);
    if (typed && row->is_selective)
        named_function(typed)->outer = wish->function;
}

static uintptr_t take_thunk(const struct wish *wish, enum binding_kind kind, uintptr_t target,
                            struct gaps *gaps)
{
    const uintptr_t thunk =
        wish->function || kind == BINDING_LAZY ? bindings_thunk(kind, wish->function, target) : 0;

    if (!thunk)
        gaps_add(gaps, GAP_TOO_MANY, wish->symbol);
    return thunk;
}

uintptr_t wrappers_choose(const struct wish *wish, uintptr_t target, struct gaps *gaps)
{
    const uintptr_t typed = fits_row(wish, target) ? (uintptr_t)wish->row->wrapper : 0;

    if (!needs_thunk(wish, target)) {
        if (!typed)
            gaps_add(gaps, GAP_OTHER_FUNCTION, wish->symbol);
        return typed;
    }
    return take_thunk(wish, BINDING_PLAIN, typed ? typed : target, gaps);
}

uintptr_t wrappers_choose_lazy(const struct wish *wish, uintptr_t stub, struct gaps *gaps)
{
    return take_thunk(wish, BINDING_LAZY, stub, gaps);
}

/* FUNCTION_PATCHED stays, by which a call that is still open is known to have an exit. */
void wrappers_dismiss(void)
{
    for (struct named_function *named = named_functions; named; named = named->next) {
        function_clear(named->id, FUNCTION_WANTED);
        named->outer = 0;
    }
}
