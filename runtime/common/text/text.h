/* Builds text in a fixed buffer, without libc. */
#ifndef SLED_COMMON_TEXT_TEXT_H
#define SLED_COMMON_TEXT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Always NUL-terminated. What does not fit is dropped, and sets `overflowed`. */
struct text {
    char *bytes;
    size_t size;
    size_t length;
    bool overflowed;
};

struct text text_in(char *bytes, size_t size);
void text_add(struct text *text, const char *bytes, size_t length);

/* Knows %s, %c, %p, and %d, %i, %u and %x with l, ll or z; a width, the flags - and 0, and a
   string's precision. At any other conversion it takes no more arguments, and copies the rest as it
   is. */
__attribute__((format(printf, 2, 3))) void text_format(struct text *text, const char *format, ...);
void text_format_list(struct text *text, const char *format, va_list arguments);

/* What follows the last slash. */
const char *path_name(const char *path);

#endif
