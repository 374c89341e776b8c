/* Reads DWARF's numbers. A read that fails gives 0, and marks the cursor for good. */
#ifndef SLED_UNWIND_CURSOR_H
#define SLED_UNWIND_CURSOR_H

#include "os/view.h"

struct dwarf_cursor {
    struct view *view;
    uintptr_t at;
    uintptr_t end;
    bool failed;
};

static inline bool cursor_has_more(const struct dwarf_cursor *cursor)
{
    return !cursor->failed && cursor->at < cursor->end;
}

/* Of 1 to 8 bytes. */
uint64_t cursor_unsigned(struct dwarf_cursor *cursor, size_t size);
int64_t cursor_signed(struct dwarf_cursor *cursor, size_t size);

uint64_t cursor_uleb(struct dwarf_cursor *cursor);
int64_t cursor_sleb(struct dwarf_cursor *cursor);

/* `encoding` is one of .eh_frame's: absolute, or relative to its own place. */
uintptr_t cursor_pointer(struct dwarf_cursor *cursor, unsigned encoding);

/* Passes a length and so many bytes, and returns a cursor over those. */
struct dwarf_cursor cursor_block(struct dwarf_cursor *cursor);

#endif
