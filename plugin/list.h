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

    Listed find(const std::string &function, const std::string &source) const;

  private:
    struct Section {
        Patterns functions;
        Patterns sources;
    };

    /* These return what is wrong with the line, or nothing. */
    std::string open_section(const std::string &line);
    std::string add_entry(const std::string &line);
    std::string add_pattern(Patterns &patterns, const std::string &pattern);

    Section always;
    Section never;
    Patterns with_argument;
    bool in_always = true;
    bool in_never = true;
    /* Of all lists, with braces spelled out. */
    size_t pattern_count = 0;
    size_t pattern_bytes = 0;
};

} // namespace sled

#endif
