/* One table of the plugin's arguments feeds the parser, the help and the spelling suggestions. */
#include "options.h"

#include "common/text/glob.h"
#include "text.h"

namespace sled
{
namespace
{

Options parsed;

template <bool Options::*field> bool parse_switch(const char *value)
{
    static const std::map<std::string, bool> words = {
        {"yes", true}, {"1", true},  {"true", true},   {"on", true},
        {"no", false}, {"0", false}, {"false", false}, {"off", false},
    };
    const auto word = words.find(value ? value : "yes");

    if (word == words.end())
        return false;
    parsed.*field = word->second;
    return true;
}

bool parse_min_instructions(const char *value)
{
    char *end = nullptr;

    if (!value || !ISDIGIT(*value))
        return false;
    errno = 0;
    parsed.min_instructions = strtoul(value, &end, 10);
    return *end == '\0' && errno == 0;
}

bool parse_noinline(const char *value)
{
    const size_t before = parsed.noinline_globs.size();
    sled_glob glob;

    while (value && sled_glob_next(&value, &glob))
        parsed.noinline_globs.emplace_back(glob.text, glob.length);
    return parsed.noinline_globs.size() > before;
}

bool parse_list(const char *value)
{
    if (!value || !*value)
        return false;
    parsed.list.read(value);
    return true;
}

struct Option {
    const char *name;
    const char *usage;
    bool (*parse)(const char *value); /* false if the value is missing or malformed */
    const char *expects;
    const char *meaning;
};

const Option table[] = {
    {"min-instructions", "=N", parse_min_instructions, "a whole number",
     "leave out functions of fewer than N instructions that have no loop"},
    {"ignore-loops", "", parse_switch<&Options::ignore_loops>, "yes, no or no value",
     "a loop does not exempt a function from that minimum"},
    {"noinline", "=GLOB,...", parse_noinline, "globs separated by commas",
     "keep these functions from being inlined, so that they show in traces"},
    {"list", "=FILE", parse_list, "the name of a file",
     "choose functions with an XRay attribute list"},
    {"names", "=no", parse_switch<&Options::names>, "yes or no",
     "keep function names out of the map"},
    {"verbose", "", parse_switch<&Options::verbose>, "yes, no or no value",
     "say for each function whether it got sleds, and why"},
    {"help", "", parse_switch<&Options::help>, "yes, no or no value", "list these arguments"},
};

void parse_argument(const plugin_argument &argument)
{
    std::vector<const char *> names;

    for (const Option &option : table) {
        names.push_back(option.name);
        if (strcmp(option.name, argument.key) != 0)
            continue;
        if (!option.parse(argument.value))
            error_at(UNKNOWN_LOCATION, "sled: argument %qs takes %s, not %qs", option.name,
                     option.expects, argument.value ? argument.value : "");
        return;
    }
    error_at(UNKNOWN_LOCATION, "sled: unknown argument %qs%s", argument.key,
             suggestion(argument.key, names, "; -fplugin-arg-sled-help lists them").c_str());
}

} // namespace

const Options &options()
{
    return parsed;
}

void parse_options(const plugin_name_args &plugin)
{
    std::for_each(plugin.argv, plugin.argv + plugin.argc, parse_argument);
}

/* To standard error, since standard output may be carrying the assembly. */
void print_help()
{
    fputs("sled " SLED_VERSION ": give each as -fplugin-arg-sled-ARGUMENT, after -fplugin\n",
          stderr);
    for (const Option &option : table)
        fprintf(stderr, "  %-20s %s\n", (std::string(option.name) + option.usage).c_str(),
                option.meaning);
}

} // namespace sled
