/* Shortens names for a terminal, so that they can still be recognised and told apart. */
#ifndef SLED_TOOLS_SHORTEN_H
#define SLED_TOOLS_SHORTEN_H

#include "util/keymap.h"

#include <stdio.h>

/* Stands for what was taken out. */
#define SHORTEN_ELLIPSIS "\u2026"

/* A name gets this much, even if its line then wraps. */
#define SHORTEN_LEAST_WIDTH 12

/* Remembers the names of one listing. A zeroed one is new. */
struct shortener {
    struct keymap takers; /* from a short form's digest to how many names have it */
    struct keymap places; /* from the digest of a short form and a name to its place among those */
    char *latest;
};

/* 0 unless `output` is a terminal of known width. */
size_t shorten_terminal_width(FILE *output);

/* Fits a label into `width` characters. Its indent stays, and so does whatever follows two spaces,
   such as marks. A second name with the same short form ends in "#2". The result lasts until the
   next call. */
const char *shorten_label(struct shortener *shortener, const char *label, size_t width);

/* A C++ name with no return type, template arguments, parameters or anonymous namespaces. It is
   told apart and lasts likewise. */
const char *shorten_to_bare(struct shortener *shortener, const char *name);
void shortener_free(struct shortener *shortener);

#endif
