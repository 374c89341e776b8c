/* Reads this process's memory at addresses that may be wrong, and never faults. */
#ifndef SLED_OS_VIEW_H
#define SLED_OS_VIEW_H

#include "os/system.h"

enum {
    VIEW_PAGE = 4096,
    VIEW_PAGES = 13,
};

/* Large: it needs a job's stack. */
struct view {
    bool is_in_place;
    int file; /* negative if /proc is not used */
    /* Memory as it once was, which stands in for what is there now. */
    uintptr_t copy_address;
    size_t copy_size;
    const uint8_t *copy;
    uintptr_t addresses[VIEW_PAGES];
    uint8_t copies[VIEW_PAGES][VIEW_PAGE];
};

/* For memory that no other thread will unmap meanwhile. */
void view_open_in_place(struct view *view);

/* For any memory: the kernel copies it. False if there is no /proc. */
bool view_open_copying(struct view *view);
void view_close(struct view *view);

/* Likewise, with no descriptor. Where the kernel refuses that, nothing can be read. */
void view_open_by_kernel(struct view *view);

/* `copy` must outlast the view. */
void view_show_copy(struct view *view, uintptr_t address, const void *copy, size_t size);

/* True of any address if the view shows no copy. */
static inline bool view_has_word_in_copy(const struct view *view, uintptr_t address)
{
    return !view->copy || (address - view->copy_address < view->copy_size &&
                           address - view->copy_address + sizeof address <= view->copy_size);
}

bool view_read(struct view *view, uintptr_t address, void *bytes, size_t size);

static inline bool view_word(struct view *view, uintptr_t address, uintptr_t *word)
{
    return view_read(view, address, word, sizeof *word);
}

#endif
