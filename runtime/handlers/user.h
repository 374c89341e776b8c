/* Calls go to a handler of the program's own. */
#ifndef SLED_HANDLERS_USER_H
#define SLED_HANDLERS_USER_H

#include "arch/context.h"
#include "core/session.h"
#include "sled/sled.h"

/* The session's options carry the function and its data. */
extern const struct handler user_handler;

#endif
