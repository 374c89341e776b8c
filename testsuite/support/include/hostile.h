/* Foreign code at its worst: leaves rubbish in all that a called function may change, and more. */
#ifndef TESTSUITE_HOSTILE_H
#define TESTSUITE_HOSTILE_H

#include <errno.h>

#ifdef __aarch64__
#include "hostile_aarch64.h"
#else
#include "hostile_x86_64.h"
#endif

static inline void clobber_everything(void)
{
    errno = ENOTRECOVERABLE;
    clobber_floating_point_modes();
    clobber_vector_registers();
    clobber_general_registers();
}

#endif
