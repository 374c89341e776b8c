/* The conditions of --where. */
#ifndef SLED_TOOLS_VALUE_TEST_H
#define SLED_TOOLS_VALUE_TEST_H

#include "analysis/value_choice.h"

struct value_test {
    struct value_choice choice;
    const char *wanted;
    bool is_negated;
};

/* A zeroed one passes every call. */
struct value_tests {
    ARRAY(struct value_test) all;
    uint64_t failed;    /* how many calls did not pass */
    uint64_t undecided; /* and how many more might have, if their values were known in full */
};

/* Reads EXPR=VALUE or EXPR!=VALUE, which must last. Returns false if it is neither. */
bool value_tests_add(struct value_tests *tests, const char *text);
void value_tests_free(struct value_tests *tests);

/* Whether the call, which is being left, is known to pass them all. */
bool value_tests_pass(struct value_tests *tests, const struct trace *trace,
                      const struct call *call);

#endif
