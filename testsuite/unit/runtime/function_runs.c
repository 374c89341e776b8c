/* What the runtime writes in FUNCTION_RUN chunks, the tools must read back. */
// clang-format off
/* Links: runtime/recorder/log/function_runs.c runtime/program/function_range.c tools/read/sled/function_run.c */
// clang-format on
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program/function_range.h"
#include "read/sled/function_run.h"
#include "recorder/file/writer.h"
#include "recorder/log/function_runs.h"
#include "recorder/log/other_names.h"
#include "util/xalloc.h"

#include <cmocka.h>

enum {
    END_ID = FUNCTIONS_PER_PAGE + 3000,
    LONGEST_NAME = 64 << 10,
    BIAS = 4096,
};

struct function_page *function_pages[SLED_COUNT(function_pages)];

static struct function_page pages[2];
static unsigned times_read[END_ID], times_asked_for_others[END_ID];

void *xalloc_zeroed(size_t count, size_t size)
{
    return calloc(count, size);
}

bool other_names_add(uint32_t id)
{
    times_asked_for_others[id]++;
    return true;
}

bool other_names_flush(void)
{
    return true;
}

static bool check_function(void *context, struct sled_trace_function function, const char *name)
{
    assert_in_range(function.id, 1, END_ID - 1);

    const struct sled_function expected = function_decode(function.id);

    (void)context;
    assert_int_equal(function.address, expected.address - BIAS);
    assert_int_equal(function.code_size, expected.code_size);
    assert_int_equal(strlen(name), strnlen(expected.name, LONGEST_NAME));
    assert_memory_equal(name, expected.name, strlen(name));
    times_read[function.id]++;
    return true;
}

bool writer_append(enum sled_chunk_kind kind, const void *body, size_t size)
{
    assert_int_equal(kind, SLED_CHUNK_FUNCTION_RUN);
    assert_int_equal(size % 8, 0);
    assert_true(function_run_read(body, size, check_function, NULL));
    return true;
}

/* Each has a block of its own, so that ASan sees a step past its end. */
static const struct sled_record *make_record(uint32_t id)
{
    const size_t stem = id % 5000 < 2 ? LONGEST_NAME + 99 : id % 100 < 3 ? 300 : id / 3 % 11;
    char number[16] = "";

    if (id % 13)
        snprintf(number, sizeof number, "%u", id);

    const size_t nuls = id % 7 ? 1 : 2;
    struct sled_record *record =
        calloc(1, sizeof *record + (stem + strlen(number) + nuls + 3) / 4 * 4);

    *record = (struct sled_record){.function = (int32_t)(id * 2654435761U),
                                   .code_size = id % 2 ? id : UINT32_MAX - id,
                                   .flags = id % 7 ? 0 : SLED_RECORD_SHARED};
    memcpy((char *)memset(record + 1, 'a', stem) + stem, number, strlen(number) + 1);
    return record;
}

static void every_function_comes_back(void **state)
{
    const struct module module = {.image.bias = BIAS};

    (void)state;
    for (uint32_t id = 1; id < END_ID; id++)
        pages[id / FUNCTIONS_PER_PAGE].records[id % FUNCTIONS_PER_PAGE] = make_record(id);
    assert_true(function_runs_add(&module, 1, 10) && function_runs_add(&module, 500, END_ID) &&
                function_runs_flush());
    for (uint32_t id = 1; id < END_ID; id++) {
        assert_int_equal(times_read[id], id < 10 || id >= 500);
        if (id % 7 == 0)
            assert_int_equal(times_asked_for_others[id], times_read[id]);
    }
}

static bool print_function(void *text, struct sled_trace_function function, const char *name)
{
    sprintf((char *)text + strlen(text), "%u %lx %u %s;", function.id,
            (unsigned long)function.address, function.code_size, name);
    return true;
}

#define READ(literal) \
    (*text = '\0', function_run_read(literal, sizeof(literal), print_function, text))

static void chunks_are_read_as_the_format_says(void **state)
{
    char text[100];

    (void)state;
    assert_true(READ("\x02\x80\x04\x09\x00parse\0\x01\x1f\x81\x01\x01ing\0"));
    assert_string_equal(text, "2 100 9 parse;3 f0 129 parsing;");
    assert_false(READ("\x01\x02\x09\x00one\0\x01\x02\x09\x01s")); /* it shares more than there is */
    assert_false(READ("\x80\x80\x80\x80\x10\x02\x09\x00one"));    /* the id is too large */
    assert_false(READ("\x01\x02\x09"));                           /* it has no name */
    assert_false(READ("\x00\x01\x02\x09\x00seven"));              /* that is not padding */
}

static void ranges_keep_within_their_ends(void **state)
{
    (void)state;
    for (uint32_t first = FUNCTIONS_PER_PAGE - 18; first <= FUNCTIONS_PER_PAGE; first++) {
        for (uint32_t end = first + 1; end < FUNCTIONS_PER_PAGE + 18; end++) {
            memset(pages[0].states, 8, sizeof pages[0].states);
            memset(pages[1].states, 8, sizeof pages[1].states);
            function_range_set(first, end, 3);
            for (uint32_t id = first - 9; id < end + 9; id++)
                assert_int_equal(*function_state(id), id >= first && id < end ? 11 : 8);
            assert_true(function_range_is(first, end, 7, 3));
            assert_false(function_range_is(first - 1, end, 7, 3));
            assert_false(function_range_is(first, end + 1, 7, 3));
            *function_role(end) = ROLE_UNDER;
            assert_false(function_range_has_roles(first, end));
            assert_true(function_range_has_roles(first, end + 1));
            *function_role(end) = 0;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_comes_back),
        cmocka_unit_test(chunks_are_read_as_the_format_says),
        cmocka_unit_test(ranges_keep_within_their_ends),
    };

    function_pages[0] = &pages[0];
    function_pages[1] = &pages[1];
    return cmocka_run_group_tests(tests, NULL, NULL);
}
