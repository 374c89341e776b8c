/* The table of modes, and the choice among them. */
#include "common/options/modes.h"

#define ROW(constant, name, activities, circumstance) [constant] = {name, activities, circumstance},
#define NAME(constant, name, ...) [constant] = name,

const struct mode_row mode_table[MODE_COUNT] = {[MODE_UNSET] = {"", 0, ""}, SLED_EACH_MODE(ROW)};
const char *const mode_names[MODE_COUNT + 1] = {[MODE_UNSET] = "", SLED_EACH_MODE(NAME)};

enum mode mode_choose(struct mode_request request)
{
    if (request.named != MODE_UNSET)
        return request.named;
    if (request.needs & ACTIVITY_TAKES_SNAPSHOTS)
        return MODE_FLIGHT;
    if (request.waits_for_sledctl)
        return MODE_OFF;
    return request.has_collector ? MODE_ITT : MODE_TRACE;
}
