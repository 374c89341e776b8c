/* Knows the functions that GCC makes of a C++20 coroutine by their linker names. */
#ifndef SLED_COMMON_TEXT_COROUTINE_H
#define SLED_COMMON_TEXT_COROUTINE_H

#include "common/abi/portable.h"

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

#endif
