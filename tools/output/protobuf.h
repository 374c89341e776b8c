/* Builds a protocol buffer message in memory, field by field. */
#ifndef SLED_TOOLS_PROTOBUF_H
#define SLED_TOOLS_PROTOBUF_H

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty one. */
struct protobuf {
    uint8_t *bytes;
    size_t size, capacity;
};

void protobuf_number(struct protobuf *message, unsigned field, uint64_t number);
void protobuf_double(struct protobuf *message, unsigned field, uint64_t bits);
void protobuf_string(struct protobuf *message, unsigned field, const char *text);

/* The fields between these two are a message of their own. Give the second what the first returned.
 */
size_t protobuf_open(struct protobuf *message, unsigned field);
void protobuf_close(struct protobuf *message, size_t start);

/* Between those two instead: a number of a packed repeated field. */
void protobuf_item(struct protobuf *message, uint64_t number);

#endif
