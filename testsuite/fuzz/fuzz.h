/* What the harnesses share. */
#ifndef TESTSUITE_FUZZ_H
#define TESTSUITE_FUZZ_H

#include "common/abi/portable.h"

SLED_BEGIN_C

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds the bytes until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* Stops the run, and so saves the input, unless the claim holds. */
void fuzz_require(bool holds, const char *claim);

SLED_END_C

#endif
