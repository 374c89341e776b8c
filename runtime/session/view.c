/* The view, and the note by which it is found even in a stripped static program. */
#include "session/view.h"

#include "common/text/text.h"
#include "os/clock.h"
#include "os/fork_page.h"
#include "os/memory.h"
#include "session/state.h"
#include "shadow/stack.h"

#define TEXT(x) #x
#define TEXT_OF(x) TEXT(x)

static uint64_t *change_pages[SLED_COUNT(function_pages)];

__attribute__((used)) struct sled_view view = {
    .size = sizeof(struct sled_view),
    .functions = {.per_page = FUNCTIONS_PER_PAGE,
                  .records = offsetof(struct function_page, records),
                  .states = offsetof(struct function_page, states),
                  .patched_bits = FUNCTION_PATCHED},
    .frame = {.size = sizeof(struct frame),
              .sp = offsetof(struct frame, sp),
              .return_address = offsetof(struct frame, return_address),
              .stamp = offsetof(struct frame, stamp),
              .tag = offsetof(struct frame, tag),
              .undated_bit = FRAME_UNDATED,
              .earlier_bit = FRAME_BEGUN_EARLIER,
              .frame_size = offsetof(struct frame, frame_size),
              .least_jumped = FRAME_JUMPED},
};

/* clang-format off */
__asm__(".pushsection .note.sled_view, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4, " TEXT_OF(SLED_NOTE_VIEW) "\n"
        "1: .asciz \"" SLED_NOTE_OWNER "\"\n"
        "2: .balign 4\n"
        ".long view - .\n"
        ".popsection");
/* clang-format on */

void view_show_threads(const void *living, const void *ending, uint32_t stack_size)
{
    view.lists[0] = (uintptr_t)living;
    view.lists[1] = (uintptr_t)ending;
    view.thread.jobs_below = stack_size;
    view.functions.pages = (uintptr_t)function_pages;
    view.functions.changes = (uintptr_t)change_pages;
    __atomic_store_n(&view.version, SLED_VIEW_VERSION, __ATOMIC_RELEASE);
}

void view_show_session(void)
{
    const struct backend *backend = session_backend();
    struct text mode = text_in(view.mode, sizeof view.mode);
    struct backend_status status;

    if (!backend)
        return;
    status.name = backend->name;
    if (backend->status)
        backend->status(&status);
    text_format(&mode, "%s", status.name);
    view.flags =
        (backend->capabilities & BACKEND_WRITES_TRACE && view.log.window ? SLED_VIEW_KEEPS_TIMES
                                                                         : 0U) |
        (session_options()->children != CHILDREN_NONE ? SLED_VIEW_FOLLOWS_FORKS : 0U);
    view.clock = clock_kind;
    view.since = view.flags & SLED_VIEW_KEEPS_TIMES ? clock_ticks() : 0;
    __atomic_store_n(&view.pid, sys_getpid(), __ATOMIC_RELEASE);
    __atomic_store_n(&view.serial, session_serial(), __ATOMIC_RELEASE);
}

void view_hide_session(void)
{
    __atomic_store_n(&view.serial, 0, __ATOMIC_SEQ_CST);
}

void view_note_patching(uint32_t id)
{
    uint64_t **page = &change_pages[id / FUNCTIONS_PER_PAGE];

    if (!session_can(BACKEND_WRITES_TRACE) ||
        (*function_state(id) & FUNCTION_PATCHED) == FUNCTION_PATCHED)
        return;
    if (!*page)
        *page = memory_map(FUNCTIONS_PER_PAGE * sizeof **page);
    if (*page)
        (*page)[id % FUNCTIONS_PER_PAGE] = clock_ticks();
    else
        view.flags &= ~(uint32_t)SLED_VIEW_KEEPS_TIMES;
    /* So that each thread drops such frames before it meets the new sleds. */
    process_revise();
}

uint64_t view_patching_time(uint32_t id)
{
    const uint64_t *page = change_pages[id / FUNCTIONS_PER_PAGE];

    return page ? page[id % FUNCTIONS_PER_PAGE] : 0;
}
