/* Parses numbers with units. It calls nothing, so that the runtime can use it anywhere. */
#include "common/text/quantity.h"

static char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

bool sled_same_word(const char *given, const char *lower_case)
{
    for (; *given && *lower_case; given++, lower_case++)
        if (to_lower(*given) != *lower_case)
            return false;
    return *given == *lower_case;
}

/* The page prints the micro sign, which some programs turn into the Greek letter. */
static const struct sled_unit time_units[] = {
    {"ns", 1},       {"us", 1000},      {"\xc2\xb5s", 1000}, {"\xce\xbcs", 1000},
    {"ms", 1000000}, {"s", 1000000000}, {NULL, 0},
};

static const struct sled_unit size_units[] = {
    {"", 1},          {"b", 1},         {"bytes", 1},    {"k", 1 << 10},   {"kb", 1 << 10},
    {"kib", 1 << 10}, {"m", 1 << 20},   {"mb", 1 << 20}, {"mib", 1 << 20}, {"g", 1 << 30},
    {"gb", 1 << 30},  {"gib", 1 << 30}, {NULL, 0},
};

/* A comma before exactly three digits. Any other may be meant as a decimal point. */
static bool is_thousands_mark(const char *at)
{
    return at[0] == ',' && sled_is_digit(at[1]) && sled_is_digit(at[2]) && sled_is_digit(at[3]) &&
           !sled_is_digit(at[4]);
}

/* Returns its end, or NULL. Only a count is ever printed in groups, and "1,500s" could mean 1.5 s.
 */
static const char *take_whole(const char *at, bool may_be_grouped, uint64_t *whole)
{
    may_be_grouped &= *at != '0';
    if (!sled_is_digit(*at))
        return NULL;
    for (; sled_is_digit(*at); at += 1 + (may_be_grouped && is_thousands_mark(at + 1)))
        if (__builtin_mul_overflow(*whole, 10, whole) ||
            __builtin_add_overflow(*whole, *at - '0', whole))
            return NULL;
    return at;
}

bool sled_parse_count(const char *value, uint64_t *result)
{
    *result = 0;
    value = take_whole(value, true, result);
    return value && !*value;
}

bool sled_parse_quantity(const char *value, const struct sled_unit *units, uint64_t *result)
{
    uint64_t whole = 0, fraction = 0, divisor = 1;

    /* `diff` prints its changes with a sign. */
    if (!(value = take_whole(value + (*value == '+'), false, &whole)))
        return false;
    if (*value == '.') {
        for (value++; sled_is_digit(*value); value++) {
            if (divisor < 1000000000) {
                fraction = fraction * 10 + (uint64_t)(*value - '0');
                divisor *= 10;
            }
        }
    }
    while (*value == ' ')
        value++;
    for (; units->name; units++)
        if (sled_same_word(value, units->name))
            return !__builtin_mul_overflow(whole, units->scale, result) &&
                   !__builtin_add_overflow(*result, fraction * units->scale / divisor, result);
    return false;
}

bool sled_parse_time(const char *value, uint64_t *ns)
{
    return sled_parse_quantity(value, time_units, ns);
}

bool sled_parse_size(const char *value, uint64_t *bytes)
{
    return sled_parse_quantity(value, size_units, bytes);
}

static size_t unit_length(const char *at, const struct sled_unit *units)
{
    for (; units->name; units++) {
        size_t length = 0;

        while (units->name[length] && to_lower(at[length]) == units->name[length])
            length++;
        if (length && !units->name[length] &&
            ((unsigned char)at[length] <= ' ' || at[length] == ',' || at[length] == ':'))
            return length;
    }
    return 0;
}

size_t sled_spaced_unit_length(const char *at)
{
    if (*at != ' ')
        return 0;

    const size_t length = unit_length(at + 1, time_units) + unit_length(at + 1, size_units);

    return length ? length + 1 : 0;
}
