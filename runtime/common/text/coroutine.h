/* GCC splits a C++20 coroutine into a ramp, which has its name and makes its frame; an actor, which
   is its body; and a destroyer, which calls the actor. This knows them by their linker names. The
   demangler would call one "job(job(int)::_Z3jobi.Frame*) [clone .actor]". */
#ifndef SLED_COMMON_TEXT_COROUTINE_H
#define SLED_COMMON_TEXT_COROUTINE_H

#include "common/abi/portable.h"

#define SLED_COROUTINE_TAG " [coroutine"
#define SLED_ACTOR_TAG SLED_COROUTINE_TAG "]"
#define SLED_DESTROYER_TAG SLED_COROUTINE_TAG " destroyer]"

enum sled_coroutine_part {
    SLED_COROUTINE_NONE,
    SLED_COROUTINE_ACTOR,
    SLED_COROUTINE_DESTROYER,
};

/* Whether `text` is `suffix`, but for the number that LTO gives to a private name. */
static inline bool sled_is_last_suffix(const char *text, const char *suffix)
{
    const char *lto = ".lto_priv.";

    for (; *suffix; text++, suffix++)
        if (*text != *suffix)
            return false;
    if (!*text)
        return true;
    while (*lto && *text == *lto)
        text++, lto++;
    while (!*lto && *text >= '0' && *text <= '9')
        text++;
    return !*lto && !*text;
}

/* Also says where the part's suffix begins. A clone is no part: it need not take the frame. */
static inline enum sled_coroutine_part sled_coroutine_part(const char *name, const char **suffix)
{
    for (*suffix = name; **suffix; ++*suffix) {
        if (**suffix != '.')
            continue;
        if (sled_is_last_suffix(*suffix, ".actor"))
            return SLED_COROUTINE_ACTOR;
        if (sled_is_last_suffix(*suffix, ".destroy"))
            return SLED_COROUTINE_DESTROYER;
    }
    return SLED_COROUTINE_NONE;
}

/* Where the linker name of a part's ramp lies within its own; or NULL. From GCC 11.3 on it is there
   as the name of the frame's type, after its length, which digits of another name may precede. */
static inline const char *sled_coroutine_ramp(const char *name, size_t *length)
{
    const size_t tail = sizeof ".Frame" - 1;
    const char *suffix = NULL, *end = name;

    if (!sled_coroutine_part(name, &suffix))
        return NULL;
    while (*end != '.')
        end++;
    *length = (size_t)(end - name);
    if (end == suffix)
        return name;
    for (const char *start = name + 1; start < end; start++) {
        const char *digit = start;
        size_t rest = (size_t)(end - start) + tail;

        while (rest && digit > name && digit[-1] == (char)('0' + rest % 10))
            digit--, rest /= 10;
        *length = (size_t)(end - start);
        if (!rest && (*start < '0' || *start > '9'))
            return start;
    }
    return NULL;
}

/* What follows the ramp's readable name in a part's. */
static inline const char *sled_coroutine_tag(const char *name)
{
    const char *suffix = NULL;

    return sled_coroutine_part(name, &suffix) == SLED_COROUTINE_ACTOR ? SLED_ACTOR_TAG
                                                                      : SLED_DESTROYER_TAG;
}

#endif
