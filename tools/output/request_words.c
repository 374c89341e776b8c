/* Spells the keys and the flaws of requests. */
#include "output/request_words.h"

#include "replay/call_marks.h"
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

const char *request_bound_text(const struct requests *requests, const struct request *request)
{
    const struct request_kind *kind = &requests->kinds.items[request->kind];
    const uint32_t bounds =
        (request->flaws & (REQUEST_NO_START | REQUEST_NO_END) ? MARK_INHERITED : 0) |
        (request->flaws & REQUEST_AT_MOST ? 1U << CALL_LAPSED : 0);
    const bool is_doubtful = request->flaws & REQUEST_GAPS && kind->source != REQUEST_SPAN;

    return is_doubtful && !bounds ? "about " : marks_bound_text(bounds);
}

static void tell(omission_taker *take, void *context, char *note)
{
    take(context, note);
    free(note);
}

void requests_tell_omissions(const struct requests *requests, struct functions *functions,
                             omission_taker *take, void *context)
{
    bool has_said = false;

    if (requests->unnamed_calls)
        tell(take, context,
             xalloc_format(
                 "note: calls that are in no request, because the followed value was null, "
                 "unreadable or cut short: %" PRIu64,
                 requests->unnamed_calls));
    if (requests->overtaken)
        tell(take, context,
             xalloc_format(
                 "a followed value seems to name several requests at once, so they may have each "
                 "other's pieces; follow a value that is unique while a request lasts. Requests "
                 "that lack their usual last call: %" PRIu64,
                 requests->overtaken));
    for (size_t i = 0; i < requests->pieces.count && !has_said; i++) {
        const uint32_t function = requests->pieces.items[i].function;

        has_said = functions->all.items[function].partial;
        if (has_said)
            tell(take, context,
                 xalloc_format("%s was not traced all the time, so requests may lack pieces or run "
                               "together; name it in keep=",
                               function_name(functions, function)));
    }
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
