/* What the matcher and the sets must read alike. Private to this folder. */
#ifndef SLED_COMMON_TEXT_GLOB_SYNTAX_H
#define SLED_COMMON_TEXT_GLOB_SYNTAX_H

#include "common/text/demangled.h"
#include "common/text/glob_text.h"

/* An ellipsis, which the tools print where they shorten a name, stands for a star. */
static inline char glob_byte(struct sled_glob glob, size_t place)
{
    const char byte = glob.text[place];
    const size_t into = byte == '\x80' ? 1 : byte == '\xa6' ? 2 : 0;

    if (!(byte & 0x80) || place < into || place - into + 3 > glob.length)
        return byte;
    return (char)(after(glob.text + place - into, "\xe2\x80\xa6") ? '*' : byte);
}

static inline bool glob_has(struct sled_glob glob, const char *part)
{
    return contains(glob.text, glob.text + glob.length, part);
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Without the #2 by which the tools tell apart names that they have shortened alike. */
static inline struct sled_glob glob_unnumbered(struct sled_glob glob)
{
    size_t length = glob.length;

    while (length > 0 && is_digit(glob.text[length - 1]))
        length--;
    if (length > 1 && length < glob.length && glob.text[length - 1] == '#')
        glob.length = length - 1;
    return glob;
}

/* What follows the prefix of a vector variant, such as _ZGVbN4v_ from `omp declare simd`; or NULL.
 */
static inline const char *scalar_name(const char *name)
{
    if (!(name = after(name, "_ZGV")) || *name < 'a' || *name > 'z')
        return NULL;
    while (*name && *name != '_')
        name++;
    return *name ? name + 1 : NULL;
}

/* What follows `module:`; empty for any other glob. module::f is a function in a namespace. */
static inline struct sled_glob glob_for_module(struct sled_glob glob)
{
    const size_t prefix = sizeof "module:" - 1;

    if (glob.length > prefix && after(glob.text, "module:") && glob.text[prefix] != ':')
        return (struct sled_glob){glob.text + prefix, glob.length - prefix};
    return (struct sled_glob){NULL, 0};
}

#endif
