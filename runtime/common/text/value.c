/* Parses booleans, choices and quantities. */
#include "common/text/value.h"

#include "common/text/quantity.h"
#include "common/text/spelling.h"

#include <signal.h>
#include <string.h>

bool value_choice(const char *value, const char *const *choices, unsigned *result,
                  struct text *error)
{
    struct sled_spelling spelling = {.word = value, .length = strlen(value)};
    const char *separator = "use ";

    for (unsigned i = 0; choices[i]; i++) {
        if (!*choices[i])
            continue;
        if (sled_same_word(value, choices[i])) {
            *result = i;
            return true;
        }
        sled_spelling_offer(&spelling, choices[i]);
    }
    if (sled_spelling_is_close(&spelling) && spelling.distance < spelling.length) {
        text_format(error, "did you mean '%s'?", spelling.nearest);
        return false;
    }
    for (unsigned i = 0; choices[i]; i++) {
        if (*choices[i]) {
            text_format(error, "%s%s", choices[i + 1] ? separator : " or ", choices[i]);
            separator = ", ";
        }
    }
    text_format(error, ".");
    return false;
}

bool value_boolean(const char *value, bool *result, struct text *error)
{
    static const char *const choices[] = {"1",  "0",  "true", "false", "yes",
                                          "no", "on", "off",  NULL};
    unsigned choice = 0;

    if (!value_choice(value, choices, &choice, error))
        return false;
    *result = choice % 2 == 0;
    return true;
}

bool value_size(const char *value, uint64_t *result, struct text *error)
{
    if (sled_parse_size(value, result))
        return true;
    text_format(error, "give a size such as 500K, 64M or 2G.");
    return false;
}

bool value_time(const char *value, uint64_t *ns, struct text *error)
{
    if (sled_parse_time(value, ns))
        return true;
    text_format(error, SLED_TIME_ADVICE ".");
    return false;
}

bool value_count(const char *value, uint64_t *result, struct text *error)
{
    if (sled_parse_count(value, result) && *result >= 1 && *result <= INT32_MAX)
        return true;
    text_format(error, "give a whole number, from 1.");
    return false;
}

bool value_percentage(const char *value, uint64_t *millionths, struct text *error)
{
    /* systemd takes the sign for one of its specifiers, so it may be left out. */
    static const struct sled_unit units[] = {{"%", 10000}, {"", 10000}, {NULL, 0}};

    if (sled_parse_quantity(value, units, millionths) && *millionths >= 1000 &&
        *millionths <= 1000000)
        return true;
    text_format(error, "give a share of the run time from 0.1%% to 100%%, such as 5%%.");
    return false;
}

bool value_signal(const char *value, int *number, struct text *error)
{
    static const struct sled_unit signals[] = {
        {"usr1", SIGUSR1}, {"usr2", SIGUSR2}, {"hup", SIGHUP},    {"quit", SIGQUIT},
        {"pwr", SIGPWR},   {"urg", SIGURG},   {"winch", SIGWINCH}};
    uint64_t distance = 0;

    if (strncmp(value, "SIG", 3) == 0)
        value += 3;
    for (size_t i = 0; i < SLED_COUNT(signals); i++) {
        *number = (int)signals[i].scale;
        if (sled_same_word(value, signals[i].name))
            return true;
    }

    const bool low = strncmp(value, "RTMIN", 5) == 0;

    if ((low || strncmp(value, "RTMAX", 5) == 0) &&
        (!value[5] || (value[5] == (low ? '+' : '-') && sled_parse_count(value + 6, &distance))) &&
        distance <= (uint64_t)(SIGRTMAX - SIGRTMIN)) {
        *number = low ? SIGRTMIN + (int)distance : SIGRTMAX - (int)distance;
        return true;
    }
    text_format(error, "use USR1, USR2, HUP, QUIT, PWR, URG, WINCH, RTMIN+N or RTMAX-N.");
    return false;
}

void value_format_time(struct text *text, uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    uint64_t scale = 1;
    unsigned unit = 0;

    for (; unit + 1 < SLED_COUNT(units) && ns / scale >= 1000; unit++)
        scale *= 1000;
    text_format(text, "%lu.%lu %s", ns / scale, ns % scale * 10 / scale, units[unit]);
}

void value_format_size(struct text *text, uint64_t size)
{
    static const char *const units[] = {" bytes", "K", "M", "G"};
    unsigned unit = 0;

    while (unit + 1 < SLED_COUNT(units) && size >> 10 * (unit + 1))
        unit++;

    const uint64_t whole = size >> 10 * unit;
    const uint64_t tenths = (size - (whole << 10 * unit)) * 10 >> 10 * unit;

    text_format(text, "%lu", whole);
    if (tenths && whole < 100)
        text_format(text, ".%lu", tenths);
    text_format(text, "%s", units[unit]);
}
