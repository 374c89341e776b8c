/* The tools' hash table against a plain array. */
/* clang-format off */
/* Links: tools/util/keymap.c tools/util/xalloc.c tools/util/cli.c tools/util/progress.c tools/util/escape.c runtime/common/text/spelling.c runtime/common/text/quantity.c */
/* clang-format on */
#include "util/keymap.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define KEYS 200

static void puts_and_removals_keep_every_other_key(void **state)
{
    struct keymap map = {0};
    uint32_t expected[KEYS] = {0};
    uint64_t seed = 1;

    (void)state;
    for (uint32_t step = 1; step < 5000; step++) {
        seed = seed * 6364136223846793005U + 1;

        const uint32_t chosen = (uint32_t)(seed >> 33) % KEYS;

        expected[chosen] = seed >> 63 ? step : 0;
        if (expected[chosen])
            keymap_put(&map, keymap_pair(chosen, 0), step);
        else
            keymap_remove(&map, keymap_pair(chosen, 0));
        for (uint32_t key = 0; key < KEYS; key++)
            assert_int_equal(keymap_get(&map, keymap_pair(key, 0)), expected[key]);
    }
    keymap_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(puts_and_removals_keep_every_other_key)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
