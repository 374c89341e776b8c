/* Reads a text file the way people save one: any line ending, a byte order mark, stray spaces. */
#ifndef SLED_PLUGIN_LINES_H
#define SLED_PLUGIN_LINES_H

#include "gcc.h"

namespace sled
{

std::string trimmed(const std::string &text);

class Lines
{
  public:
    /* If the file cannot be read: a compile error, and no lines. */
    explicit Lines(const char *path);

    /* Gives the next line, trimmed; false at the end. */
    bool next(std::string &line);

  private:
    std::string text;
    size_t start = 0;
};

} // namespace sled

#endif
