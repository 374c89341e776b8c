/* Fibers are found in the order of their addresses, and do not outlive their session. */
/* Links: runtime/shadow/fibers.c runtime/shadow/stack.c runtime/os/ordered_set.c */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "shadow/fibers.h"

#include <cmocka.h>

#include "shadow_fakes.h"

enum {
    COUNT = 500,
    STRIDE = 211, /* has no factor in common with COUNT */
};

static uint32_t session;

static int begin(void **unused)
{
    (void)unused;
    fibers_lock(++session);
    return 0;
}

static int end(void **unused)
{
    (void)unused;
    fibers_unlock();
    return 0;
}

static void they_come_in_order_as_they_are_added_and_dropped(void **unused)
{
    struct stack *fibers[COUNT];

    (void)unused;
    for (size_t i = 0; i < COUNT; i++)
        fibers[i * STRIDE % COUNT] = fibers_add(1000 * (i * STRIDE % COUNT + 1));
    for (size_t i = 0; i < COUNT; i++) {
        assert_ptr_equal(fibers_from(1000 * i + 1), fibers[i]);
        assert_ptr_equal(fibers_from(1000 * (i + 1)), fibers[i]);
        assert_ptr_equal(fibers_after(fibers[i]), i + 1 < COUNT ? fibers[i + 1] : NULL);
    }
    for (size_t i = 0; i < COUNT; i++)
        if (i * STRIDE % COUNT % 2)
            fibers_drop(fibers[i * STRIDE % COUNT]);
    for (size_t i = 0; i < COUNT; i += 2)
        assert_ptr_equal(fibers_after(fibers[i]), i + 2 < COUNT ? fibers[i + 2] : NULL);
}

static void two_at_one_address_are_both_found(void **unused)
{
    const struct stack *one = fibers_add(5000), *other = fibers_add(5000);
    const struct stack *first = fibers_from(5000);

    (void)unused;
    assert_int_not_equal(one->id, other->id);
    assert_ptr_equal(fibers_after(first), first == one ? other : one);
}

static void a_dropped_id_comes_back_with_no_calls(void **unused)
{
    struct stack *fiber = fibers_add(5000);
    const uint32_t id = fiber->id;

    (void)unused;
    fiber->depth = 1;
    fibers_drop(fiber);
    fiber = fibers_add(9000);
    assert_int_equal(fiber->id, id);
    assert_int_equal(fiber->depth, 0);
    assert_ptr_equal(fibers_from(0), fiber);
}

static void only_a_later_session_forgets_them(void **unused)
{
    struct stack *parked = fibers_add(5000), *running = fibers_add(9000);

    (void)unused;
    running->running = true;
    fibers_unlock();
    fibers_lock(session - 1);
    assert_ptr_equal(fibers_from(0), parked);
    fibers_unlock();
    fibers_lock(++session);
    assert_null(fibers_from(0));
    assert_true(running->superseded);
    assert_ptr_not_equal(fibers_add(1000), running);
    /* As its thread does, once it hits a sled. */
    fibers_drop(running);
    assert_int_equal(fibers_from(0)->high, 1000);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)
    const struct CMUnitTest tests[] = {
        TEST(they_come_in_order_as_they_are_added_and_dropped),
        TEST(two_at_one_address_are_both_found),
        TEST(a_dropped_id_comes_back_with_no_calls),
        TEST(only_a_later_session_forgets_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
