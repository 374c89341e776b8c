/* The plugin's arguments, -fplugin-arg-sled-NAME[=VALUE]. */
#ifndef SLED_PLUGIN_OPTIONS_H
#define SLED_PLUGIN_OPTIONS_H

#include "gcc.h"
#include "list.h"

namespace sled
{

struct Options {
    unsigned long min_instructions = 0;
    bool ignore_loops = false;
    std::vector<std::string> noinline_globs;
    AttributeList list;
    bool names = true;
    bool verbose = false;
    bool help = false;
};

const Options &options();

/* Reports each bad argument as a compile error. */
void parse_options(const plugin_name_args &plugin);

void print_help();

} // namespace sled

#endif
