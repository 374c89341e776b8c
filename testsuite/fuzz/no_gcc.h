/* Takes the place of plugin/gcc.h, so that the plugin's list parser runs outside a compiler. */
#ifndef SLED_PLUGIN_GCC_H
#define SLED_PLUGIN_GCC_H

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <fnmatch.h>
#include <iconv.h>

using tree = union tree_node *;
constexpr unsigned UNKNOWN_LOCATION = 0;

extern unsigned errorcount;

template <typename... Arguments> void error_at(unsigned, const char *, Arguments...)
{
    errorcount++;
}

inline const char *identifier_to_locale(const char *text)
{
    return text;
}

inline const char *xstrerror(int error)
{
    return strerror(error);
}

#endif
