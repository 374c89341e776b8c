/* The sled map: one read-only record per function, written by the plugin and read by the runtime
   and the tools. Little-endian, 4-byte aligned, with no dynamic relocations. */
#ifndef SLED_COMMON_ABI_MAP_H
#define SLED_COMMON_ABI_MAP_H

#include "common/abi/portable.h"

SLED_BEGIN_C

#define SLED_MAP_VERSION 1

/* Records lie in the middle section, among zero words. The other two mark its ends. */
#define SLED_SECTION_BEFORE ".sled.0"
#define SLED_SECTION_RECORDS ".sled.1"
#define SLED_SECTION_AFTER ".sled.2"

/* A reader skips kinds that it does not know. The first three have XRay's numbers. */
enum sled_kind {
    SLED_KIND_ENTRY,
    SLED_KIND_EXIT,
    SLED_KIND_TAIL,
    /* Where control comes back past skipped frames: after a call that returns twice or switches
       stacks, at an exception's landing pad, and at the target of a non-local goto. */
    SLED_KIND_LANDING,
    SLED_KINDS,
};

enum sled_form {
    SLED_FORM_NOP,    /* a nop, patched to a call */
    SLED_FORM_RETURN, /* the function's own return and dead bytes, patched to a jump */
};

enum sled_record_flag {
    SLED_RECORD_ALWAYS = 1 << 0,       /* chosen by an attribute or a list's [always] */
    SLED_RECORD_LOG_ARGUMENT = 1 << 1, /* a list's =arg1 */
    SLED_RECORD_COLD_PART = 1 << 2,    /* a struct sled_cold_part follows the fixed fields */
    /* Vector state beyond the baseline (ymm, zmm, masks, SVE) can be live at a sled. */
    SLED_RECORD_WIDE = 1 << 3,
    SLED_RECORD_X87 = 1 << 4,        /* x87 or MMX registers can be live at a sled */
    SLED_RECORD_NO_VECTORS = 1 << 5, /* not even the baseline's vector registers can be */
    SLED_RECORD_SHARED = 1 << 6,     /* other functions have this body too; their names follow */
    /* A C++20 coroutine's actor. A word follows the names: see common/abi/coroutine.h. */
    SLED_RECORD_COROUTINE = 1 << 7,
};

#define SLED_NO_ARGUMENT 0xff
#define SLED_MAX_SLEDS 0xffff
#define SLED_RECORD_SIZE_SHIFT 8

/* Then: the cold part, if flagged; `sled_count` sled words, the entry first; the linker name and a
   NUL (only the NUL with names=no); if shared, the other linker names, each with a NUL, and one
   more NUL; zeros up to a multiple of 4. Later fields go after the names. */
struct sled_record {
    uint32_t head;      /* version | size of the whole record in bytes << SLED_RECORD_SIZE_SHIFT */
    int32_t function;   /* its address minus this field's */
    uint32_t code_size; /* without the cold part */
    /* At every call that the function makes, the stack pointer is at least this far below its
       value at entry. */
    uint32_t frame_size;
    uint16_t sled_count;
    uint8_t flags; /* enum sled_record_flag */
    uint8_t
        argument; /* DWARF number of the first declared integer or pointer parameter's register */
};
SLED_ASSERT_SIZE(struct sled_record, 20);

struct sled_cold_part {
    int32_t start; /* its address minus this field's */
    uint32_t size;
};
SLED_ASSERT_SIZE(struct sled_cold_part, 8);

/* A sled word is its offset in the function (or in the cold part) above these bits. */
enum sled_word_layout {
    SLED_WORD_KIND_MASK = 0xf,
    SLED_WORD_RETURN_FORM = 1 << 4,
    SLED_WORD_IN_COLD_PART = 1 << 5,
    SLED_WORD_OFFSET_SHIFT = 6,
};

/* A record, checked and with its addresses made absolute. */
struct sled_function {
    uint64_t record_address;
    uint64_t address;
    uint64_t cold_address;
    uint32_t code_size;
    uint32_t cold_size; /* 0 without a cold part */
    uint32_t frame_size;
    uint32_t record_size;
    uint16_t sled_count;
    uint8_t flags;
    uint8_t argument;
    const uint32_t *sled_words;
    const char *name;
};

struct sled_site {
    uint64_t address;
    enum sled_kind kind; /* SLED_KINDS or more if a later plugin wrote it */
    enum sled_form form;
};

/* Walks the records of `size` bytes at `bytes` (4-byte aligned), which are loaded at `address`. */
struct sled_map_cursor {
    const unsigned char *bytes;
    size_t size;
    uint64_t address;
    size_t offset;
};

enum sled_map_status {
    SLED_MAP_FUNCTION,
    SLED_MAP_END,
    SLED_MAP_NEWER,   /* a record of a later version; the cursor has passed it */
    SLED_MAP_DAMAGED, /* the cursor stays at the bad record */
};

enum sled_map_status sled_map_next(struct sled_map_cursor *cursor, struct sled_function *function);

static inline size_t sled_words_offset(const struct sled_record *record)
{
    return sizeof *record +
           (record->flags & SLED_RECORD_COLD_PART ? sizeof(struct sled_cold_part) : 0);
}

/* Decodes a record that sled_map_next has accepted. */
static inline void sled_record_decode(const struct sled_record *record, uint64_t address,
                                      struct sled_function *function)
{
    const uint32_t *words = (const uint32_t *)record + sled_words_offset(record) / sizeof *words;

    function->record_address = address;
    function->address =
        address + offsetof(struct sled_record, function) + (uint64_t)(int64_t)record->function;
    function->cold_address = 0;
    function->code_size = record->code_size;
    function->cold_size = 0;
    function->frame_size = record->frame_size;
    function->record_size = record->head >> SLED_RECORD_SIZE_SHIFT;
    function->sled_count = record->sled_count;
    function->flags = record->flags;
    function->argument = record->argument;
    function->sled_words = words;
    function->name = (const char *)(words + record->sled_count);
    if (record->flags & SLED_RECORD_COLD_PART) {
        const struct sled_cold_part *cold = (const struct sled_cold_part *)(record + 1);

        function->cold_address = address + sizeof *record + (uint64_t)(int64_t)cold->start;
        function->cold_size = cold->size;
    }
}

/* The name after `name`, which is the function's own or came from here; NULL after the last. */
static inline const char *sled_function_next_name(const struct sled_function *function,
                                                  const char *name)
{
    if (!(function->flags & SLED_RECORD_SHARED))
        return NULL;
    while (*name)
        name++;
    return name[1] ? name + 1 : NULL;
}

static inline struct sled_site sled_function_site(const struct sled_function *function,
                                                  size_t index)
{
    const uint32_t word = function->sled_words[index];
    struct sled_site site;

    site.address = (word & SLED_WORD_IN_COLD_PART ? function->cold_address : function->address) +
                   (word >> SLED_WORD_OFFSET_SHIFT);
    site.kind = (enum sled_kind)(word & SLED_WORD_KIND_MASK);
    site.form = word & SLED_WORD_RETURN_FORM ? SLED_FORM_RETURN : SLED_FORM_NOP;
    return site;
}

SLED_END_C

#endif
