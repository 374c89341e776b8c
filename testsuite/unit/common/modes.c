/* The rule that picks a mode, and the names that mode= takes. */
/* Links: runtime/common/options/modes.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "common/options/modes.h"

#include <cmocka.h>

#define CHOICE(...) mode_table[mode_choose((struct mode_request){__VA_ARGS__})].name

static void a_named_mode_wins(void **state)
{
    (void)state;
    for (enum mode mode = MODE_UNSET + 1; mode < MODE_COUNT; mode++)
        assert_string_equal(CHOICE(mode, ACTIVITY_TAKES_SNAPSHOTS, true, true), mode_names[mode]);
    assert_null(mode_names[MODE_COUNT]);
}

static void then_snapshots_then_sledctl_then_a_collector(void **state)
{
    (void)state;
    assert_string_equal(CHOICE(MODE_UNSET, ACTIVITY_TAKES_SNAPSHOTS, true, true), "flight");
    assert_string_equal(CHOICE(MODE_UNSET, ACTIVITY_RECORDS, true, true), "off");
    assert_string_equal(CHOICE(MODE_UNSET, ACTIVITY_RECORDS, false, true), "itt");
    assert_string_equal(CHOICE(MODE_UNSET, ACTIVITY_RECORDS, false, false), "trace");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_named_mode_wins),
        cmocka_unit_test(then_snapshots_then_sledctl_then_a_collector),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
