/* Brings a module's code into line with which of its functions are wanted. */
#ifndef SLED_PATCH_PATCH_H
#define SLED_PATCH_PATCH_H

#include "arch/sleds.h"
#include "program/module.h"

/* Wanted functions that were left wholly unpatched. */
struct left_out {
    size_t count;
    const char *name; /* of one */
};

struct patch_result {
    long error;               /* 0, or minus the error that kept the module as it was */
    const char *attempt;      /* what failed */
    struct left_out occupied; /* something else has changed a sled */
    struct left_out distant;  /* a sled has no stub within its reach */
};

/* Call under LOCK_CONTROL. Safe while other threads run the code. */
struct patch_result patch_module(struct module *module, const struct trampolines *trampolines);

/* Likewise. Returns 0 if the module's code could be made writable, or minus the error. */
long patch_probe(const struct module *module);

#endif
