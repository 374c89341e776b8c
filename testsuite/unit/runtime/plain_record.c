/* The short check of a record must pass nothing that the full one would treat otherwise. */
/* Links: runtime/common/abi/map.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "program/function_table.h"
#include "program/plain_record.h"

#include <cmocka.h>

static const struct {
    struct sled_record record;
    uint32_t words[2];
    char name[4];
} sound = {{SLED_MAP_VERSION | sizeof sound << SLED_RECORD_SIZE_SHIFT, -100, 20, 8, 2, 0, 0},
           {SLED_KIND_ENTRY, 19 << SLED_WORD_OFFSET_SHIFT | SLED_WORD_RETURN_FORM | SLED_KIND_EXIT},
           "abc"};

static bool passes_changed(size_t size, size_t place, unsigned char byte)
{
    unsigned char *bytes = memcpy(malloc(size), &sound, size);
    struct sled_map_cursor cursor = {bytes, size, 0, 0};
    struct sled_function function;

    bytes[place] = byte;

    const bool plain = record_is_plain((const struct sled_record *)bytes, size);

    if (plain) {
        assert_int_equal(sled_map_next(&cursor, &function), SLED_MAP_FUNCTION);
        assert_int_equal(function.record_address, 0);
        assert_int_equal(function.cold_size, 0);
        assert_false(function_has_landings(&function));
    }
    free(bytes);
    return plain;
}

static void every_change_of_one_byte(void **state)
{
    (void)state;
    assert_true(passes_changed(sizeof sound, 0, SLED_MAP_VERSION));
    for (size_t size = 4; size <= sizeof sound; size += 4)
        for (size_t place = 0; place < size; place++)
            for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
                passes_changed(size, place, (unsigned char)byte);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_change_of_one_byte)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
