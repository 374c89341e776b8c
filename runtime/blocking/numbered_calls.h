/* The wrapper of syscall(), by which a program makes a system call by its number. */
#ifndef SLED_BLOCKING_NUMBERED_CALLS_H
#define SLED_BLOCKING_NUMBERED_CALLS_H

#include "blocking/wrapper.h"

extern const struct wrapper_table numbered_call_wrappers;

#endif
