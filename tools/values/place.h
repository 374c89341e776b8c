/* Where the bits of an object are at a sled, and the routes to them. */
#ifndef SLED_TOOLS_VALUES_PLACE_H
#define SLED_TOOLS_VALUES_PLACE_H

#include "common/abi/values.h"

#include <elfutils/libdw.h>

#define MOST_PIECES 12
#define ALL_BITS INT64_MAX

enum piece_kind {
    PIECE_REMOVED,
    PIECE_UNSUPPORTED,
    PIECE_WORD,    /* the route gives its first 64 bits */
    PIECE_MEMORY,  /* the route gives its address */
    PIECE_IMPLIED, /* a pointer that was removed, to an object that was not */
};

struct piece {
    enum piece_kind kind;
    int64_t bits;
    const char *reason; /* of the first two kinds; a constant */
    struct sled_value_route route;
    Dwarf_Die target; /* of an implied pointer, which is route.offsets[0] bytes into it */
};

/* The pieces follow each other. Bits past the last one were removed. */
struct place {
    size_t count;
    struct piece pieces[MOST_PIECES];
};

#define REASON_OPTIMIZED_OUT "optimized out"
#define REASON_TOO_DEEP "more than 8 pointers deep"

struct piece piece_missing(enum piece_kind kind, const char *reason);
struct piece piece_from(enum piece_kind kind, enum sled_route_source source, unsigned number,
                        int64_t offset);

static inline struct piece piece_in_register(unsigned number)
{
    return piece_from(PIECE_WORD, SLED_FROM_REGISTER, number, 0);
}

static inline bool piece_has_route(const struct piece *piece)
{
    return piece->kind == PIECE_WORD || piece->kind == PIECE_MEMORY;
}

/* Adds to the route's result. */
void piece_add(struct piece *piece, int64_t offset);

/* What a word points to. */
struct piece piece_pointee(struct piece pointer);

struct place place_whole(struct piece piece);
void place_append(struct place *place, struct piece piece, int64_t bits);

/* A word whose route picks those bits, of which there are 1 to 64; or why there is none. */
struct piece place_read(const struct place *place, int64_t bit, unsigned bits);

/* A word that is the address of that bit's byte; or why there is none. */
struct piece place_address(const struct place *place, int64_t bit);

#endif
