/* Takes from a name what says least: nested arguments from the inside out, then its return type
   and parameters, and last its start. */
#include "util/shorten.h"

#include "common/text/coroutine.h"
#include "util/escape.h"
#include "util/xalloc.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#define ELLIPSIS SHORTEN_ELLIPSIS
#define ELLIPSIS_SIZE (sizeof ELLIPSIS - 1)

/* Anything deeper goes at once. */
#define DEEPEST_KEPT 8

size_t shorten_terminal_width(FILE *output)
{
    struct winsize size;

    return ioctl(fileno(output), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/* In place, so `with` must be no longer than `length`. */
static void splice(char *at, size_t length, const char *with)
{
    const char *rest = at + length;

    while (*with)
        *at++ = *with++;
    memmove(at, rest, strlen(rest) + 1);
}

static void replace_all(char *name, const char *what, const char *with)
{
    while ((name = strstr(name, what)))
        splice(name, strlen(what), with);
}

/* The length of an operator or arrow, whose brackets do not nest, or else 1. */
static size_t token_length(const char *text)
{
    static const char word[] = "operator";
    const size_t length = sizeof word - 1;

    if (strncmp(text, word, length) != 0)
        return strncmp(text, "->", 2) == 0 ? 2 : 1;
    return length + (strncmp(text + length, "()", 2) == 0 ? 2 : strspn(text + length, "<>=-[]"));
}

/* Replaces the insides of brackets at that depth, from 1, until `excess` characters are gone. */
static void collapse(char *name, size_t level, size_t excess)
{
    char *out = name, *inside = name;
    size_t depth = 0;

    for (const char *in = name; *in;) {
        const size_t length = token_length(in);
        const size_t size = (size_t)(out - inside);

        if (strchr("<([", *in) && ++depth == level)
            inside = out + 1;
        if (strchr(">)]", *in) && depth && depth-- == level && excess && size >= ELLIPSIS_SIZE) {
            out = mempcpy(inside, ELLIPSIS, ELLIPSIS_SIZE);
            excess -= MIN(excess, size - ELLIPSIS_SIZE);
        }
        out = (char *)memmove(out, in, length) + length;
        in += length;
    }
    *out = '\0';
}

/* Parameters are the last brackets, unless a scope or the next name of a path follows them. */
static char *find_parameters(char *name)
{
    char *last = strrchr(name, '(');

    return last && last != name && strchr(last, ')') && !strpbrk(last, ":>") ? last : NULL;
}

/* A template's name begins with it. The brackets must be collapsed, so that they hold no spaces. */
static void drop_return_type(char *name)
{
    const char *word = strstr(name, "operator");
    const char *end = word ? word : find_parameters(name);
    const char *space = end ? memrchr(name, ' ', (size_t)(end - name)) : NULL;

    if (space && !strstr(name, " > ") && !memchr(name, '(', (size_t)(space - name)))
        splice(name, (size_t)(space + 1 - name), "");
}

/* What a cut leaves of a pair of brackets says nothing; but " > " is the arrow of a path. */
static const char *past_stray_brackets(const char *at)
{
    for (;;) {
        if (strncmp(at, ELLIPSIS, ELLIPSIS_SIZE) == 0)
            at += ELLIPSIS_SIZE;
        else if (*at && strchr(">)]", *at) && strncmp(at - 1, " > ", 3) != 0)
            at++;
        else
            return at;
    }
}

/* The end of a C++ name is the function's own; of any other, the start tells as much. */
static void cut(char *name, size_t width)
{
    char *from = name, *to = name + strlen(name);

    if (!strpbrk(name, ": "))
        for (size_t kept = 0; kept < width / 3 && *from > ' ' && *from <= '~'; kept++, from++)
            ;
    width -= (size_t)(from - name) + 1;
    for (char *at = to; at > from + ELLIPSIS_SIZE;) {
        if ((*--at & 0xc0) == 0x80)
            continue;
        if (escape_terminal_width(at) > width)
            break;
        to = at;
    }
    if (to >= from + ELLIPSIS_SIZE)
        splice(from, (size_t)(past_stray_brackets(to) - from), ELLIPSIS);
}

static size_t excess_of(const char *name, size_t width)
{
    const size_t actual = escape_terminal_width(name);

    return actual > width ? actual - width : 0;
}

/* The caller frees it. */
static char *short_form(const char *whole, size_t width)
{
    char *name = xalloc_string(whole);

    replace_all(name, "std::__cxx11::", "std::");
    replace_all(name, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >",
                "std::string");
    replace_all(name, "(anonymous namespace)", "{anon}");
    for (size_t level = DEEPEST_KEPT; level; level--)
        collapse(name, level, excess_of(name, width));
    if (excess_of(name, width))
        drop_return_type(name);

    char *parameters = find_parameters(name);

    if (parameters && excess_of(name, width))
        *parameters = '\0';
    if (excess_of(name, width)) {
        replace_all(name, " <" ELLIPSIS ">", "");
        replace_all(name, "<" ELLIPSIS ">", "");
    }
    if (excess_of(name, width))
        cut(name, width);
    return name;
}

/* From 1, among the names that have this form. */
static uint32_t place_of(struct shortener *shortener, const char *form, const char *name)
{
    const uint64_t form_key = keymap_digest(0, form, strlen(form));
    const uint64_t key = keymap_digest(form_key, name, strlen(name));
    uint32_t place = keymap_get(&shortener->places, key);

    if (!place) {
        place = keymap_get(&shortener->takers, form_key) + 1;
        keymap_put(&shortener->takers, form_key, place);
        keymap_put(&shortener->places, key, place);
    }
    return place;
}

/* Adding a number changes the form, which other names may have too. */
static char *distinct_form(struct shortener *shortener, const char *name, size_t width)
{
    for (size_t reserved = 0;;) {
        char *form = short_form(name, width - reserved), number[16] = "";
        const uint32_t place = place_of(shortener, form, name);

        if (place > 1)
            snprintf(number, sizeof number, "#%u", place);

        char *result = xalloc_format("%s%s", form, number);

        free(form);
        if (!excess_of(result, width) || strlen(number) <= reserved)
            return result;
        reserved = strlen(number);
        free(result);
    }
}

/* The spaces, and the depth that stands for more of them. */
static size_t indent_length(const char *label)
{
    const size_t spaces = strspn(label, " ");
    const char *number = label + spaces;
    const size_t digits = *number == '(' ? strspn(number + 1, "0123456789") : 0;

    return digits && strncmp(number + 1 + digits, ") ", 2) == 0 ? spaces + digits + 3 : spaces;
}

const char *shorten_label(struct shortener *shortener, const char *label, size_t width)
{
    const size_t indent = indent_length(label);
    const char *spaces = strstr(label + indent, "  ");
    const char *rest = spaces ? spaces : label + strlen(label);
    const size_t used = indent + escape_terminal_width(rest);
    const size_t name_width = MAX(width, used + SHORTEN_LEAST_WIDTH) - used;
    char *name = xalloc_format("%.*s", (int)(rest - label - (ptrdiff_t)indent), label + indent);

    if (excess_of(name, name_width)) {
        char *form = distinct_form(shortener, name, name_width);

        free(shortener->latest);
        label = shortener->latest = xalloc_format("%.*s%s%s", (int)indent, label, form, rest);
        free(form);
    }
    free(name);
    return label;
}

static const char *past_qualifiers(const char *at)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};

    for (size_t i = 0; i < sizeof qualifiers / sizeof *qualifiers; i++)
        if (strncmp(at, qualifiers[i], strlen(qualifiers[i])) == 0)
            at += strlen(qualifiers[i]);
    return at;
}

