/* gfortran's symbols get readable names, and no other symbol does. */
/* Links: runtime/common/text/fortran.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "common/text/fortran.h"

#include <cmocka.h>

static void names_procedures(void **state)
{
    static const char *const cases[][2] = {
        {"MAIN__", "MAIN"},
        {"MAIN__.constprop.0", "MAIN [clone .constprop.0]"},
        {"__m_MOD_f", "m::f"},
        {"__heat_mod_MOD_step_2_", "heat_mod::step_2_"},
        {"__m.sub_MOD_f.isra.0.cold", "m::sub::f [clone .isra.0] [clone .cold]"},
        {"__m_MOD___copy_m_Square", "m::__copy_m_Square"},
    };
    char name[SLED_FORTRAN_NAME_SIZE];

    (void)state;
    for (size_t i = 0; i < SLED_COUNT(cases); i++) {
        assert_true(sled_fortran_name(cases[i][0], name, sizeof name));
        assert_string_equal(name, cases[i][1]);
    }
}

static void leaves_other_symbols(void **state)
{
    static const char *const symbols[] = {
        "",        "solve_",   "MAIN_",      "MAIN__x",  "__libc_start_main",
        "m_MOD_f", "___MOD_f", "__My_MOD_f", "__m_MOD_", "__m_MOD_.cold",
    };
    char name[SLED_FORTRAN_NAME_SIZE];

    (void)state;
    for (size_t i = 0; i < SLED_COUNT(symbols); i++)
        assert_false(sled_fortran_name(symbols[i], name, sizeof name));
}

static void refuses_what_does_not_fit(void **state)
{
    char name[sizeof "m::f"];

    (void)state;
    assert_true(sled_fortran_name("__m_MOD_f", name, sizeof name));
    assert_false(sled_fortran_name("__m_MOD_fg", name, sizeof name));
    assert_false(sled_fortran_name("__m_MOD_f.part.0", name, sizeof name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_procedures),
        cmocka_unit_test(leaves_other_symbols),
        cmocka_unit_test(refuses_what_does_not_fit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
