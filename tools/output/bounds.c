/* Words the note of bounds.h. */
#include "output/bounds.h"

#include "util/cli.h"

#include <stdlib.h>

#define MOST_NAMED 3

void bounds_state(const struct function_bounds *bounds, struct functions *functions)
{
    char *list = xalloc_string("");
    char words[MARKS_TEXT_SIZE], more[48] = "";
    size_t count = 0;

    for (uint32_t i = 0; i < functions->all.count; i++) {
        const uint32_t marks = (bounds[i].marks & (MARKS_OF_UPPER_BOUNDS | MARKS_OF_LOWER_BOUNDS)) |
                               doubt_marks(bounds[i].doubt, bounds[i].self);
        char *before = list;

        if (!marks || count++ >= MOST_NAMED)
            continue;
        list = xalloc_format("%s%s%s [%s]", before, count > 1 ? ", " : "",
                             function_name(functions, i), marks_text(words, marks));
        free(before);
    }
    if (count > MOST_NAMED)
        snprintf(more, sizeof more, " and %zu more", count - MOST_NAMED);
    if (count)
        cli_warn("note: this format has no marks, and some times are only bounds: %s%s; "
                 "'sledtrace report' marks them",
                 list, more);
    free(list);
}
