/* Percentiles against those of the sorted values. */
/* clang-format off */
/* Links: tools/analysis/histogram.c tools/util/xalloc.c tools/util/cli.c tools/util/progress.c tools/util/escape.c runtime/common/text/spelling.c -lm runtime/common/text/quantity.c */
/* clang-format on */
#include "analysis/histogram.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* Adds first, first + step, ... out of order. `count` must not be a multiple of 7919. */
static void check_series(uint64_t first, uint64_t step, uint64_t count)
{
    struct histogram histogram = {0};

    for (uint64_t i = 0; i < count; i++)
        histogram_add(&histogram, first + (i * 7919 + count / 2) % count * step);
    assert_int_equal(histogram.least, first);
    assert_int_equal(histogram.most, first + (count - 1) * step);
    for (unsigned percent = 1; percent <= 100; percent++) {
        const uint64_t exact = first + ((count * percent + 99) / 100 - 1) * step;
        const uint64_t slack = count <= HISTOGRAM_EXACT_COUNT ? 0 : exact / 100;

        assert_in_range(histogram_percentile(&histogram, percent), exact - slack, exact + slack);
    }
    histogram_free(&histogram);
}

static void few_values_give_exact_percentiles(void **state)
{
    (void)state;
    for (uint64_t count = 1; count <= HISTOGRAM_EXACT_COUNT; count++)
        check_series(1000003, 977, count);
}

static void many_values_give_percentiles_within_one_percent(void **state)
{
    (void)state;
    for (unsigned shift = 0; shift < 50; shift++) {
        check_series(0, UINT64_C(1) << shift, HISTOGRAM_EXACT_COUNT + 1);
        check_series(UINT64_C(3) << shift, (UINT64_C(1) << shift) / 7 + 1, 5000);
    }
}

static void groups_keep_their_values_among_single_ones(void **state)
{
    struct histogram histogram = {0};

    (void)state;
    /* All are in the bucket of 65536 to 66559. */
    for (int i = 0; i < 300; i++) {
        histogram_add_many(&histogram, 66500, 2);
        histogram_add(&histogram, 66000);
        histogram_add_many(&histogram, 65600, 1);
    }
    assert_int_equal(histogram_percentile(&histogram, 25), 65600);
    assert_in_range(histogram_percentile(&histogram, 26), 65900, 66100);
    assert_in_range(histogram_percentile(&histogram, 50), 65900, 66100);
    assert_int_equal(histogram_percentile(&histogram, 51), 66500);
    histogram_free(&histogram);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_keep_their_values_among_single_ones),
        cmocka_unit_test(few_values_give_exact_percentiles),
        cmocka_unit_test(many_values_give_percentiles_within_one_percent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
