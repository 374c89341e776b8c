/* Functions' names, and strings for the assembler and for messages. */
#ifndef SLED_PLUGIN_TEXT_H
#define SLED_PLUGIN_TEXT_H

#include "gcc.h"

namespace sled
{

const char *linker_name(tree function);

/* Empty if the name is not mangled. */
std::string demangled(const char *name);

/* As the operand of .string or .ascii. */
std::string quoted(const std::string &text);

/* "; did you mean 'x'?" if a candidate is close to the word, else `otherwise`. */
std::string suggestion(const std::string &word, const std::vector<const char *> &candidates,
                       const char *otherwise);

} // namespace sled

#endif
