/* Globs against every function of real C++ libraries. The expected names come from the demangler's
   tree, which the glob code never sees. SLED_LIBRARIES can name more files. */
/* Links: runtime/common/text/glob.c -liberty */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text/glob.h"

#include <cmocka.h>

#define LIST_FUNCTIONS                                                                         \
    "nm --defined-only --quiet $(${CXX:-g++} -print-file-name=libstdc++.a) $SLED_LIBRARIES | " \
    "sed -n 's/.* [TtW] \\(_Z[^TG]\\)/\\1/p'"

/* The last identifier of a function's name; NULL for operators and the like. */
static const struct demangle_component *identifier(const struct demangle_component *part)
{
    switch (part->type) {
    case DEMANGLE_COMPONENT_NAME:
        return part;
    case DEMANGLE_COMPONENT_CTOR:
        return identifier(part->u.s_ctor.name);
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        return identifier(part->u.s_binary.right);
    case DEMANGLE_COMPONENT_CLONE:
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
        return identifier(part->u.s_binary.left);
    default:
        return NULL;
    }
}

static size_t count_fault(const char *text, size_t length, const char *demangled, bool expected)
{
    const struct sled_glob_subject subject = {"_Z", demangled, NULL};

    if (sled_glob_matches((struct sled_glob){text, length}, &subject) == expected)
        return 0;
    fprintf(stderr, "'%.*s' %s '%s'\n", (int)length, text, expected ? "misses" : "matches",
            demangled);
    return 1;
}

static size_t count_faults(const char *linker_name, const char *demangled)
{
    void *memory = NULL;
    const struct demangle_component *tree =
        cplus_demangle_v3_components(linker_name, DMGL_PARAMS, &memory);
    const struct demangle_component *name = tree ? identifier(tree) : NULL;
    char *qualified = cplus_demangle_v3(linker_name, 0);
    const char *list = demangled;
    struct sled_glob first;

    /* As printed, a name is one item of a list. */
    sled_glob_next(&list, &first);
    assert_string_equal(list, "");

    size_t faults = count_fault(demangled, strlen(demangled), demangled, true) +
                    count_fault("std", strlen("std"), demangled, false) +
                    count_fault("char", strlen("char"), demangled, false);

    if (qualified)
        faults += count_fault(qualified, strlen(qualified), demangled, true);
    if (name) {
        const size_t length = (size_t)name->u.s_name.len;

        faults += count_fault(name->u.s_name.s, length, demangled, true) +
                  count_fault(name->u.s_name.s + 1, length - 1, demangled, false);
    }
    free(qualified);
    free(memory);
    return faults;
}

static void each_function_answers_to_its_own_names(void **state)
{
    FILE *list = popen(LIST_FUNCTIONS, "r"); /* NOLINT(cert-env33-c): a fixed pipeline */
    char *line = NULL;
    size_t size = 0;
    size_t functions = 0;
    size_t faults = 0;

    (void)state;
    assert_non_null(list);
    while (getline(&line, &size, list) > 0) {
        line[strcspn(line, "\n")] = '\0';
        char *demangled = cplus_demangle_v3(line, DMGL_PARAMS);

        if (demangled) {
            faults += count_faults(line, demangled);
            functions++;
        }
        free(demangled);
    }
    free(line);
    pclose(list);
    assert_in_range(functions, 1000, SIZE_MAX);
    assert_int_equal(faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_function_answers_to_its_own_names)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
