/* "Did you mean" finds the nearest word, and only a near one. */
/* Links: runtime/common/text/spelling.c */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "common/text/spelling.h"

#include <cmocka.h>

static const char *suggestion(const char *word)
{
    static const char *const words[] = {"mode", "output", "only", "max_size", "verbose"};
    struct sled_spelling spelling = {.word = word, .length = strlen(word)};

    for (size_t i = 0; i < SLED_COUNT(words); i++)
        sled_spelling_offer(&spelling, words[i]);
    return sled_spelling_is_close(&spelling) ? spelling.nearest : "nothing";
}

static void each_kind_of_slip_is_mended(void **state)
{
    (void)state;
    assert_string_equal(suggestion("ouput"), "output");
    assert_string_equal(suggestion("verbosee"), "verbose");
    assert_string_equal(suggestion("max-size"), "max_size");
    assert_string_equal(suggestion("olny"), "only");
    assert_string_equal(suggestion("MODE"), "mode");
}

static void a_far_word_gets_no_suggestion(void **state)
{
    (void)state;
    assert_string_equal(suggestion(""), "nothing");
    assert_string_equal(suggestion("threads"), "nothing");
    assert_string_equal(suggestion("a_word_much_longer_than_any_option_will_be"), "nothing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_slip_is_mended),
        cmocka_unit_test(a_far_word_gets_no_suggestion),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
