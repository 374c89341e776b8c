/* Writes untrusted names so that they stay text. In every form, a byte that is not UTF-8 reads as
   the four characters \xNN, so different names stay different. */
#ifndef SLED_TOOLS_ESCAPE_H
#define SLED_TOOLS_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

/* A string with its quotes, which is also safe inside an HTML <script>. */
void escape_json(FILE *output, const char *text);

/* A quoted scalar on one line. */
void escape_yaml(FILE *output, const char *text);

/* A field, quoted if need be, with control characters as for a terminal. An apostrophe goes before
   what a spreadsheet would take for a formula. */
void escape_csv(FILE *output, const char *text);

/* Shows control characters, and those that reorder text, as \xNN or \uNNNN. */
void escape_terminal(FILE *output, const char *text);

/* As for a terminal, but in double quotes, with a backslash before each quote and backslash. There
   may be NULs among the `length` bytes, and one must follow them. */
void escape_literal(FILE *output, const char *text, size_t length);

bool escape_is_utf8(const char *text);

/* How many characters escape_terminal writes. */
size_t escape_terminal_width(const char *text);

#endif
