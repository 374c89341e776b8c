/* A set of globs against the plain matcher, asked of each glob in turn. */
/* Links: runtime/common/text/glob_set.c runtime/common/text/glob.c -liberty */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text/glob_set.h"

#include <cmocka.h>

#define LIST_FUNCTIONS                                                                     \
    "nm -D --defined-only --without-symbol-versions $(g++ -print-file-name=libstdc++.so) " \
    "| awk '$2 ~ /[TW]/ { print $3 }'"

#ifndef ROUNDS
#define ROUNDS 4000
#endif

enum {
    TEXT_SIZE = 2048,
    GROUP = 8,
};

static size_t random_below(size_t limit)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

static struct sled_glob_set *set_with_room(size_t room)
{
    return sled_glob_set_make(calloc(1, sled_glob_set_size(room)), room);
}

static struct sled_glob_set *set_of(const char *list)
{
    struct sled_glob_set *set = set_with_room(strlen(list) + 1);

    sled_glob_set_add_list(set, list);
    return set;
}

/* Returns how many globs match. */
static size_t assert_agrees(struct sled_glob_set *set, const struct sled_glob_subject *subject)
{
    const uint32_t *numbers;
    const size_t candidates = sled_glob_set_candidates(set, subject, &numbers);
    size_t first = 0, matches = 0;

    for (size_t i = sled_glob_set_count(set); i-- > 0;) {
        const struct sled_glob glob = sled_glob_set_item(set, i);
        size_t offered = 0;

        if (!sled_glob_matches(glob, subject))
            continue;
        for (size_t j = 0; j < candidates; j++)
            offered += numbers[j] == i;
        if (offered != 1)
            fail_msg("'%.*s' is offered %zu times for '%s', '%s'", (int)glob.length, glob.text,
                     offered, subject->linker_name, subject->demangled ? subject->demangled : "");
        first = i + 1;
        matches++;
    }
    assert_int_equal(sled_glob_set_match(set, subject), first);
    return matches;
}

static void each_way_of_naming_a_function_is_found(void **state)
{
    static const char *const cases[][3] = {
        {"parse", "parse.isra.0", NULL},
        {"par*", "parse", NULL},
        {"*ars?", "parse", NULL},
        {"*", "parse", NULL},
        {"pa…se#2", "parse", NULL},
        {"cosine", "_ZGVbN4v_cosine", NULL},
        {"module:libdb.so", "parse", NULL},
        {"module:*/libd*", "parse", NULL},
        {"_ZN1AC1Ev", "_ZN1AC2Ev", "A::A()"},
        {"_ZN1AD1Ev", "_ZN1AD2Ev.cold", "A::~A() [clone .cold]"},
        {"f#2", "_Z1fv", "f()"},
        {"f.isra.0", "_Z", "f(int) [clone .isra.0]"},
        {"{anon}::f", "_Z", "(anonymous namespace)::f()"},
        {"a::b::f", "_Z", "int a::(anonymous namespace)::b<int>::f[abi:cxx11]<char>(int) const"},
        {"f(std::string)", "_Z",
         "f(std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >)"},
        {"ab", "_Z", "a<int>b()"},
        {"a bc", "_Z", "a b <int>::c()"},
        {"a bc", "_Z", "a b >::c()"},
    };

    (void)state;
    for (size_t i = 0; i < SLED_COUNT(cases); i++) {
        const struct sled_glob_subject subject = {cases[i][1], cases[i][2], "/lib/libdb.so"};
        struct sled_glob_set *set = set_of(cases[i][0]);

        assert_int_equal(assert_agrees(set, &subject), 1);
        free(set);
    }
}

static void the_first_match_is_given_and_all_are_marked(void **state)
{
    struct sled_glob_set *set = set_of("other, p*, parse, parse, *, parser");

    (void)state;
    assert_int_equal(sled_glob_set_match(set, &(struct sled_glob_subject){"parse", NULL, NULL}), 2);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(sled_glob_set_has_matched(set, i), i != 0 && i != 5);
    free(set);
}

/* Cuts a few runs of whole words, or of bytes, out of `text`, and may put a wildcard for each. */
static struct sled_glob make_glob(char glob[TEXT_SIZE], const char *text)
{
    static const char *const fillings[] = {"", "", "", "*", "?", "…"};

