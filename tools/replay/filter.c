/* Works out which functions a filter's globs mean, and puts the result into words. */
#include "replay/filter.h"

#include "read/function_choice.h"
#include "read/source_choice.h"

#include <stdlib.h>
#include <string.h>

/* A label names a task, and the spans of each kind. */
static void hide_spans_with_tasks(bool *is_hidden, const struct functions *functions)
{
    for (size_t i = 0; i < functions->all.count; i++)
        if (functions->all.items[i].kind > FUNCTION_TASK)
            is_hidden[i] = is_hidden[i - 1];
}

static bool *choose_hidden(const struct filter *filter, struct functions *functions)
{
    bool *is_hidden = NULL;

    if (filter->hide)
        is_hidden = (filter->is_one_side ? function_choice_or_null : function_choice)(functions,
                                                                                      filter->hide);
    if (!is_hidden)
        is_hidden = xalloc_zeroed(functions->all.count, sizeof *is_hidden);
    hide_spans_with_tasks(is_hidden, functions);
    if (!filter->source)
        return is_hidden;

    bool *is_of_source = source_choice(functions, filter->source);

    for (size_t i = FUNCTION_OTHER_PATHS + 1; i < functions->all.count; i++)
        is_hidden[i] |= function_is_code(&functions->all.items[i]) && !is_of_source[i];
    free(is_of_source);
    return is_hidden;
}

static void extend(bool **choice, size_t from, size_t to)
{
    if (!*choice)
        return;
    *choice = xalloc_resize(*choice, to, sizeof **choice);
    memset(*choice + from, 0, (to - from) * sizeof **choice);
}

void filter_choose(struct filter *filter, struct functions *functions)
{
    const size_t earlier = filter->function_count;

    filter->function_count = functions->all.count;
    if (earlier == functions->all.count)
        return;
    if (earlier) {
        extend(&filter->is_root, earlier, functions->all.count);
        extend(&filter->is_hidden, earlier, functions->all.count);
        extend(&filter->is_through, earlier, functions->all.count);
        return;
    }
    filter->is_root = filter->under ? function_choice(functions, filter->under) : NULL;
    filter->is_through = filter->through ? function_choice(functions, filter->through) : NULL;
    filter->is_hidden = filter->hide || filter->source ? choose_hidden(filter, functions) : NULL;
}

void filter_free(struct filter *filter)
{
    free(filter->is_root);
    free(filter->is_hidden);
    free(filter->is_through);
}

static void spell(FILE *text, const char *option, const char *globs)
{
    if (globs)
        fprintf(text, " [--%s=%s]", option, globs);
}

char *filter_title(const struct filter *filter, const char *name)
{
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    fputs(name, text);
    spell(text, "hide", filter->hide);
    spell(text, "source", filter->source);
    spell(text, "through", filter->through);
    return xalloc_stream_close(&stream);
}

char *filter_describe_paths(const struct filter *filter, bool has_profile)
{
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    if (filter->hide)
        fprintf(text, "--hide=%s%s", filter->hide, filter->source ? " and " : "");
    if (filter->source)
        fprintf(text, "--source=%s", filter->source);
    if (filter->hide || filter->source)
        fprintf(text, ": self times include those of hidden callees%s",
                filter->through ? ". " : "");
    if (filter->through)
        fprintf(text, "--through=%s: callers have only their time on such paths%s", filter->through,
                has_profile ? ", but in a profile all their calls" : "");
    return xalloc_stream_close(&stream);
}
