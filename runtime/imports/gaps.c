/* Gives one line to each module and cause. */
#include "imports/gaps.h"

#include "session/session.h"

#include <string.h>

enum {
    REMEMBERED_LINES = 256,
};

static const char *const causes[GAP_CAUSES] = {
    [GAP_POINTER] = "those made through a pointer to the function",
    [GAP_SHARED_SLOT] = "they go through the word that is also the function's address; build it "
                        "without -fno-plt",
    [GAP_OTHER_FUNCTION] = "it is bound to another version or copy of the function; libcalls= "
                           "records those",
    [GAP_UNBOUND] = "there is no telling what the loader will bind; set LD_BIND_NOW=1",
    [GAP_TOO_MANY] = "there is no memory, or too many functions are wrapped; narrow libcalls=",
    [GAP_UNWRITABLE] = "its pages cannot be made writable",
    [GAP_UNLOADABLE] = "it would give no sign of being unloaded; link it without -nostartfiles",
    [GAP_OVERWRITTEN] = "the loader or another tool rewrote its table of imports meanwhile",
};

static uint64_t said[REMEMBERED_LINES];
static size_t said_count;

void gaps_add(struct gaps *gaps, enum gap_cause cause, const char *symbol)
{
    struct gap *gap = &gaps->by_cause[cause];

    for (size_t i = 0; i < gap->count && i < SLED_COUNT(gap->names); i++)
        if (strcmp(gap->names[i], symbol) == 0)
            return;
    if (gap->count < SLED_COUNT(gap->names))
        gap->names[gap->count] = symbol;
    gap->count++;
}

void gaps_report(const struct gaps *gaps, const char *path)
{
    for (size_t cause = 0; cause < GAP_CAUSES; cause++) {
        const struct gap *gap = &gaps->by_cause[cause];
        char names[400];
        struct text text = text_in(names, sizeof names);

        for (size_t i = 0; i < gap->count && i < SLED_COUNT(gap->names); i++)
            text_format(&text, "%s%.90s", i ? ", " : "", gap->names[i]);
        if (gap->count)
            gaps_say("%s: calls of %s%s may be missing: %s", path, names,
                     gap->count > SLED_COUNT(gap->names) ? " and others" : "", causes[cause]);
    }
}

void gaps_say(const char *format, ...)
{
    char line[1024];
    struct text text = text_in(line, sizeof line);
    uint64_t hash = 0;
    va_list arguments;

    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    for (const char *at = line; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3U;
    for (size_t i = 0; i < said_count && i < REMEMBERED_LINES; i++)
        if (said[i] == hash)
            return;
    said[said_count++ % REMEMBERED_LINES] = hash;
    patch_plan_warn(line);
}

void gaps_forget(void)
{
    said_count = 0;
}
