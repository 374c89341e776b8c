/* XRay's attribute lists: [always] and [never] sections of fun:GLOB and src:GLOB lines. */
#ifndef SLED_PLUGIN_LIST_H
#define SLED_PLUGIN_LIST_H

#include "gcc.h"

namespace sled
{

/* Shell patterns. Those with no wildcard are looked up, since generated lists hold thousands. */
class Patterns
{
  public:
    void add(const std::string &pattern);
    bool match(const std::string &text) const;

  private:
    std::set<std::string> literals;
    std::vector<std::string> globs;
};

enum class Listed {
    no,
    never,
    always,
    always_with_argument,
};

class AttributeList
{
  public:
    /* Adds a file's lines, reporting the first bad one as a compile error. */
    void read(const char *path);

    bool is_empty() const
    {
        return pattern_count == 0;
    }
    bool has_readable_names() const
    {
        return readable_count != 0;
    }

    /* `readable` is the demangled name, needed only if has_readable_names(); or else empty. */
    Listed find(const std::string &function, const std::string &readable,
                const std::string &source) const;

  private:
    struct Functions {
        Patterns linker_names;
        std::vector<std::string> readable_names; /* as globs of common/text/glob.h */

        bool match(const std::string &function, const std::string &readable) const;
    };

    struct Section {
        Functions functions;
        Patterns sources;
    };

    /* These return what is wrong with the line, or nothing. */
    std::string open_section(const std::string &line);
    std::string add_entry(const std::string &line);
    std::string add_function(Functions &functions, const std::string &pattern);
    std::string add_source(Patterns &sources, const std::string &pattern);
    std::string add_pattern(Patterns &patterns, const std::string &pattern);

    Section always;
    Section never;
    Functions with_argument;
    bool in_always = true;
    bool in_never = true;
    /* Of all lists, with braces spelled out. */
    size_t pattern_count = 0;
    size_t pattern_bytes = 0;
    size_t readable_count = 0;
};

} // namespace sled

#endif
