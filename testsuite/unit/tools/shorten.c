/* Shortened names fit and differ, whatever they are made of. */
/* clang-format off */
/* Links: tools/util/shorten.c tools/util/keymap.c tools/util/xalloc.c tools/util/cli.c tools/util/progress.c tools/util/escape.c runtime/common/text/spelling.c runtime/common/text/quantity.c */
/* clang-format on */
#include "util/escape.h"
#include "util/shorten.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define NAMES 300

static void make_name(char *name, unsigned number)
{
    static const char *const pieces[] = {"<",        ">",      "(",  ")",    "[",
                                         "]",        "::",     "a",  "b ",   "> c",
                                         "operator", "\u00e9", "->", "\x01", "\xff"};

    name += sprintf(name, "common_start");
    for (int i = 0; i < 30; i++)
        name = stpcpy(name, pieces[(size_t)random() % (sizeof pieces / sizeof *pieces)]);
    sprintf(name, "<%u>(int)", number);
}

static void bare_names_keep_their_scopes_and_differ(void **state)
{
    static const char *const cases[][2] = {
        {"parse.part.0", "parse.part.0"},
        {"db::(anonymous namespace)::File::Sync() const", "db::File::Sync"},
        {"std::vector<int> db::read<std::pair<int, long> >(void (*)(int))", "db::read"},
        {"db::read(long)", "db::read#2"},
        {"db::read(long) [clone .cold]", "db::read#3"},
        {"db::read(long)", "db::read#2"},
        {"db::name[abi:cxx11](int) const &", "db::name"},
        {"run(int)::{lambda(int)#1}::operator()(int) const", "run::{lambda#1}::operator()"},
        {"bool operator< <int>(a<int>, a<int>)", "operator<"},
        {"a::operator bool() const", "a::operator bool"},
        {"a<b>::operator->()", "a::operator->"},
        {"(unclosed", "(unclosed"},
    };
    struct shortener shortener = {0};

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(shorten_to_bare(&shortener, cases[i][0]), cases[i][1]);
    shortener_free(&shortener);
}

static void any_names_fit_and_differ(void **state)
{
    (void)state;
    for (size_t width = SHORTEN_LEAST_WIDTH; width < 80; width += 7) {
        struct shortener shortener = {0};
        char *forms[NAMES], name[512];

        for (unsigned i = 0; i < NAMES; i++) {
            make_name(name, i);
            forms[i] = strdup(shorten_label(&shortener, name, width));
            assert_in_range(escape_terminal_width(forms[i]), 1, width);
            assert_string_equal(shorten_label(&shortener, name, width), forms[i]);
            for (unsigned j = 0; j < i; j++)
                assert_string_not_equal(forms[i], forms[j]);
        }
        for (unsigned i = 0; i < NAMES; i++)
            free(forms[i]);
        shortener_free(&shortener);
    }
}

static void indents_and_marks_stay(void **state)
{
    struct shortener shortener = {0};

    (void)state;
    assert_string_equal(shorten_label(&shortener, "  box<pair<int, long> >::get()  [unwound]", 30),
                        "  box<\u2026>::get()  [unwound]");
    shortener_free(&shortener);
}

static void a_cut_leaves_no_half_of_a_bracket(void **state)
{
    struct shortener shortener = {0};

    (void)state;
    assert_string_equal(
        shorten_label(&shortener, "serve(int, long) > parse_the_whole_request_line", 34),
        "\u2026 > parse_the_whole_request_line");
    shortener_free(&shortener);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bare_names_keep_their_scopes_and_differ),
        cmocka_unit_test(any_names_fit_and_differ),
        cmocka_unit_test(indents_and_marks_stay),
        cmocka_unit_test(a_cut_leaves_no_half_of_a_bracket),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
