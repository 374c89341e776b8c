/* How text reports show a function: indented by its depth, and followed by its marks. */
#ifndef SLED_TOOLS_FUNCTION_LABEL_H
#define SLED_TOOLS_FUNCTION_LABEL_H

#include "read/functions.h"

#define LABEL_INDENT_SIZE 96

/* Two spaces a level. Past some level the depth is written out instead, or deep recursion would
   print quadratically and leave a terminal no room for names. A width of 0 means no terminal.
   Returns `buffer`. */
const char *label_indent(char buffer[LABEL_INDENT_SIZE], uint32_t depth, size_t terminal_width);

/* "INDENTPREFIXnameSUFFIX  [marks]". The caller frees it. */
char *label_make(const char *indent, const char *prefix, const char *name, const char *suffix,
                 uint32_t marks);

/* "name  (task in app)  [marks]". The caller frees it. */
char *label_of_function(const struct functions *functions, uint32_t function, const char *name,
                        uint32_t marks);

#endif
