/* Points the modules' tables of imports at wrappers, for as long as a session records with `waits`
   or `libcalls`. */
#ifndef SLED_IMPORTS_IMPORTS_H
#define SLED_IMPORTS_IMPORTS_H

#include "imports/typed_import.h"

/* Whether the present session's options ask for wrappers. */
bool imports_are_wanted(void);

/* The rest is for ordinary code. This follows the start of a session, whose end puts all back. */
void imports_start(void);

/* From the constructor of a module with sleds, once those have been patched. */
void imports_notice_sleds(uintptr_t inside);

/* Before the session ends: says which libraries have been loaded unnoticed. */
void imports_audit(void);

/* After it has ended: puts back the last slot of each library that can be unloaded. */
void imports_release(void);

#endif
