/* The backend of mode=trace, flight and profile: it writes calls to a trace file. */
#ifndef SLED_RECORDER_BACKEND_H
#define SLED_RECORDER_BACKEND_H

#include "session/session.h"

extern const struct backend recorder_backend;

#endif
