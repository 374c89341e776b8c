/* Allocation that ends the tool with a message instead of failing. Release with free(). */
#ifndef SLED_TOOLS_XALLOC_H
#define SLED_TOOLS_XALLOC_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

/* Zeroed, and never NULL, even for no items. */
void *xalloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *xalloc_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *xalloc_string(const char *text) __attribute__((returns_nonnull));
char *xalloc_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *xalloc_format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* Collects what is written to it as a string, which closing returns. It must not move meanwhile. */
struct xalloc_stream {
    FILE *file;
    char *text;
    size_t size;
};

FILE *xalloc_stream_open(struct xalloc_stream *stream) __attribute__((returns_nonnull));
char *xalloc_stream_close(struct xalloc_stream *stream) __attribute__((returns_nonnull));

/* Makes room for `needed` items, at least doubling `*capacity` if it must grow. New room is not
   zeroed. */
void *xalloc_grow(void *items, size_t *capacity, size_t needed, size_t size);

/* A growing array; all zeros is an empty one. The macros evaluate `array` more than once. */
#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define ARRAY_RESERVE(array, needed)                                            \
    ((array)->items = xalloc_grow((array)->items, &(array)->capacity, (needed), \
                                  sizeof(__typeof__(*(array)->items))))

/* Adds an item and gives its address, for the caller to fill: *ARRAY_PUSH(&numbers) = 7; */
#define ARRAY_PUSH(array) \
    (ARRAY_RESERVE(array, (array)->count + 1), &(array)->items[(array)->count++])

/* Many small strings that stay in place and are freed together; all zeros is an empty pool. */
struct string_pool {
    struct string_block *newest;
};

/* Copies `length` bytes and adds a NUL. */
const char *string_pool_add(struct string_pool *pool, const char *text, size_t length);
void string_pool_free(struct string_pool *pool);

#endif
