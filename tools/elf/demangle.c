/* Demangles with libiberty, within a bound on the result. */
#include "elf/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "common/text/coroutine.h"
#include "common/text/fortran.h"
#include "util/xalloc.h"

/* Substitutions let a short name expand exponentially. Past this, it stays mangled. */
#define LONGEST_NAME ((size_t)256 * 1024)
#define LONGEST_LINKER_NAME ((size_t)8 * 1024)

struct result {
    ARRAY(char) text;
    jmp_buf too_long;
};

static void append(const char *piece, size_t length, void *context)
{
    struct result *result = context;

    /* The callback form of the demangler allocates nothing, so it can be abandoned. */
    if (result->text.count + length > LONGEST_NAME)
        longjmp(result->too_long, 1);
    ARRAY_RESERVE(&result->text, result->text.count + length + 1);
    memcpy(result->text.items + result->text.count, piece, length);
    result->text.count += length;
    result->text.items[result->text.count] = '\0';
}

static int demangle_into(struct result *result, const char *linker_name)
{
    /* The demangler's own guard for the stack refuses real names, of just over 1,000 bytes. */
    const int options = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;

    if (setjmp(result->too_long) != 0)
        return 0;
    return cplus_demangle_v3_callback(linker_name, options, append, result);
}

static char *demangle_plainly(const char *linker_name)
{
    char fortran[SLED_FORTRAN_NAME_SIZE];

    if (sled_fortran_name(linker_name, fortran, sizeof fortran))
        return xalloc_string(fortran);
    if (strncmp(linker_name, "_Z", 2) != 0 || strlen(linker_name) > LONGEST_LINKER_NAME)
        return NULL;
    struct result result = {0};

    if (demangle_into(&result, linker_name))
        return result.text.items;
    free(result.text.items);
    return NULL;
}

char *demangle_or_null(const char *linker_name)
{
    size_t length = 0;
    const char *within = sled_coroutine_ramp(linker_name, &length);

    if (!within || length > LONGEST_LINKER_NAME)
        return demangle_plainly(linker_name);

    char *ramp = xalloc_format("%.*s", (int)length, within);
    char *plain = demangle_plainly(ramp);
    char *name = xalloc_format("%s%s", plain ? plain : ramp, sled_coroutine_tag(linker_name));

    free(plain);
    free(ramp);
    return name;
}

char *demangle(const char *linker_name)
{
    char *name = demangle_or_null(linker_name);

    return name ? name : xalloc_string(linker_name);
}

char *demangle_list(const char *const *linker_names, size_t count)
{
    ARRAY(char) list = {0};

    for (size_t i = 0; i < count; i++) {
        char *name = demangle(linker_names[i]);

        ARRAY_RESERVE(&list, list.count + strlen(name) + sizeof ", ");
        list.count =
            (size_t)(stpcpy(stpcpy(list.items + list.count, i ? ", " : ""), name) - list.items);
        free(name);
    }
    return list.items ? list.items : xalloc_string("");
}
