/* Calls go to a handler of the program's own. */
#ifndef SLED_CALLOUT_USER_BACKEND_H
#define SLED_CALLOUT_USER_BACKEND_H

#include "arch/context.h"
#include "session/session.h"
#include "sled/sled.h"

/* The session's options carry the function and its data. */
extern const struct backend user_backend;

#endif
