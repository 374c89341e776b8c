/* The XSAVE area holds every saved component, wherever the processor puts it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "arch/x86_64/xsave.h"

#include <cmocka.h>

enum {
    SSE = 0x3,
    AVX = 0x7,
    AVX_512 = 0xe7,
    APX = 1 << 19,
};

static struct xsave_component intel(unsigned number)
{
    static const struct xsave_component table[32] = {
        [2] = {256, 576}, [5] = {64, 1088},    [6] = {512, 1152}, [7] = {1024, 1664},
        [9] = {8, 2688},  [18] = {8192, 2816}, [19] = {128, 960}};

    return table[number];
}

/* With no room left for MPX. */
static struct xsave_component packed(unsigned number)
{
    static const struct xsave_component table[32] = {
        [2] = {256, 576}, [5] = {64, 832}, [6] = {512, 896}, [7] = {1024, 1408}};

    return table[number];
}

static void the_component_that_ends_last_decides(void **state)
{
    (void)state;
    assert_int_equal(xsave_area_size(SSE, intel), 576);
    assert_int_equal(xsave_area_size(AVX, intel), 832);
    assert_int_equal(xsave_area_size(AVX_512, intel), 2688);
    assert_int_equal(xsave_area_size(AVX_512, packed), 2432);
    assert_int_equal(xsave_area_size(AVX | APX, intel), 1088);
    assert_int_equal(xsave_area_size(AVX_512 | APX, intel), 2688);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_component_that_ends_last_decides)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
