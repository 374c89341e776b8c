/* Globs against names as the demangler writes them, and lists of globs. */
/* Links: runtime/common/text/glob.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/text/glob.h"

#include <cmocka.h>

enum {
    MOST_GLOBS = 10,
};

struct claim {
    const char *name;
    const char *matching[MOST_GLOBS];
    const char *failing[MOST_GLOBS];
};

static const struct claim demangled_claims[] = {
    {"void app::handle<int>(int) [clone .isra.0]",
     {"handle", "app::handle", "handle<int>", "handle(int)", "void handle", "h?ndle", "app::*",
      "handle [clone .isra.0]", "void app::handle<int>(int) [clone .isra.0]"},
     {"app", "andle", "handl", "int", "void", "handle<char>", "handle()", "pp::handle", "isra"}},
    {"f(int) [clone .part.0] [clone .cold]", {"f", "f(int) [clone .part.0]"}, {"cold", "f(char)"}},
    {"std::map<int, a::b, std::less<int> >::at(std::pair<int, int> const&) const &&",
     {"at", "map::at", "std::map<*>::at", "at(std::pair const&)", "at(*) const &&",
      "map<int,a::b,std::less<int>>::at"},
     {"b", "less", "map", "pair", "const", "std::at"}},
    {"a::name[abi:cxx11]<int>()", {"name", "name<int>", "name[abi:cxx11]", "a::name()"}, {"cxx11"}},
    {"(anonymous namespace)::f(int)", {"f", "(anonymous namespace)::f"}, {"namespace", "::f"}},
    {"int* (anonymous namespace)::f<int>()", {"f", "(anonymous namespace)::f"}, {"int"}},
    {"f(int) const::S::g()", {"g", "S::g", "f::S::g", "f(int)::S::g", "f::*"}, {"f", "f(int)"}},
    {"auto f()::{lambda(a::b)#1}::operator()<int>(int) const",
     {"operator()", "f::{lambda*}::operator()", "operator()(int)", "{lambda(a::b)#1}::*"},
     {"f", "operator", "b"}},
    {"bool a::operator< <int>(b<int>, c)", {"operator<", "a::operator<(b, c)"}, {"operator<<"}},
    {"a::operator<<(int)", {"operator<<"}, {"operator<", "operator"}},
    {"s& operator>><char>(s&, t<char>&)", {"operator>>", "operator>><char>"}, {"operator>"}},
    {"a<b>::operator->() const", {"a::operator->"}, {"operator-"}},
    {"a::operator<=>(a const&)", {"operator<=>"}, {"operator<", "operator<="}},
    {"operator new[](unsigned long)",
     {"operator new[]", "operator new*"},
     {"operator new", "new[]"}},
    {"a::operator ns::b<int>() const",
     {"operator ns::b", "a::operator ns::b<int>"},
     {"b", "ns::b"}},
    {"a::operator void (*)(int)() const", {"operator void (*)(int)"}, {"operator void"}},
    {"operators::f(int)", {"f", "operators::f"}, {"operators"}},
    {"void (*a::pick<int>(int))(char)", {"pick", "a::pick<int>(int)"}, {"void", "pick(char)"}},
    {"void (a::*(*pick<int>())(int))(char)", {"pick", "pick()"}, {"a", "a::pick"}},
    {"int (&row<3>(int)) [3]", {"row", "row<3>(int)"}, {"int"}},
    {"decltype (({parm#1}->g)()) call<a>(a*)", {"call"}, {"decltype", "g"}},
    {"std::enable_if<(1)<(2), a::b>::type f<1>()", {"f"}, {"type", "b", "enable_if"}},
    {"std::enable_if<a<int>::value<(2), void>::type f<1>()", {"f"}, {"type", "value"}},
    {"non-virtual thunk to a::~a()", {"~a", "a::~a", "*thunk*"}, {"a"}},
    {"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > "
     "app::name<std::byte>(std::vector<int> const&) [clone .isra.0]",
     {"app::*", "std::string app::name", "std::* app::*", "*<std::*>", "*(std::*)", "*byte>",
      "name.isra.0", "*name*"},
     {"std::*", "*std::*", "*string*", "*vector*", "*byte*", "*const*", "*clone*", "std::* const"}},
    {"int ns::twice@geo.flat:part[abi:v2]<Box@geo.flat>(Box@geo.flat const&)",
     {"twice", "ns::twice<Box>(Box const&)", "ns::twice@geo.flat:part", "*@geo*"},
     {"geo", "flat", "part", "*geo*", "*v2*", "twice@other"}},
    {"Box@geo::operator<(Box@geo const&) const", {"Box::operator<", "Box@geo::*"}, {"geo::*"}},
    {"app::(anonymous namespace)::f(std::__cxx11::list<int>)",
     {"app::f", "app::{anon}::f", "*anonymous*", "f(std::list<int>)"},
     {"*name*", "app"}},
    {"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >::clear()",
     {"std::string::clear", "std::basic_string::clear", "\xe2\x80\xa6ing::clear#2",
      "std::basic_string<\xe2\x80\xa6>::clear()"},
     {"*alloc*", "std::clear"}},
    {"void a::f<int>(int) requires std::integral<int>", {"f", "a::f(int)"}, {"*integral*", "int"}},
    {"module::gr\xc3\xbcn()", {"module::*", "gr?n"}, {"gr??n", "module:g*"}},
};

static const struct claim plain_claims[] = {
    {"f.part.0.isra.0", {"f", "f.part.0", "*.isra.?", "*"}, {"part", "f.isra.0", "f?"}},
    {"parse_a[b]", {"parse_*", "*a*a*", "parse_a[b]", "p**]"}, {"parse", "parse_ab", "arse*"}},
    {"gr\xc3\xbcn", {"gr?n", "*?n"}, {"gr??n"}},
    {"_ZGVbN4v_scale", {"scale"}, {"N4v_scale"}},
    {"f",
     {"module:libz.so.1", "module:/lib/*", "module:*z*"},
     {"module:libz", "module:f", "libz*"}},
};

static bool matches(const char *glob, const char *name, bool demangled)
{
    const struct sled_glob_subject subject = {demangled ? "_Z" : name, demangled ? name : NULL,
                                              "/lib/libz.so.1"};

    return sled_glob_matches((struct sled_glob){glob, strlen(glob)}, &subject);
}

static void check(const struct claim *claims, size_t count, bool demangled)
{
    for (const struct claim *claim = claims; claim < claims + count; claim++) {
        for (size_t i = 0; i < MOST_GLOBS; i++) {
            if (claim->matching[i] && !matches(claim->matching[i], claim->name, demangled))
                fail_msg("'%s' misses '%s'", claim->matching[i], claim->name);
            if (claim->failing[i] && matches(claim->failing[i], claim->name, demangled))
                fail_msg("'%s' matches '%s'", claim->failing[i], claim->name);
        }
    }
}

static void parts_of_a_demangled_name_are_optional(void **state)
{
    (void)state;
    check(demangled_claims, SLED_COUNT(demangled_claims), true);
}

static void linker_names_clones_and_modules_match(void **state)
{
    (void)state;
    check(plain_claims, SLED_COUNT(plain_claims), false);
}

static bool names(const char *glob, const char *linker_name, const char *demangled)
{
    return sled_glob_matches((struct sled_glob){glob, strlen(glob)},
                             &(struct sled_glob_subject){linker_name, demangled, NULL});
}

static void mangled_names_answer_only_to_mangled_globs(void **state)
{
    (void)state;
    assert_true(names("_Z4draw*", "_Z4draw6Widget", "draw(Widget)"));
    assert_true(names("*6Widget", "_Z4draw6Widget", "draw(Widget)"));
    assert_false(names("*Widget*", "_Z4draw6Widget", "draw(Widget)"));
    assert_false(names("_*", "_Z4draw6Widget", "draw(Widget)"));
    assert_true(names("_ZN3BoxC1Ev", "_ZN3BoxC2Ev", "Box::Box()"));
    assert_false(names("_ZN1a3MD1Ev", "_ZN1a3MD2Ev", "a::MD2()"));
}

static void globs_of_any_length_and_many_stars_work(void **state)
{
    static char name[3000];
    static char glob[sizeof name];

    (void)state;
    for (size_t length = 60; length < 1100; length += 3) {
        memset(name, 'a', length);
        memcpy(name + length, "()", sizeof "()");
        assert_true(matches(name, name, true));
        for (size_t i = 0; i < length; i++)
            glob[i] = i % 2 ? 'a' : '*';
        memcpy(glob + length, "(?)", sizeof "(?)");
        assert_false(length % 50 == 0 && matches(glob, name, true));
    }
}

static void assert_splits(const char *list, const char *expected)
{
    char found[200] = "";

    for (struct sled_glob glob; sled_glob_next(&list, &glob);)
        snprintf(found + strlen(found), sizeof found - strlen(found), "%.*s|", (int)glob.length,
                 glob.text);
    assert_string_equal(found, expected);
}

static void lists_split_at_commas_outside_brackets(void **state)
{
    (void)state;
    assert_splits(" , ,", "");
    assert_splits(" a , ,b c\t,", "a|b c|");
    assert_splits("f(a, b),m<a, n<b, c>>::g,h", "f(a, b)|m<a, n<b, c>>::g|h|");
    assert_splits("operator<,operator>,operator(),operator->,x",
                  "operator<|operator>|operator()|operator->|x|");
    assert_splits("a::operator,(a, b),operator,,x", "a::operator,(a, b)|operator,|x|");
    assert_splits("vector<*,f(*,g", "vector<*|f(*|g|");
    assert_splits("\xef\xbb\xbf"
                  "a \r\n\r\nf(a, b)\noperator<\rb c,\nd\n",
                  "a|f(a, b)|operator<|b c|d|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_of_a_demangled_name_are_optional),
        cmocka_unit_test(linker_names_clones_and_modules_match),
        cmocka_unit_test(mangled_names_answer_only_to_mangled_globs),
        cmocka_unit_test(globs_of_any_length_and_many_stars_work),
        cmocka_unit_test(lists_split_at_commas_outside_brackets),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
