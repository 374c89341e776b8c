/* Finds and prints the slowest requests, for `requests`, and for `slowest` when it is given spans.
 */
#ifndef SLED_TOOLS_REQUEST_LISTING_H
#define SLED_TOOLS_REQUEST_LISTING_H

#include "analysis/requests.h"
#include "util/table.h"

#define REQUEST_DEFAULT_PIECES 20

struct request_listing {
    struct request_query query; /* its filter is taken from the traces */
    enum table_format format;
    size_t top, most_pieces, most_paths;
    bool has_full_names;
    bool is_of_slowest; /* its JSON has the shape of that command's */
};

/* Returns false, having printed nothing, if there are none. */
bool request_listing_print(struct traces *traces, struct request_listing listing);

/* Chooses the names of the spans that set snapshots off. Returns false if none did. */
bool request_listing_choose_triggers(const struct traces *traces, bool *chosen);

#endif
