/* Makes the labels of function_label.h. */
#include "output/report/function_label.h"

#include "replay/call_marks.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    DEEPEST_INDENT = 40,
    /* For a line's figures, depth and name. */
    UNINDENTED_WIDTH = 56,
};

const char *label_indent(char buffer[LABEL_INDENT_SIZE], uint32_t depth, size_t terminal_width)
{
    const size_t fitting = (MAX(terminal_width, (size_t)UNINDENTED_WIDTH) - UNINDENTED_WIDTH) / 2;
    const size_t deepest = terminal_width && fitting < DEEPEST_INDENT ? fitting : DEEPEST_INDENT;

    if (depth > deepest)
        snprintf(buffer, LABEL_INDENT_SIZE, "%*s(%u) ", 2 * (int)deepest, "", depth);
    else
        snprintf(buffer, LABEL_INDENT_SIZE, "%*s", 2 * (int)depth, "");
    return buffer;
}

char *label_make(const char *indent, const char *prefix, const char *name, const char *suffix,
                 uint32_t marks)
{
    char words[MARKS_TEXT_SIZE];

    return xalloc_format("%s%s%s%s%s%s%s", indent, prefix, name, suffix, marks ? "  [" : "",
                         marks_text(words, marks), marks ? "]" : "");
}

char *label_of_function(const struct functions *functions, uint32_t function, const char *name,
                        uint32_t marks)
{
    const enum function_kind kind = functions->all.items[function].kind;
    char *suffix = xalloc_format("  (%s in %s)", function_kind_name(kind),
                                 function_domain(functions, function));
    char *others = function_other_names(functions, function);
    const bool names_others = marks & MARK_SHARED && *others;
    char *label =
        label_make("", "", name, function_is_code(&functions->all.items[function]) ? "" : suffix,
                   names_others ? marks & ~(uint32_t)MARK_SHARED : marks);
    char *whole = xalloc_format(names_others ? "%s  [shared with %s]" : "%s%.0s", label, others);

    free(label);
    free(others);
    free(suffix);
    return whole;
}
