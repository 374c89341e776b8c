/* Reads a text file the way people save one: any line ending, a byte order mark, stray spaces. */
#ifndef SLED_PLUGIN_LINES_H
#define SLED_PLUGIN_LINES_H

#include "gcc.h"

namespace sled
{

std::string trimmed(const std::string &text);

/* Every line, trimmed. If the file cannot be read: a compile error, and no lines. */
std::vector<std::string> read_lines(const char *path);

} // namespace sled

#endif
