/* How wrappers that know their function's type are made known. */
#ifndef SLED_IMPORTS_TYPED_IMPORT_H
#define SLED_IMPORTS_TYPED_IMPORT_H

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

/* Adds to the wrappers of `waits`, before a session starts. The rows must last. Those with one name
   share an id. */
void imports_offer(const struct typed_import *offered, size_t count);

#endif