    snprintf(glob, TEXT_SIZE / 2, "%s", *text ? text : "*");
    for (size_t cuts = random_below(4); cuts > 0; cuts--) {
        const char *filling = fillings[random_below(SLED_COUNT(fillings))];
        char *from = glob + (random_below(4) ? random_below(strlen(glob)) : 0);

        if (from > glob && random_below(4))
            from += strcspn(from, "<([:@ ");

        char *to = from + random_below(strlen(from) + 1);

        if (random_below(4))
            to += strcspn(to, ">)]:");
        to += *to != '\0';
        if (from == glob && !*to)
            continue;
        memmove(from + strlen(filling), to, strlen(to) + 1);
        memcpy(from, filling, strlen(filling)); /* NOLINT(bugprone-not-null-terminated-result) */
    }
    return (struct sled_glob){glob, strlen(glob)};
}

static size_t try_globs_made_from(const struct sled_glob_subject *subject)
{
    static char globs[GROUP][TEXT_SIZE];
    struct sled_glob made[GROUP];
    size_t room = 0;

    for (size_t i = 0; i < GROUP; i++) {
        made[i] = make_glob(globs[i],
                            i && subject->demangled ? subject->demangled : subject->linker_name);
        room += made[i].length + 1;
    }

    struct sled_glob_set *set = set_with_room(room);

    for (size_t i = 0; i < GROUP; i++)
        sled_glob_set_add(set, made[i]);

    const size_t matches = assert_agrees(set, subject);

    free(set);
    return matches;
}

static void real_names_agree(void **state)
{
    FILE *list = popen(LIST_FUNCTIONS, "r"); /* NOLINT(cert-env33-c): a fixed pipeline */
    char *line = NULL;
    size_t size = 0, matches = 0;

    (void)state;
    assert_non_null(list);
    for (size_t number = 0; getline(&line, &size, list) > 0; number++) {
        line[strcspn(line, "\n")] = '\0';

        char *demangled = number % 4 ? NULL : cplus_demangle_v3(line, DMGL_PARAMS);

        if (demangled)
            matches += try_globs_made_from(&(struct sled_glob_subject){line, demangled, NULL});
        free(demangled);
    }
    free(line);
    pclose(list);
    assert_in_range(matches, 1000, SIZE_MAX);
}

static void jumbled_names_agree(void **state)
{
    static const char *const pieces[] = {
        "a",        "b",       "C2",          "é",
        "::",       "::",      "<a>",         " <b>",
        "<",        ">",       "(a)",         "(",
        ")",        " ",       ", ",          "*",
        " const",   "[abi:a]", "@a",          "@",
        "operator", "::__1::", " [clone .a]", " [clone ",
        "]",        "{a#1}",   " requires ",  "(anonymous namespace)::"};
    size_t matches = 0;

    (void)state;
    for (size_t round = 0; round < ROUNDS; round++) {
        char text[TEXT_SIZE] = "", *end = text;

        for (size_t count = 1 + random_below(7); count > 0; count--)
            end = stpcpy(end, pieces[random_below(SLED_COUNT(pieces))]);
        matches += try_globs_made_from(&(struct sled_glob_subject){"_Z", text, NULL});
    }
    assert_in_range(matches, ROUNDS, SIZE_MAX);
}

/* Each word is in many of the globs, and only the three together tell them apart. */
static void few_of_many_globs_reach_the_matcher(void **state)
{
    static const char *const forms[] = {"n%d::Part%d::step%d,", "n%d_Part%d_step%d,",
                                        "*n%d_Part%d_step%d*,"};
    static const struct sled_glob_subject subjects[] = {
        {"_Z", "int n11::Part12<long>::step13(int)", NULL},
        {"n11_Part12_step13", NULL, NULL},
        {"my_n11_Part12_step13_again", NULL, NULL},
    };
    static char list[128 << 10];

    (void)state;
    for (size_t i = 0; i < SLED_COUNT(forms); i++) {
        char *end = list;
        const uint32_t *numbers;

        for (int n = 0; n < 4096; n++)
            end += sprintf(end, forms[i], 10 + n / 256, 10 + n / 16 % 16, 10 + n % 16);

        struct sled_glob_set *set = set_of(list);

        assert_int_equal(sled_glob_set_candidates(set, &subjects[i], &numbers), 1);
        assert_int_equal(sled_glob_set_match(set, &subjects[i]), 1 + 256 + 2 * 16 + 3);
        free(set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_of_naming_a_function_is_found),
        cmocka_unit_test(the_first_match_is_given_and_all_are_marked),
        cmocka_unit_test(real_names_agree),
        cmocka_unit_test(jumbled_names_agree),
        cmocka_unit_test(few_of_many_globs_reach_the_matcher),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
