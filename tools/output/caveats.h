/* What standard error says of the traces, for an export to carry to readers who never see that. */
#ifndef SLED_TOOLS_CAVEATS_H
#define SLED_TOOLS_CAVEATS_H

#include "analysis/tally.h"

/* Lines that escape_terminal has been over. */
struct caveats {
    ARRAY(char *) lines;
};

/* After a replay. The worst come first, and past a dozen they are only counted. `rows` has one for
   each function, if waiting time is shown; else it is NULL. */
struct caveats caveats_collect(const struct traces *traces, const struct tally_row *rows);
__attribute__((format(printf, 2, 3))) void caveats_add(struct caveats *caveats, const char *format,
                                                       ...);
void caveats_free(struct caveats *caveats);

#endif
