/* Adds calls up into a row for each function and value. */
#ifndef SLED_TOOLS_VALUE_TALLY_H
#define SLED_TOOLS_VALUE_TALLY_H

#include "analysis/tally.h"
#include "analysis/value_choice.h"

/* With more than this, only the heaviest get rows, and the others share one for each function. */
#define VALUE_TALLY_MOST_VALUES 12000

/* Replays the traces, twice if there are too many values. Free it with tally_free. */
void value_tally_build(struct tally *tally, struct traces *traces,
                       const struct value_choice *choice, bool by_thread);

#endif
