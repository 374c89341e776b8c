/* The wrappers of the functions that close or lock descriptors. */
#ifndef SLED_BLOCKING_DESCRIPTORS_H
#define SLED_BLOCKING_DESCRIPTORS_H

#include "blocking/wrapper.h"

extern const struct wrapper_table descriptor_wrappers;

#endif
