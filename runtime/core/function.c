/* Hands out function ids, and demangles names. */
#include "core/function.h"

#include "base/memory.h"
#include "base/text.h"

/* GCC's demangler, from libsupc++.a. This entry point allocates nothing. */
int demangle_by_callback(const char *name, void (*sink)(const char *, size_t, void *),
                         void *state) __asm__("__gcclibcxx_demangle_callback");

struct function *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE];

uint32_t function_reserve(size_t count)
{
    static uint32_t next_id = 1;
    const uint32_t first = next_id;

    if (count > SLED_EVENT_VALUE_MASK - first)
        return 0;
    for (size_t page = first / FUNCTIONS_PER_PAGE; page <= (first + count) / FUNCTIONS_PER_PAGE;
         page++) {
        if (!function_pages[page])
            function_pages[page] = memory_map(FUNCTIONS_PER_PAGE * sizeof(struct function));
        if (!function_pages[page])
            return 0;
    }
    next_id += (uint32_t)count;
    return first;
}

static void add_piece(const char *piece, size_t length, void *text)
{
    text_add(text, piece, length);
}

bool function_demangle(const char *linker_name, char *name, size_t size)
{
    struct text text = text_in(name, size);

    /* Otherwise a C function named `i` would become `int`. */
    return linker_name[0] == '_' && linker_name[1] == 'Z' &&
           demangle_by_callback(linker_name, add_piece, &text) == 0 && !text.overflowed;
}
