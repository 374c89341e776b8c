/* Reads INTEL_ITTNOTIFY_GROUPS. */
#include "itt/protocol.h"

#include "os/environment.h"

#include <string.h>

static const struct {
    const char *name;
    int groups;
} names[] = {
    {"all", ITT_GROUP_ALL},
    {"control", ITT_GROUP_CONTROL},
    {"thread", ITT_GROUP_THREAD},
    {"mark", ITT_GROUP_MARK},
    {"sync", ITT_GROUP_SYNC},
    {"fsync", ITT_GROUP_FSYNC},
    {"jit", ITT_GROUP_JIT},
    {"model", ITT_GROUP_MODEL},
    {"counter", ITT_GROUP_COUNTER},
    {"frame", ITT_GROUP_FRAME},
    {"stitch", ITT_GROUP_STITCH},
    {"heap", ITT_GROUP_HEAP},
    {"structure", ITT_GROUP_STRUCTURE},
    {"suppress", ITT_GROUP_SUPPRESS},
    {"arrays", ITT_GROUP_ARRAYS},
    {"module", ITT_GROUP_MODULE},
};

int itt_groups_from_environment(void)
{
    const char *at = environment_get(ITT_GROUPS_VARIABLE);
    int groups = 0;

    while (at && *at) {
        size_t length = 0;

        while (at[length] && at[length] != ',' && at[length] != ';' && at[length] != ' ')
            length++;
        for (size_t i = 0; i < SLED_COUNT(names); i++)
            if (strncmp(names[i].name, at, length) == 0 && !names[i].name[length])
                groups |= names[i].groups;
        at += length ? length : 1;
    }
    return groups;
}

int itt_groups_for_binding(void)
{
    /* Intel's client adds these whatever the variable says. */
    const int implied = ITT_GROUP_COUNTER | ITT_GROUP_FRAME | ITT_GROUP_STITCH | ITT_GROUP_HEAP;

    return environment_get(ITT_GROUPS_VARIABLE) ? itt_groups_from_environment() | implied : 0;
}
