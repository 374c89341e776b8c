/* Makes room for functions, and demangles names. */
#include "program/function_table.h"

#include "os/memory.h"
#include "common/text/fortran.h"
#include "common/text/text.h"

/* GCC's demangler, from libsupc++.a. This entry point allocates nothing. */
int demangle_by_callback(const char *name, void (*sink)(const char *, size_t, void *),
                         void *state) __asm__("__gcclibcxx_demangle_callback");

#ifdef SLED_HAS_LIBIBERTY
/* Before GCC 13, that demangler does not know C++20's modules. The system's libiberty may. */
int cplus_demangle_v3_callback(const char *name, int options,
                               void (*sink)(const char *, size_t, void *), void *state);
#endif

struct function_page *function_pages[(SLED_EVENT_VALUE_MASK + 1) / FUNCTIONS_PER_PAGE];

bool function_place(uint32_t id, const struct sled_record *record)
{
    if (id > SLED_EVENT_VALUE_MASK)
        return false;

    struct function_page **page = &function_pages[id / FUNCTIONS_PER_PAGE];

    if (!*page && !(*page = memory_map(sizeof **page)))
        return false;
    (*page)->records[id % FUNCTIONS_PER_PAGE] = record;
    return true;
}

static void add_piece(const char *piece, size_t length, void *text)
{
    text_add(text, piece, length);
}

bool function_demangle(const char *linker_name, char *name, size_t size)
{
    /* C++'s demangler would make `int` of a C function named `i`. */
    if (linker_name[0] != '_' || linker_name[1] != 'Z')
        return sled_fortran_name(linker_name, name, size);

    struct text text = text_in(name, size);

    if (demangle_by_callback(linker_name, add_piece, &text) == 0)
        return !text.overflowed;
#ifdef SLED_HAS_LIBIBERTY
    const int with_parameters = 3; /* DMGL_PARAMS | DMGL_ANSI */

    text = text_in(name, size);
    if (cplus_demangle_v3_callback(linker_name, with_parameters, add_piece, &text))
        return !text.overflowed;
#endif
    return false;
}
