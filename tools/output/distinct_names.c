/* Names are compared as they are spelt, since that is all that a reader has. */
#include "output/distinct_names.h"

#include "output/export_names.h"
#include "replay/call_marks.h"
#include "util/escape.h"

#include <stdlib.h>
#include <string.h>

/* Readers trim spaces. */
static void write_name(FILE *output, const char *name)
{
    fputs(!*name ? "\"\"" : *name == ' ' ? "\\x20" : "", output);
    escape_terminal(output, name + (*name == ' '));
}

static char *compose(const struct functions *functions, uint32_t function, const char *name,
                     uint32_t place, uint32_t marks)
{
    const struct function *subject = &functions->all.items[function];
    char words[MARKS_TEXT_SIZE];
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    write_name(text, name);
    if (place > 1)
        fprintf(text, "#%u", place);
    if (!function_is_code(subject)) {
        fprintf(text, " (%s in ", function_kind_name(subject->kind));
        escape_terminal(text, function_domain(functions, function));
        fputc(')', text);
    }
    if (*marks_text(words, marks))
        fprintf(text, " [%s]", words);
    return xalloc_stream_close(&stream);
}

/* Returns how many have asked for it, this one included. */
static uint32_t take(struct keymap *counts, const char *text)
{
    const uint64_t key = keymap_digest(0, text, strlen(text));
    const uint32_t count = keymap_get(counts, key) + 1;

    keymap_put(counts, key, count);
    return count;
}

char *distinct_name(struct distinct_names *names, const struct functions *functions,
                    uint32_t function, const char *name, uint32_t marks)
{
    char *plain = compose(functions, function, name, 1, 0);
    char *result = NULL;

    /* Another may have "f#2" as its own name. */
    do {
        free(result);
        result = compose(functions, function, name, take(&names->takers, plain), marks);
    } while (take(&names->given, result) > 1);
    free(plain);
    return result;
}

void distinct_names_free(struct distinct_names *names)
{
    keymap_free(&names->takers);
    keymap_free(&names->given);
}
