/* Reads a basic log of Clang's XRay as a trace. */
#ifndef SLED_TOOLS_XRAY_READER_H
#define SLED_TOOLS_XRAY_READER_H

#include "read/reader.h"

extern const struct reader xray_reader;

#endif
