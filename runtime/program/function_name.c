/* Demangles names, and reads them without a lock while another thread may be closing a library. */
#include "program/function_name.h"

#include "common/text/coroutine.h"
#include "common/text/fortran.h"
#include "common/text/text.h"
#include "os/fork_page.h"
#include "program/module.h"

#include <inttypes.h>
#include <string.h>

/* GCC's demangler, from libsupc++.a. This entry point allocates nothing. */
int demangle_by_callback(const char *name, void (*sink)(const char *, size_t, void *),
                         void *state) __asm__("__gcclibcxx_demangle_callback");

#ifdef SLED_HAS_LIBIBERTY
/* Before GCC 13, that demangler does not know C++20's modules. The system's libiberty may. */
int cplus_demangle_v3_callback(const char *name, int options,
                               void (*sink)(const char *, size_t, void *), void *state);
#endif

static void add_piece(const char *piece, size_t length, void *text)
{
    text_add(text, piece, length);
}

static bool demangle_plainly(const char *linker_name, char *name, size_t size)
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

bool function_demangle(const char *linker_name, char *name, size_t size)
{
    size_t length = 0;
    const char *ramp = sled_coroutine_ramp(linker_name, &length);

    /* The ramp's linker name needs an end, and gets one in the second half of `name`. */
    if (!ramp || length >= size / 2)
        return demangle_plainly(linker_name, name, size);

    struct text copy = text_in(name + size / 2, size / 2);

    text_add(&copy, ramp, length);
    if (!demangle_plainly(copy.bytes, name, size / 2))
        memcpy(name, copy.bytes, length + 1);

    struct text tag = text_in(name + strlen(name), size - strlen(name));

    text_format(&tag, "%s", sled_coroutine_tag(linker_name));
    return !tag.overflowed;
}

/* Returns a name in the map, or `text`'s own. */
static const char *read_name(const struct module *module, uint32_t id, struct text *text)
{
    const bool gone = __atomic_load_n(function_state(id), __ATOMIC_SEQ_CST) & FUNCTION_UNLOADED &&
                      module->is_library;
    const uintptr_t record = (uintptr_t)function_record(id);
    const uintptr_t in_copy = record - (uintptr_t)module->kept_map;
    const bool kept = in_copy < module->map_size;
    struct sled_function function;

    if (gone && !kept) {
        text_format(text, "a function of %s", path_name(module->path));
        return text->bytes;
    }
    sled_record_decode((const struct sled_record *)record,
                       kept ? module->map_offset + in_copy : record - module->image.bias,
                       &function);
    if (!*function.name)
        text_format(text, "%s+0x%" PRIx64, path_name(module->path), function.address);
    return text->length || function_demangle(function.name, text->bytes, text->size)
               ? text->bytes
               : function.name;
}

struct name *function_name(uint32_t id)
{
    if (function_kind(id) != FUNCTION_MAPPED) {
        const char *name = function_decode(id).name;

        return name_intern(name, strlen(name));
    }

    const struct module *module = modules;
    char bytes[16 << 10];
    struct text text = text_in(bytes, sizeof bytes);

    while (id - module->first_id >= module->function_count)
        module = module->next;
    __atomic_add_fetch(&process.map_readers, 1, __ATOMIC_SEQ_CST);

    const char *shown = read_name(module, id, &text);
    struct name *name = name_intern(shown, strlen(shown));

    __atomic_sub_fetch(&process.map_readers, 1, __ATOMIC_RELEASE);
    return name;
}
