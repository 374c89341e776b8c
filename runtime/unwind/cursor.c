/* Decodes numbers of fixed and of variable length. */
#include "unwind/cursor.h"

enum {
    POINTER_FORMAT = 0x0f,
    POINTER_SIGNED = 0x08,
    POINTER_LEB = 0x01,
    POINTER_BASE = 0x70,
    POINTER_RELATIVE = 0x10,
};

uint64_t cursor_unsigned(struct dwarf_cursor *cursor, size_t size)
{
    uint64_t value = 0;

    if (!cursor_has_more(cursor) || size > cursor->end - cursor->at ||
        !view_read(cursor->view, cursor->at, &value, size)) {
        cursor->failed = true;
        return 0;
    }
    cursor->at += size;
    return value;
}

int64_t cursor_signed(struct dwarf_cursor *cursor, size_t size)
{
    const uint64_t sign = (uint64_t)1 << (8 * size - 1);

    return (int64_t)((cursor_unsigned(cursor, size) ^ sign) - sign);
}

static uint64_t read_leb(struct dwarf_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = cursor_unsigned(cursor, 1);

        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && byte & 0x40 ? value | ~(uint64_t)0x7f << shift : value;
    }
    cursor->failed = true;
    return 0;
}

uint64_t cursor_uleb(struct dwarf_cursor *cursor)
{
    return read_leb(cursor, false);
}

int64_t cursor_sleb(struct dwarf_cursor *cursor)
{
    return (int64_t)read_leb(cursor, true);
}

uintptr_t cursor_pointer(struct dwarf_cursor *cursor, unsigned encoding)
{
    static const uint8_t sizes[] = {sizeof(uintptr_t), 0, 2, 4, 8};
    const unsigned format = encoding & POINTER_FORMAT & ~(unsigned)POINTER_SIGNED;
    const uintptr_t base = encoding & POINTER_BASE ? cursor->at : 0;

    if (format >= sizeof sizes || (encoding & POINTER_BASE) > POINTER_RELATIVE) {
        cursor->failed = true;
        return 0;
    }
    if (format == POINTER_LEB)
        return base + read_leb(cursor, encoding & POINTER_SIGNED);
    return base + (encoding & POINTER_SIGNED ? (uint64_t)cursor_signed(cursor, sizes[format])
                                             : cursor_unsigned(cursor, sizes[format]));
}

struct dwarf_cursor cursor_block(struct dwarf_cursor *cursor)
{
    const uint64_t size = cursor_uleb(cursor);
    const uintptr_t start = cursor->at;

    cursor->failed |= size > cursor->end - start;
    cursor->at += size;
    return (struct dwarf_cursor){cursor->view, start, cursor->at, cursor->failed};
}
