/* The tools' JSON writer: commas, spaces and line breaks. */
/* clang-format off */
/* Links: tools/util/json.c tools/util/escape.c */
/* clang-format on */
#include "util/json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void assert_sample(bool is_spaced, const char *expected)
{
    char *text;
    size_t size;
    struct json json = {open_memstream(&text, &size), .is_spaced = is_spaced};

    json_open_object(&json, NULL);
    json_open_array(&json, "none");
    json_close_array(&json);
    json_break(&json, "\n ");
    json_open_array(&json, "some");
    json_number(&json, NULL, UINT64_MAX);
    json_signed(&json, NULL, -1);
    json_string(&json, NULL, "a\"b");
    json_close_array(&json);
    json_quoted_key(&json, "\"key\"");
    json_null(&json, NULL);
    json_close_object(&json);
    fclose(json.output);
    assert_string_equal(text, expected);
    free(text);
}

static void commas_go_only_between_items(void **state)
{
    (void)state;
    assert_sample(false,
                  "{\"none\":[],\n \"some\":[18446744073709551615,-1,\"a\\\"b\"],\"key\":null}");
    assert_sample(
        true, "{\"none\": [],\n \"some\": [18446744073709551615, -1, \"a\\\"b\"], \"key\": null}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commas_go_only_between_items),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
