/* The tree of call paths that the call tree, the flame graph and `slowest` share. */
/* clang-format off */
/* Links: tools/analysis/path_tree.c tools/util/keymap.c tools/util/xalloc.c tools/util/cli.c tools/util/progress.c tools/util/escape.c runtime/common/text/spelling.c runtime/common/text/quantity.c */
/* clang-format on */
#include "analysis/path_tree.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

struct node {
    struct path_link link;
    uint64_t payload;
};

static struct node *node_at(const struct path_tree *tree, uint32_t index)
{
    return (struct node *)tree->nodes + index;
}

static bool has_payload(const void *node)
{
    return ((const struct node *)node)->payload;
}

static void payloads_survive_growth(void **state)
{
    struct path_tree tree;

    (void)state;
    path_tree_init(&tree, sizeof(struct node));
    for (uint32_t parent = 0; parent < 1000; parent++) {
        assert_int_equal(path_tree_add(&tree, parent, 7), parent + 1);
        node_at(&tree, parent + 1)->payload = parent;
    }
    for (uint32_t parent = 0; parent < 1000; parent++) {
        assert_int_equal(node_at(&tree, path_tree_find(&tree, parent, 7))->payload, parent);
        assert_int_equal(path_tree_find(&tree, parent, 8), 0);
    }
    path_tree_free(&tree);
}

static void removed_nodes_come_back_zeroed_and_lowest_first(void **state)
{
    struct path_tree tree;

    (void)state;
    path_tree_init(&tree, sizeof(struct node));
    for (uint32_t key = 1; key <= 4; key++) {
        path_tree_add(&tree, 0, key);
        node_at(&tree, key)->payload = key != 1;
    }
    path_tree_remove(&tree, 3);
    assert_int_equal(path_tree_find(&tree, 0, 3), 0);
    path_tree_prune(&tree, has_payload);
    assert_int_equal(path_tree_size(&tree), 2);
    assert_int_equal(path_tree_find(&tree, 0, 1), 0);
    assert_int_equal(path_tree_find(&tree, 0, 4), 4);
    assert_int_equal(path_tree_add(&tree, 2, 10), 1);
    assert_int_equal(path_tree_add(&tree, 2, 11), 3);
    assert_int_equal(node_at(&tree, 3)->payload, 0);
    assert_int_equal(path_tree_add(&tree, 2, 12), 5);
    path_tree_free(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(payloads_survive_growth),
        cmocka_unit_test(removed_nodes_come_back_zeroed_and_lowest_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
