/* Warns of an export that its viewer is unlikely to open. */
#ifndef SLED_TOOLS_TOO_LARGE_H
#define SLED_TOOLS_TOO_LARGE_H

#include "util/cli.h"

#include <inttypes.h>

static inline void warn_if_too_large(uint64_t count, const char *things, uint64_t most,
                                     const char *viewer)
{
    if (count > most)
        cli_warn(
            "the export has %" PRIu64 " %s, and %s may stall past %" PRIu64
            "; cut it down with --min-time=10us, --thread, --from and --to, --under or --depth",
            count, things, viewer, most);
}

#endif
