/* A small printf that is safe in a signal handler. */
#include "common/text/text.h"

#include <stdint.h>
#include <string.h>

struct text text_in(char *bytes, size_t size)
{
    bytes[0] = '\0';
    return (struct text){.bytes = bytes, .size = size};
}

void text_add(struct text *text, const char *bytes, size_t length)
{
    const size_t room = text->size - text->length - 1;

    if (length > room) {
        length = room;
        text->overflowed = true;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

struct conversion {
    bool left;
    bool zeros;
    size_t width;
    size_t precision; /* SIZE_MAX if there is none */
    unsigned longs;
    char letter;
};

static void pad(struct text *text, char filler, size_t length, size_t width)
{
    for (; length < width && !text->overflowed; length++)
        text_add(text, &filler, 1);
}

static void add_field(struct text *text, const struct conversion *how, const char *prefix,
                      const char *bytes, size_t length)
{
    const size_t whole = strlen(prefix) + length;

    pad(text, ' ', whole, how->left || how->zeros ? 0 : how->width);
    text_add(text, prefix, whole - length);
    pad(text, '0', whole, how->zeros && !how->left ? how->width : 0);
    text_add(text, bytes, length);
    pad(text, ' ', whole, how->left ? how->width : 0);
}

static void add_number(struct text *text, const struct conversion *how, const char *prefix,
                       unsigned long long value)
{
    const unsigned base = how->letter == 'x' || how->letter == 'p' ? 16 : 10;
    char digits[24];
    size_t count = 0;

    do {
        digits[sizeof digits - ++count] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    add_field(text, how, prefix, digits + sizeof digits - count, count);
}

static void add_signed(struct text *text, const struct conversion *how, long long value)
{
    const unsigned long long bits = (unsigned long long)value;

    add_number(text, how, value < 0 ? "-" : "", value < 0 ? -bits : bits);
}

static void add_string(struct text *text, const struct conversion *how, const char *string)
{
    size_t length = 0;

    while (length < how->precision && string[length])
        length++;
    add_field(text, how, "", string, length);
}

static size_t read_count(const char **at, va_list *arguments)
{
    size_t count = 0;

    if (**at == '*') {
        const int given = va_arg(*arguments, int);

        ++*at;
        return given < 0 ? SIZE_MAX : (size_t)given;
    }
    for (; **at >= '0' && **at <= '9'; ++*at)
        count = count * 10 + (size_t)(**at - '0');
    return count;
}

/* Leaves `*at` on the conversion's letter. */
static struct conversion read_conversion(const char **at, va_list *arguments)
{
    struct conversion how = {.precision = SIZE_MAX};

    for (; **at == '-' || **at == '0'; ++*at)
        *(**at == '-' ? &how.left : &how.zeros) = true;
    how.width = read_count(at, arguments);
    if (**at == '.') {
        ++*at;
        how.precision = read_count(at, arguments);
    }
    for (; **at == 'l' || **at == 'z'; ++*at)
        how.longs++;
    how.letter = **at;
    return how;
}

/* False if it is not known. */
static bool convert(struct text *text, const struct conversion *how, va_list *arguments)
{
    if (how->width == SIZE_MAX || (how->precision != SIZE_MAX && how->letter != 's'))
        return false;
    if (how->letter == 'd' || how->letter == 'i')
        add_signed(text, how,
                   how->longs > 1 ? va_arg(*arguments, long long)
                   : how->longs   ? va_arg(*arguments, long)
                                  : va_arg(*arguments, int));
    else if (how->letter == 'u' || how->letter == 'x')
        add_number(text, how, "",
                   how->longs > 1 ? va_arg(*arguments, unsigned long long)
                   : how->longs   ? va_arg(*arguments, unsigned long)
                                  : va_arg(*arguments, unsigned));
    else if (how->letter == 'p')
        add_number(text, how, "0x", (uintptr_t)va_arg(*arguments, const void *));
    else if (how->letter == 's' && !how->longs)
        add_string(text, how, va_arg(*arguments, const char *));
    else if (how->letter == 'c' && !how->longs)
        add_field(text, how, "", &(char){(char)va_arg(*arguments, int)}, 1);
    else
        return false;
    return true;
}

void text_format_list(struct text *text, const char *format, va_list arguments)
{
    va_list rest;

    va_copy(rest, arguments);
    for (const char *at = format; *at; at++) {
        const char *start = at;

        if (*at != '%' || *++at == '%') {
            text_add(text, at, 1);
            continue;
        }

        const struct conversion how = read_conversion(&at, &rest);

        if (!convert(text, &how, &rest)) {
            text_add(text, start, strlen(start));
            break;
        }
    }
    va_end(rest);
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

const char *path_name(const char *path)
{
    const char *name = path;

    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}
