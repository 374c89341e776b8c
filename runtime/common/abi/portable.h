/* What lets the headers of this folder serve both C and the C++ plugin. */
#ifndef SLED_COMMON_ABI_PORTABLE_H
#define SLED_COMMON_ABI_PORTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SLED_BEGIN_C extern "C" {
#define SLED_END_C }
#define SLED_ASSERT_SIZE(type, bytes) static_assert(sizeof(type) == (bytes), #type " is a format")
#else
#define SLED_BEGIN_C
#define SLED_END_C
#define SLED_ASSERT_SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type " is a format")
#endif

#define SLED_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
