/* Arithmetic on routes. Sums wrap, as addresses do. */
#include "values/place.h"

#define WORD_BITS 64

struct piece piece_missing(enum piece_kind kind, const char *reason)
{
    return (struct piece){.kind = kind, .reason = reason};
}

struct piece piece_from(enum piece_kind kind, enum sled_route_source source, unsigned number,
                        int64_t offset)
{
    return (struct piece){.kind = kind,
                          .route = {.source = (uint8_t)source,
                                    .register_number = (uint8_t)number,
                                    .bit_size = WORD_BITS,
                                    .offsets = {offset}}};
}

void piece_add(struct piece *piece, int64_t offset)
{
    int64_t *last = &piece->route.offsets[piece->route.loads];

    *last = (int64_t)((uint64_t)*last + (uint64_t)offset);
}

struct piece piece_pointee(struct piece pointer)
{
    if (pointer.kind != PIECE_WORD)
        return pointer;
    if (pointer.route.bit_size != WORD_BITS)
        return piece_missing(PIECE_UNSUPPORTED, "too narrow for a pointer");
    pointer.kind = PIECE_MEMORY;
    return pointer;
}

void place_append(struct place *place, struct piece piece, int64_t bits)
{
    piece.bits = bits;
    if (place->count < MOST_PIECES) {
        place->pieces[place->count++] = piece;
    } else {
        place->pieces[MOST_PIECES - 1] = piece_missing(PIECE_UNSUPPORTED, "in too many pieces");
        place->pieces[MOST_PIECES - 1].bits = ALL_BITS;
    }
}

struct place place_whole(struct piece piece)
{
    struct place place = {0};

    place_append(&place, piece, ALL_BITS);
    return place;
}

/* Makes `*bit` count from the start of the piece. */
static struct piece piece_at(const struct place *place, int64_t *bit)
{
    for (size_t i = 0; i < place->count && *bit >= 0; *bit -= place->pieces[i++].bits)
        if (*bit < place->pieces[i].bits)
            return place->pieces[i];
    return piece_missing(PIECE_REMOVED, REASON_OPTIMIZED_OUT);
}

struct piece place_read(const struct place *place, int64_t bit, unsigned bits)
{
    struct piece piece = piece_at(place, &bit);

    if (!piece_has_route(&piece))
        return piece;
    if (bits > piece.bits - bit)
        return piece_missing(PIECE_UNSUPPORTED, "split between places");
    if (piece.kind == PIECE_MEMORY) {
        if (piece.route.loads == SLED_MOST_LOADS)
            return piece_missing(PIECE_UNSUPPORTED, REASON_TOO_DEEP);
        piece_add(&piece, bit / 8);
        bit %= 8;
        piece.kind = PIECE_WORD;
        piece.route.loads++;
        piece.route.load_size = (uint8_t)((bit + bits + 7) / 8);
    }
    if (bit + bits > WORD_BITS)
        return piece_missing(PIECE_UNSUPPORTED, "not within one word");
    piece.route.bit_offset = (uint8_t)bit;
    piece.route.bit_size = (uint8_t)bits;
    return piece;
}

struct piece place_address(const struct place *place, int64_t bit)
{
    struct piece piece = piece_at(place, &bit);

    if (piece.kind == PIECE_WORD || piece.kind == PIECE_IMPLIED)
        return piece_missing(PIECE_UNSUPPORTED, "in a register, so it has no address");
    if (piece.kind == PIECE_MEMORY) {
        piece_add(&piece, bit / 8);
        piece.kind = PIECE_WORD;
    }
    return piece;
}
