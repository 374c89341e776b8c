/* Spells the keys and the flaws of requests. */
#include "output/request_words.h"

#include "replay/value_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *request_source_name(enum request_source source)
{
    return (const char *const[]){"span", "followed", "coroutine"}[source];
}

char *request_key_text(const struct requests *requests, const struct request *request)
{
    const enum request_source source = requests->kinds.items[request->kind].source;

    if (source == REQUEST_COROUTINE)
        return xalloc_string("");
    /* So large a key is likely an address. */
    if (source == REQUEST_SPAN)
        return xalloc_format(request->key >> 40 ? "%#" PRIx64 : "%" PRIu64, request->key);

    const struct call_value value = request_value(requests, request);
    char *spelling = value_spelling(&value), *text = xalloc_format("%s=%s", value.name, spelling);

    free(spelling);
    return text;
}

const char *request_flaws_text(char buffer[FLAWS_TEXT_SIZE], uint32_t flaws)
{
    static const char *const words[] = {"start not seen", "end not seen", "pieces may be missing",
                                        "cancelled", "at most"};
    char *end = buffer;

    *end = '\0';
    for (size_t i = 0; i < SLED_COUNT(words); i++)
        if (flaws & 1U << i)
            end = stpcpy(stpcpy(end, end == buffer ? "" : ", "), words[i]);
    return buffer;
}

bool piece_part_is_shown(const struct piece_story *piece, size_t index, size_t most)
{
    const uint64_t waiting = piece->parts.items[index].off.waiting;

    if (index < most)
        return true;
    for (size_t i = 0; waiting && i < piece->parts.count; i++)
        if (piece->parts.items[i].off.waiting + (i < index) > waiting)
            return false;
    return waiting != 0;
}
