/* The demangler makes "job(job(int)::_Z3jobi.Frame*) [clone .actor]" of an actor's name. The ramp's
   linker name is in there, as that of the frame's type. */
#include "read/coroutine_names.h"

#include "common/text/coroutine.h"
#include "elf/demangle.h"

#include <stdlib.h>
#include <string.h>

#define RESUME " [resume]"
#define DESTROY " [destroy]"

/* The type's name follows its length. Digits of another name may come before that. */
static char *ramp_of(const char *name, const char *suffix)
{
    const char *const type_end = memmem(name, (size_t)(suffix - name), ".Frame", 6);

    if (!type_end)
        return xalloc_format("%.*s", (int)(suffix - name), name);
    for (const char *at = name; at < type_end; at++) {
        char *start = NULL;

        if (*at >= '1' && *at <= '9' && strtoul(at, &start, 10) == (size_t)(type_end + 6 - start))
            return xalloc_format("%.*s", (int)(type_end - start), start);
    }
    return NULL;
}

char *coroutine_part_name(const char *linker_name)
{
    const char *suffix = NULL;
    const enum sled_coroutine_part part = sled_coroutine_part(linker_name, &suffix);
    char *ramp = part ? ramp_of(linker_name, suffix) : NULL;

    if (!ramp)
        return NULL;

    char *plain = demangle(ramp);
    char *name = xalloc_format("%s%s", plain, part == SLED_COROUTINE_ACTOR ? RESUME : DESTROY);

    free(plain);
    free(ramp);
    return name;
}

char *coroutine_name(struct functions *functions, uint32_t index)
{
    const char *name = function_name(functions, index);
    const char *tag = strrchr(name, ' ');
    const bool has_tag = tag && (strcmp(tag, RESUME) == 0 || strcmp(tag, DESTROY) == 0);

    return xalloc_format("%.*s", (int)(has_tag ? (size_t)(tag - name) : strlen(name)), name);
}
