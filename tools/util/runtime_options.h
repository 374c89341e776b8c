/* What the tools that pass options on to the runtime know of them. */
#ifndef SLED_TOOLS_RUNTIME_OPTIONS_H
#define SLED_TOOLS_RUNTIME_OPTIONS_H

#include <stddef.h>

/* Prints them as a section of --help. */
void runtime_options_write_help(void);

/* A usage error, in the runtime's words, if it would refuse the key or the value. Returns the
   activities that the option needs, for mode_choose. */
unsigned runtime_options_check(const char *key, size_t key_length, const char *value);

/* A usage error if an argument of the form KEY=VALUE runs on into another option, or has its
   quotes mixed up. */
void runtime_options_check_word(const char *word);

/* Adds KEY=VALUE to an allocated string, with whatever quotes the value needs. */
void runtime_options_add(char **settings, const char *key, size_t key_length, const char *value);

/* For a trace's path. The first keeps a name's braces from beginning placeholders; the second puts
   the working folder, kept likewise, before a relative path. Free the results. */
char *runtime_options_literal(const char *name);
char *runtime_options_absolute(const char *path);

/* "/" if `path`, which is not empty, is a folder that the runtime would take for a file; else "".
 */
const char *runtime_options_missing_slash(const char *path);

#endif