/* Past the bracket that closes the one at `at`. */
static const char *past_brackets(const char *at)
{
    size_t depth = 0;

    do {
        depth += strchr("<([", *at) != NULL;
        depth -= strchr(">)]", *at) != NULL;
        at += token_length(at);
    } while (depth && *at);
    return at;
}

static void make_bare(char *name)
{
    char *out = name;
    bool is_operator = false, is_in_braces = false;

    replace_all(name, "(anonymous namespace)::", "");
    for (const char *in = name; *in;) {
        const size_t length = token_length(in);

        if (strchr("<([", *in)) {
            in = past_qualifiers(past_brackets(in));
        } else if (*in == ' ' && (in[1] == '[' || in[1] == '<')) {
            in++;
        } else if (*in == ' ' && !is_operator && !is_in_braces) {
            out = name; /* that was the return type */
            in++;
        } else {
            is_operator |= *in == 'o' && length > 1;
            is_in_braces = *in == '{' || (is_in_braces && *in != '}');
            out = (char *)memmove(out, in, length) + length;
            in += length;
        }
    }
    *out = '\0';
}

/* A coroutine's body goes by the name of the function that starts it, and needs no number. */
const char *shorten_to_bare(struct shortener *shortener, const char *name)
{
    const char *tag = strstr(name, SLED_COROUTINE_TAG);
    const char *kept = tag && strcmp(tag, SLED_DESTROYER_TAG) == 0 ? " [destroyer]" : "";
    char *whole = xalloc_format("%.*s", (int)(tag ? (size_t)(tag - name) : strlen(name)), name);
    char *bare = xalloc_string(whole);

    if (strpbrk(whole, "<("))
        make_bare(bare);

    const char *form = *bare ? bare : whole;
    const uint32_t place = place_of(shortener, form, whole);

    free(shortener->latest);
    shortener->latest =
        place > 1 ? xalloc_format("%s#%u%s", form, place, kept) : xalloc_format("%s%s", form, kept);
    free(bare);
    free(whole);
    return shortener->latest;
}

void shortener_free(struct shortener *shortener)
{
    keymap_free(&shortener->takers);
    keymap_free(&shortener->places);
    free(shortener->latest);
}
