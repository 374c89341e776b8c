/* The words for requests, the same in every report and export. */
#ifndef SLED_TOOLS_REQUEST_WORDS_H
#define SLED_TOOLS_REQUEST_WORDS_H

#include "analysis/request_explain.h"

#define FLAWS_TEXT_SIZE 96

/* "span", "followed" or "coroutine". */
const char *request_source_name(enum request_source source);

/* "57", or "job.id=57"; "" for a coroutine. It holds the user's text. The caller frees it. */
char *request_key_text(const struct requests *requests, const struct request *request);

/* "start not seen, end not seen", or "" for none. Returns `buffer`. */
const char *request_flaws_text(char buffer[FLAWS_TEXT_SIZE], uint32_t flaws);

/* What goes before its time, as marks_bound_text. */
const char *request_bound_text(const struct requests *requests, const struct request *request);

typedef void omission_taker(void *context, const char *untrusted);

/* Hands over a sentence for each way in which the requests may be wrong or too few. */
void requests_tell_omissions(const struct requests *requests, struct functions *functions,
                             omission_taker *take, void *context);

/* Whether to show that part of a piece: it is among the `most` heaviest, or it waited longest. */
bool piece_part_is_shown(const struct piece_story *piece, size_t index, size_t most);

#endif
