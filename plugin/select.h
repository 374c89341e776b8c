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

} // namespace sled

#endif
