/* A function's parameters and result: their names and types, and their places at the sleds. */
#ifndef SLED_TOOLS_VALUES_SIGNATURE_H
#define SLED_TOOLS_VALUES_SIGNATURE_H

#include "values/location.h"
#include "values/module.h"
#include "values/parameters.h"

#define MOST_UNTYPED 8

struct signature {
    struct value_module *module;
    struct entry_point entry;
    const char *untyped_because; /* as value_module_find_entry gives it; or NULL */
    size_t declared_count;       /* any after these are untyped words, as a variadic function has */
    parameter_list parameters;
    struct parameter result; /* its type may be void */
};

void signature_read(struct signature *signature, struct value_module *module,
                    const struct sled_function *function);
void signature_free(struct signature *signature);

/* By its name, or as argN, or as `return`. NULL if there is none. */
const struct parameter *signature_find(const struct signature *signature, const char *name);

/* The hidden parameter that has a Fortran dummy's length, or its presence; or NULL. */
const struct parameter *signature_companion(const struct signature *signature,
                                            const struct parameter *parameter);

#endif
