/* The runtime's printf agrees with libc's, and reads nothing that it does not understand. */
/* Links: runtime/common/text/text.c */
#include <limits.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

#include "common/text/text.h"

#include <cmocka.h>

static void check(const char *expected, const char *format, ...)
{
    char ours[200], theirs[200];
    struct text text = text_in(ours, sizeof ours);
    va_list arguments;

    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    if (!expected)
        assert_true(vsnprintf(theirs, sizeof theirs, format, arguments) >= 0);
    va_end(arguments);
    assert_string_equal(ours, expected ? expected : theirs);
}

static void known_conversions_agree_with_libc(void **state)
{
    const char unended[] = {'a', 'b', 'c'};

    (void)state;
    check(NULL, "%d %i %ld %lld %zd|%d", INT_MIN, 7, LONG_MIN, LLONG_MAX, (long)-1, 0);
    check(NULL, "%u %lu %llu %zu %x %lx%%", UINT_MAX, ULONG_MAX, 1ULL << 40, (size_t)3, 255U, ~0UL);
    check(NULL, "%02u %05d %5d %-5d| %030lx %*u", 3U, -42, -42, -42, 171UL, 4, 1U);
    check(NULL, "%s|%.*s|%.2s|%6s|%-6s|%.*s", "", 3, unended, "xyz", "ab", "ab", 9, "short");
    check(NULL, "%c%c %p", 'o', 'k', (const void *)unended);
}

static void an_unknown_conversion_ends_the_conversions(void **state)
{
    (void)state;
    check("1 %f %s", "%u %f %s", 1U, 2.0, "three");
    check("%hhu", "%hhu", 1);
    check("%.3d", "%.3d", 1);
    check("100%", "100%");
    check("%0", "%0");
    check("%l", "%l");
    check("%.", "%.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_conversions_agree_with_libc),
        cmocka_unit_test(an_unknown_conversion_ends_the_conversions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
