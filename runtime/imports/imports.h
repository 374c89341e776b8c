/* Points the modules' tables of imports at wrappers, for as long as a session records with `waits`
   or `libcalls`. */
#ifndef SLED_IMPORTS_IMPORTS_H
#define SLED_IMPORTS_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A function that has a wrapper of its own type. The wrapper may be called at any time once a slot
   has led to it, even after the session. */
struct typed_import {
    const char *symbol;
    const char *name; /* in the trace; NULL for the symbol's */
    void (*wrapper)(void);
    /* These two are set before any slot leads to the wrapper, and never change. The first is the
       address of a pointer to a function: it gets the symbol's default version, as the program
       would bind it. A slot that leads to any other function never gets this wrapper. */
    void *real;
    uint32_t *function; /* the id for libcall_enter */
    /* It records only some calls, or none. Otherwise a slot that cannot have the wrapper gets a
       plain record of each call. */
    bool is_selective;
};

/* Names the wrappers of `waits`, before a session starts. The rows must last. */
void imports_offer(const struct typed_import *rows, size_t count);

/* As ordinary code, once a session has started. Its end puts everything back. */
void imports_start(void);

/* As ordinary code, under the loader's lock: a module has been loaded. */
void imports_notice_modules(void);

#endif
