/* What the files of wrappers share. */
#ifndef SLED_BLOCKING_WRAPPER_H
#define SLED_BLOCKING_WRAPPER_H

#include "common/abi/wrapper_code.h"
#include "imports/imports.h"
#include "recorder/libcall.h"

/* For every function that calls the real one: see common/abi/wrapper_code.h. */
#define WRAPPER static __attribute__((section(SLED_WRAPPER_SECTION)))

/* For the body of a wrapper: libcall_enter and libcall_pass must see the wrapper's own frame. */
#define WRAPPER_BODY static inline __attribute__((always_inline))

/* For a wrapper that ends by jumping to another function, however the runtime is compiled. */
#define JUMPS_ON __attribute__((optimize("O2")))

/* Every wrapped function takes integers and pointers and returns one, and Linux passes those alike
   whatever their types, to variadic functions too. So one type serves for all, if it hands on
   whole words untouched. Only the low half of an int means anything. */
typedef long any_function(long first, ...);

#define ANY_PARAMETERS long a, long b, long c, long d, long e, long f, long g
#define ANY_ARGUMENTS a, b, c, d, e, f, g

struct wrapped {
    any_function *real;
    uint32_t function;
    union libcall_memo memo;
};

#define WRAPPED_ROW(symbol, name, wrapper, wrapped, is_selective) \
    {symbol, name, (void (*)(void))(wrapper), &(wrapped).real, &(wrapped).function, is_selective},

/* The row for wrap_SYMBOL and its `struct wrapped` real_SYMBOL. */
#define WRAPPER_ROW(symbol, name, is_selective) \
    WRAPPED_ROW(#symbol, name, wrap_##symbol, real_##symbol, is_selective)

struct wrapper_table {
    const struct typed_import *rows;
    size_t count;
};

#endif
