/* Finds what the loader would bind a symbol to. dlsym will not do: it treats versions otherwise,
   searches the runtime's scope, and keeps what it finds from ever being unloaded. */
#ifndef SLED_IMPORTS_SYMBOLS_H
#define SLED_IMPORTS_SYMBOLS_H

#include "imports/object.h"

/* The default version, as the program would get it; or 0. */
uintptr_t symbols_find_default(const struct objects *objects, const char *name);

/* For the object's symbol of this index. 0 unless that is certain: it may depend on flags that were
   given to dlopen, which the loader does not tell. */
uintptr_t symbols_predict(const struct objects *objects, const struct object *object,
                          uint32_t index);

/* The first object that the symbol could come from, or NULL. */
const struct object *symbols_find_definer(const struct objects *objects,
                                          const struct object *object, uint32_t index);

/* Whether `address` is the object's PLT entry for `name`, which stands for the function's address
   in a program that is not position-independent. */
bool symbols_is_stand_in(const struct object *object, const char *name, uintptr_t address);

#endif
