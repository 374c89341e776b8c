/* A value plan as the text of a control request: two hex digits for a byte, or a dot and two digits
   for a run of zeros. */
#ifndef SLED_COMMON_TEXT_PLAN_TEXT_H
#define SLED_COMMON_TEXT_PLAN_TEXT_H

#include "common/text/text.h"

/* Adds as much as fits, and returns how many bytes that was. */
size_t sled_plan_encode(const unsigned char *bytes, size_t size, struct text *text);

/* Adds to the `*filled` bytes that are there. False if the text is not such, or is too long. */
bool sled_plan_decode(const char *text, unsigned char *bytes, size_t size, size_t *filled);

#endif
