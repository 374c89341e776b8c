/* A buffer for beside_write. */
#include "recorder/snapshot/sheet.h"

#include "recorder/file/file.h"

#include <string.h>

static void flush(struct sheet *sheet)
{
    beside_write(&sheet->file, sheet->bytes, sheet->count, sheet->written);
    sheet->written += sheet->count;
    sheet->count = 0;
}

void sheet_add(struct sheet *sheet, const void *bytes, size_t size)
{
    for (const char *at = bytes; size && sheet_goes_on(sheet);) {
        const size_t taken = size < SHEET_SIZE - sheet->count ? size : SHEET_SIZE - sheet->count;

        memcpy(sheet->bytes + sheet->count, at, taken);
        sheet->count += taken;
        at += taken;
        size -= taken;
        if (sheet->count == SHEET_SIZE)
            flush(sheet);
    }
}

void sheet_add_chunk(struct sheet *sheet, enum sled_chunk_kind kind, const void *body, size_t size)
{
    const struct sled_chunk head = file_chunk_head(kind, body, size);

    sheet_add(sheet, &head, sizeof head);
    sheet_add(sheet, body, size);
}

void sheet_rewind(struct sheet *sheet, uint64_t size)
{
    if (size < sheet->written)
        sheet->written = size;
    sheet->count = size - sheet->written;
}

int sheet_finish(struct sheet *sheet, const struct sled_trace_header *header)
{
    const bool is_at_hand = !sheet->written;

    if (is_at_hand)
        memcpy(sheet->bytes, header, sizeof *header);
    flush(sheet);
    if (!is_at_hand)
        beside_write(&sheet->file, header, sizeof *header, 0);
    return beside_finish(&sheet->file, header);
}
