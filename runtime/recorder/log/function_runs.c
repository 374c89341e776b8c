/* Start-up runs this for every function, so names are compared and copied a word at a time. In a
   map they start at a multiple of four, and their records end at one. */
#include "recorder/log/function_runs.h"

#include "common/abi/function_run.h"
#include "os/memory.h"
#include "program/function_range.h"
#include "recorder/file/writer.h"
#include "recorder/log/other_names.h"

enum {
    CHUNK_SIZE = 64 << 10,
    LONGEST_NAME = 64 << 10, /* longer ones are cut */
    LONGEST_RECORD = 4 * SLED_RUN_LONGEST_NUMBER + LONGEST_NAME + SLED_RUN_NAME_UNIT,
};

/* The chunk's size so far, and its latest function. */
struct run {
    size_t size;
    uint32_t id;
    uint64_t address;
    const uint32_t *name;
    size_t name_units; /* that the next may share: they have no NUL */
};

static _Alignas(uint64_t) unsigned char stage[CHUNK_SIZE + LONGEST_RECORD + sizeof(uint64_t)];
static struct run staged;

bool function_runs_flush(void)
{
    size_t size = staged.size;

    staged = (struct run){0};
    while (size % sizeof(uint64_t))
        stage[size++] = 0;
    return (!size || writer_append(SLED_CHUNK_FUNCTION_RUN, stage, size)) && other_names_flush();
}

static inline unsigned char *put_number(unsigned char *at, uint64_t number)
{
    for (; __builtin_expect(number >= 0x80, 0); number >>= 7)
        *at++ = (unsigned char)(number | 0x80);
    *at = (unsigned char)number;
    return at + 1;
}

static inline unsigned char *put_name(unsigned char *at, struct run *run, const uint32_t *name)
{
    size_t unit = 0;

    while (unit < run->name_units && name[unit] == run->name[unit])
        unit++;
    for (*at++ = (unsigned char)unit;; unit++, at += SLED_RUN_NAME_UNIT) {
        const uint32_t word =
            __builtin_expect(unit < LONGEST_NAME / SLED_RUN_NAME_UNIT, 1) ? name[unit] : 0;
        const uint32_t nuls = (word - 0x01010101U) & ~word & 0x80808080U;

        __builtin_memcpy(at, &word, sizeof word);
        if (nuls) {
            run->name = name;
            run->name_units = unit < SLED_RUN_MOST_UNITS ? unit : SLED_RUN_MOST_UNITS;
            return at + __builtin_ctz(nuls) / 8 + 1;
        }
    }
}

/* Stops after a function that fills the chunk or has other names. Returns the next id. */
static __attribute__((noinline)) uint32_t stage_some(uintptr_t bias, uint32_t id, uint32_t end)
{
    const struct sled_record *const *records =
        &function_pages[id / FUNCTIONS_PER_PAGE]->records[id % FUNCTIONS_PER_PAGE];
    struct run run = staged;
    unsigned char *at = stage + run.size;
    uint32_t rise = id - run.id;
    struct sled_function function;

    run.address += bias;
    do {
        memory_read_ahead(*records);
        sled_record_decode(*records, (uintptr_t)*records, &function);

        const uint64_t change = function.address - run.address;

        at = put_number(at, rise);
        at = put_number(at, change << 1 ^ -(change >> 63));
        at = put_number(at, function.code_size);
        at = put_name(at, &run, (const uint32_t *)function.name);
        run.address = function.address;
        rise = 1;
        records++;
    } while (++id < end && at < stage + CHUNK_SIZE && !(function.flags & SLED_RECORD_SHARED));
    staged =
        (struct run){(size_t)(at - stage), id - 1, run.address - bias, run.name, run.name_units};
    return id;
}

bool function_runs_add(const struct module *module, uint32_t id, uint32_t end)
{
    while (id < end) {
        id = stage_some(module->image.bias, id, function_page_end(id, end));
        if (!other_names_add(id - 1) || (staged.size >= CHUNK_SIZE && !function_runs_flush())) {
            staged = (struct run){0};
            return false;
        }
    }
    return true;
}
