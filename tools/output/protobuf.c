/* The wire format of protocol buffers. */
#include "output/protobuf.h"

#include "util/xalloc.h"

#include <string.h>

#define LONGEST_VARINT ((size_t)10)

enum wire_type {
    WIRE_VARINT,
    WIRE_64_BITS,
    WIRE_SIZED,
};

static uint8_t *reserve(struct protobuf *message, size_t size)
{
    if (message->size + size > message->capacity)
        message->bytes = xalloc_grow(message->bytes, &message->capacity, message->size + size, 1);
    return message->bytes + message->size;
}

static size_t encode(uint8_t *bytes, uint64_t number)
{
    size_t size = 0;

    for (; number >= 0x80; number >>= 7)
        bytes[size++] = (uint8_t)(number | 0x80);
    bytes[size] = (uint8_t)number;
    return size + 1;
}

static void put_varint(struct protobuf *message, uint64_t number)
{
    message->size += encode(reserve(message, LONGEST_VARINT), number);
}

static void put_bytes(struct protobuf *message, const void *bytes, size_t size)
{
    memcpy(reserve(message, size), bytes, size);
    message->size += size;
}

void protobuf_number(struct protobuf *message, unsigned field, uint64_t number)
{
    put_varint(message, field << 3 | WIRE_VARINT);
    put_varint(message, number);
}

void protobuf_item(struct protobuf *message, uint64_t number)
{
    put_varint(message, number);
}

void protobuf_double(struct protobuf *message, unsigned field, uint64_t bits)
{
    put_varint(message, field << 3 | WIRE_64_BITS);
    put_bytes(message, &bits, sizeof bits);
}

void protobuf_string(struct protobuf *message, unsigned field, const char *text)
{
    const size_t start = protobuf_open(message, field);

    put_bytes(message, text, strlen(text));
    protobuf_close(message, start);
}

/* Leaves one byte for the size, which is nearly always enough. */
size_t protobuf_open(struct protobuf *message, unsigned field)
{
    put_varint(message, field << 3 | WIRE_SIZED);
    put_varint(message, 0);
    return message->size;
}

void protobuf_close(struct protobuf *message, size_t start)
{
    const size_t size = message->size - start;
    uint8_t prefix[LONGEST_VARINT];
    const size_t extra = encode(prefix, size) - 1;

    message->bytes[start - 1] = prefix[0];
    if (!extra)
        return;
    reserve(message, extra);
    memmove(message->bytes + start + extra, message->bytes + start, size);
    memcpy(message->bytes + start, prefix + 1, extra);
    message->size += extra;
}
