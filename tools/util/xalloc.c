/* Allocation that ends the tool with a message instead of failing. */
#include "util/xalloc.h"

#include <stdlib.h>
#include <string.h>

#include "util/cli.h"

enum {
    FIRST_CAPACITY = 8,
    BLOCK_SIZE = 64 * 1024,
};

struct string_block {
    struct string_block *older;
    size_t used;
    size_t size;
    char bytes[];
};

static void *checked(void *memory)
{
    if (!memory)
        cli_fail("out of memory");
    return memory;
}

void *xalloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xalloc_resize(void *items, size_t count, size_t size)
{
    return checked(reallocarray(items, count ? count : 1, size ? size : 1));
}

char *xalloc_string(const char *text)
{
    return checked(strdup(text));
}

char *xalloc_format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);

    return checked(length < 0 ? NULL : text);
}

char *xalloc_format(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xalloc_format_list(format, arguments);
    va_end(arguments);
    return text;
}

FILE *xalloc_stream_open(struct xalloc_stream *stream)
{
    stream->file = checked(open_memstream(&stream->text, &stream->size));
    return stream->file;
}

char *xalloc_stream_close(struct xalloc_stream *stream)
{
    return checked(fclose(stream->file) == 0 ? stream->text : NULL);
}

void *xalloc_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return items;
    const size_t doubled = *capacity ? *capacity * 2 : FIRST_CAPACITY;

    *capacity = needed > doubled ? needed : doubled;
    return xalloc_resize(items, *capacity, size);
}

const char *string_pool_add(struct string_pool *pool, const char *text, size_t length)
{
    struct string_block *block = pool->newest;

    if (!block || block->size - block->used <= length) {
        const size_t size = length < BLOCK_SIZE ? BLOCK_SIZE : length + 1;

        block = xalloc_resize(NULL, 1, sizeof *block + size);
        *block = (struct string_block){.older = pool->newest, .size = size};
        pool->newest = block;
    }
    char *copy = block->bytes + block->used;

    memcpy(copy, text, length);
    copy[length] = '\0';
    block->used += length + 1;
    return copy;
}

void string_pool_free(struct string_pool *pool)
{
    while (pool->newest) {
        struct string_block *older = pool->newest->older;

        free(pool->newest);
        pool->newest = older;
    }
}
