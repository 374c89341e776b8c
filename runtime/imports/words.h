/* Changes words of a module under running threads, and gives each page back the protection that it
   had. Call in a job, under LOCK_CONTROL. */
#ifndef SLED_IMPORTS_WORDS_H
#define SLED_IMPORTS_WORDS_H

#include "program/image.h"

/* Begins with only `image` set, which may be NULL for pages of words_near. */
struct pen {
    const struct image *image;
    uintptr_t page; /* the one that is open */
    int protection; /* its own */
    bool is_writable;
};

enum word_change {
    WORD_CHANGED,
    WORD_DIFFERS, /* from what was expected, and so is left alone */
    WORD_UNWRITABLE,
};

/* `size` is that of a pointer, or 4. */
enum word_change words_replace(struct pen *pen, uintptr_t address, size_t size, uintptr_t expected,
                               uintptr_t value);
void words_finish(struct pen *pen);

/* A word that holds `value` for ever, within a 32-bit distance of `address`; or 0. */
uintptr_t words_near(uintptr_t address, uintptr_t value);

#endif
