/* Parses XRay's attribute lists, and looks functions up in them. */
#include "list.h"

#include "common/text/glob.h"
#include "lines.h"
#include "text.h"

namespace sled
{
namespace
{

constexpr size_t max_alternatives = 1024;
constexpr size_t max_pattern_size = size_t{64} << 10;
constexpr size_t max_pattern_count = 500000;
constexpr size_t max_pattern_bytes = size_t{32} << 20;

/* The index after the character, escape or [set] at `at`; npos if that is left unfinished. */
size_t skip_element(const std::string &pattern, size_t at)
{
    if (pattern[at] == '\\')
        return at + 1 < pattern.size() ? at + 2 : std::string::npos;
    if (pattern[at] != '[')
        return at + 1;

    const size_t close = pattern.find(']', at + 2);
    return close == std::string::npos ? close : close + 1;
}

std::vector<std::string> each_followed_by_each(const std::vector<std::string> &heads,
                                               const std::vector<std::string> &tails)
{
    std::vector<std::string> joined;

    for (const std::string &head : heads)
        for (const std::string &tail : tails)
            joined.push_back(head + tail);
    return joined;
}

/* A pattern is a row of pieces, each one text or the choices of a {a,b}, which fnmatch lacks. */
using Pieces = std::vector<std::vector<std::string>>;

/* Returns what is wrong with the pattern, or null. */
const char *split_at_braces(const std::string &pattern, Pieces &pieces)
{
    size_t alternatives = 1;
    bool in_braces = false;

    pieces = {{""}};
    for (size_t at = 0, next = 0; at < pattern.size(); at = next) {
        next = skip_element(pattern, at);
        if (next == std::string::npos)
            return "has an unclosed '[' or a final '\\'";
        if (pattern[at] == '{' && in_braces)
            return "has nested braces";
        if (pattern[at] == (in_braces ? '}' : '{')) {
            alternatives *= pieces.back().size();
            in_braces = !in_braces;
            pieces.push_back({""});
        } else if (pattern[at] == ',' && in_braces) {
            pieces.back().emplace_back();
        } else {
            pieces.back().back().append(pattern, at, next - at);
        }
        if (alternatives * pieces.back().size() > max_alternatives)
            return "has more than 1024 alternatives";
    }
    return in_braces ? "has an unclosed '{'" : nullptr;
}

std::vector<std::string> spelled_out(const Pieces &pieces)
{
    std::vector<std::string> alternatives = {""};

    for (const std::vector<std::string> &choices : pieces)
        if (choices.size() > 1)
            alternatives = each_followed_by_each(alternatives, choices);
        else
            for (std::string &text : alternatives)
                text += choices[0];
    return alternatives;
}

/* The index of the first of `bytes` that is not escaped, in a [set] or in braces; or npos. */
size_t find_bare(const std::string &pattern, const char *bytes)
{
    bool in_braces = false;

    for (size_t at = 0; at < pattern.size(); at = skip_element(pattern, at)) {
        if (pattern[at] == '{' || pattern[at] == '}')
            in_braces = pattern[at] == '{';
        else if (strchr(bytes, pattern[at]) && (!in_braces || pattern[at] != ','))
            return at;
    }
    return std::string::npos;
}

std::string without_comment(const std::string &line)
{
    return trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

std::string unquoted(const std::string &text)
{
    static const char *const quotes[][2] = {{"\"", "\""},
                                            {"'", "'"},
                                            {"\xe2\x80\x9c", "\xe2\x80\x9d"},
                                            {"\xe2\x80\x98", "\xe2\x80\x99"}};

    for (const auto &pair : quotes) {
        const size_t size = strlen(pair[0]);

        if (text.size() >= 2 * size && text.compare(0, size, pair[0]) == 0 &&
            text.find(pair[1], size) == text.size() - size)
            return text.substr(size, text.size() - 2 * size);
    }
    return text;
}

/* As sledtrace prints it. No linker name has these. */
bool is_readable_name(const std::string &pattern)
{
    return pattern.find("::") != std::string::npos || find_bare(pattern, "(<") != std::string::npos;
}

/* Where the pattern ends and its category begins. An operator's name may hold '=' too. */
size_t category_start(const std::string &entry)
{
    const size_t last = entry.rfind('=');

    if (last == std::string::npos)
        return entry.size();
    if (entry.find("operator") == std::string::npos || !is_readable_name(entry))
        return entry.find('=');
    return trimmed(entry.substr(last + 1)) == "arg1" ? last : entry.size();
}

} // namespace

void Patterns::add(const std::string &pattern)
{
    if (pattern.find_first_of("*?[\\") == std::string::npos)
        literals.insert(pattern);
    else
        globs.push_back(pattern);
}

bool Patterns::match(const std::string &text) const
{
    return literals.count(text) != 0 ||
           std::any_of(globs.begin(), globs.end(), [&](const std::string &glob) {
               return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
           });
}

std::string AttributeList::add_pattern(Patterns &patterns, const std::string &pattern)
{
    Pieces pieces;
    size_t count = 1;

    if (pattern.empty())
        return "the pattern is missing";
    if (pattern.size() > max_pattern_size)
        return "the pattern is longer than the limit of 64 KiB; shorten it with '*'";
    if (const char *fault = split_at_braces(pattern, pieces))
        return "the pattern '" + pattern + "' " + fault;
    for (const std::vector<std::string> &choices : pieces)
        count *= choices.size();
    pattern_count += count;
    for (const std::vector<std::string> &choices : pieces)
        for (const std::string &choice : choices)
            pattern_bytes += choice.size() * (count / choices.size());
    if (pattern_count > max_pattern_count || pattern_bytes > max_pattern_bytes)
        return "with braces spelled out, the lists pass the limit of 500,000 patterns or 32 MiB; "
               "cover more names with '*'";
    for (const std::string &alternative : spelled_out(pieces))
        patterns.add(alternative);
    return "";
}

std::string AttributeList::add_function(Functions &functions, const std::string &pattern)
{
    const char *list = pattern.c_str();
    const size_t stray = find_bare(pattern, ",; \t\"'`#|:");

    if (is_readable_name(pattern) && pattern.size() <= max_pattern_size) {
        for (sled_glob glob; sled_glob_next(&list, &glob); pattern_count++, readable_count++)
            functions.readable_names.emplace_back(glob.text, glob.length);
        return "";
    }
    if (stray != std::string::npos && pattern.size() <= max_pattern_size)
        return "the pattern '" + pattern + "' would match nothing, since no linker name has '" +
               pattern[stray] + "'; give each function a line of its own, or write fun:{one,other}";
    return add_pattern(functions.linker_names, pattern);
}

/* A path can hold any byte, so a comma may be a part of one or lie between two. */
std::string AttributeList::add_source(Patterns &sources, const std::string &pattern)
{
    std::string fault = add_pattern(sources, pattern);

    for (std::string rest = pattern;
         fault.empty() && find_bare(pattern, ",") != std::string::npos && !rest.empty();) {
        const size_t comma = std::min(find_bare(rest, ","), rest.size());
        const std::string path = unquoted(trimmed(rest.substr(0, comma)));

        if (!path.empty())
            fault = add_pattern(sources, path);
        rest.erase(0, comma + 1);
    }
    return fault;
}

/* A section's name is a pattern too. */
std::string AttributeList::open_section(const std::string &line)
{
    if (line.back() != ']')
        return "a section's name must end with ']'";

    const std::string name = trimmed(line.substr(1, line.size() - 2));
    Patterns pattern;
    std::string fault = add_pattern(pattern, name);

    in_always = pattern.match("always");
    in_never = pattern.match("never");
    if (!fault.empty() || in_always || in_never)
        return fault;
    return "unknown section '" + name + "'" +
           suggestion(name, {"always", "never"}, "; use [always] or [never]");
}

std::string AttributeList::add_entry(const std::string &line)
{
    const size_t colon = line.find(':');
    if (colon == std::string::npos)
        return "expected fun:GLOB, src:GLOB, [always] or [never]";

    const std::string kind = trimmed(line.substr(0, colon));
    if (kind != "fun" && kind != "src")
        return "unknown kind of entry '" + kind + "'" +
               suggestion(kind, {"fun", "src"}, "; use fun: or src:");

    const std::string entry = line.substr(colon + 1);
    const size_t equals = category_start(entry);
    const std::string pattern = unquoted(trimmed(entry.substr(0, equals)));
    /* What is in both sections is in [always], which wins. */
    Section &section = in_always ? always : never;

    if (equals == entry.size())
        return kind == "fun" ? add_function(section.functions, pattern)
                             : add_source(section.sources, pattern);
    if (trimmed(entry.substr(equals + 1)) != "arg1" || kind != "fun" || !in_always)
        return "only '=arg1' may follow a pattern, and only after fun: in [always]";
    return add_function(with_argument, pattern);
}

void AttributeList::read(const char *path)
{
    Lines lines(path);
    size_t number = 0;

    in_always = in_never = true; /* as in Clang, a file starts in the section [*] */
    for (std::string line; lines.next(line);) {
        std::string fault;

        if (++number == 1 && line == "#!special-case-list-v1")
            fault = "regular expressions are not supported; remove this line and use globs";
        else if (line.find('\0') != std::string::npos)
            fault = "this is not text; save the list as UTF-8";
        else if (!line.empty() && line[0] != '#')
            fault = line[0] == '[' ? open_section(without_comment(line))
                                   : add_entry(without_comment(line));
        if (!fault.empty()) {
            error_at(UNKNOWN_LOCATION, "sled: %s:%s: %s", path, std::to_string(number).c_str(),
                     identifier_to_locale(fault.c_str()));
            return;
        }
    }
}

bool AttributeList::Functions::match(const std::string &function, const std::string &readable) const
{
    /* Clones such as f.isra.0 follow f. */
    const std::string original = function.substr(0, function.find('.'));
    const sled_glob_subject subject = {function.c_str(), readable.c_str(), nullptr};

    return linker_names.match(function) || (original != function && linker_names.match(original)) ||
           std::any_of(readable_names.begin(), readable_names.end(), [&](const std::string &glob) {
               return !readable.empty() && sled_glob_matches({glob.data(), glob.size()}, &subject);
           });
}

/* In Clang's order: what is said of a file outweighs what is said of a function. */
Listed AttributeList::find(const std::string &function, const std::string &readable,
                           const std::string &source) const
{
    if (always.sources.match(source))
        return Listed::always;
    if (never.sources.match(source))
        return Listed::never;
    if (with_argument.match(function, readable))
        return Listed::always_with_argument;
    if (always.functions.match(function, readable))
        return Listed::always;
    return never.functions.match(function, readable) ? Listed::never : Listed::no;
}

} // namespace sled
