/* Decides whether the user wants sleds in the function being compiled. */
#ifndef SLED_PLUGIN_SELECT_H
#define SLED_PLUGIN_SELECT_H

#include "gcc.h"

namespace sled
{

struct Choice {
    bool wanted;
    uint8_t flags; /* SLED_RECORD_ALWAYS, SLED_RECORD_LOG_ARGUMENT */
    std::string reason;
};

Choice choose(tree function);

/* Whether an attribute or a list says always. This can be asked of any function, at any time. */
bool is_always_wanted(tree function);
bool is_never_wanted(tree function);

} // namespace sled

#endif
