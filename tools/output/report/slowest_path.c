/* Walks a path from its end to its start, and writes it the other way. */
#include "output/report/slowest_path.h"

#include "output/split.h"

#include <stdlib.h>
#include <string.h>

/* Text shows only the two ends of a longer path. */
#define END_LENGTH ((size_t)6)

/* The innermost first. */
struct steps {
    ARRAY(struct step {
        const char *name;
        bool is_sampled;
    })
    all;
};

static struct steps list_steps(struct shown_path path)
{
    struct steps steps = {0};

    do {
        const struct path_link *link =
            (const void *)((const char *)path.tree->nodes + path.node * path.tree->node_size);

        *ARRAY_PUSH(&steps.all) = (struct step){function_name(path.functions, link->key),
                                                keymap_get(path.sampled, path.node) != 0};
        path.node = link->parent;
    } while (path.node);
    return steps;
}

char *shown_path_text(struct shown_path path, bool *has_sign)
{
    const struct steps steps = list_steps(path);
    const size_t count = steps.all.count;
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    for (size_t i = 0; i < count; i++) {
        if (i == END_LENGTH && count > 2 * END_LENGTH + 1) {
            fprintf(text, " > (%zu more)", count - 2 * END_LENGTH);
            i = count - END_LENGTH;
        }

        const struct step *step = &steps.all.items[count - 1 - i];

        fprintf(text, "%s%s%s", i ? " > " : "", step->name, step->is_sampled ? SAMPLED_SIGN : "");
        *has_sign |= step->is_sampled;
    }
    free(steps.all.items);
    return xalloc_stream_close(&stream);
}

void shown_path_write_names(struct shown_path path, struct json *json)
{
    const struct steps steps = list_steps(path);

    json_open_array(json, "path");
    for (size_t left = steps.all.count; left--;)
        json_string(json, NULL, steps.all.items[left].name);
    json_close_array(json);
    free(steps.all.items);
}

void shown_path_write_sampled(struct shown_path path, struct json *json)
{
    const struct steps steps = list_steps(path);

    json_open_array(json, "sampled");
    for (size_t left = steps.all.count; left--;)
        json_verbatim(json, NULL, steps.all.items[left].is_sampled ? "true" : "false");
    json_close_array(json);
    free(steps.all.items);
}

const char *spent_text(char buffer[SPENT_TEXT_SIZE], uint64_t running, struct off_time off)
{
    uint64_t times[SPLIT_PARTS] = {running, off.waiting, off.preempted, off.unknown};
    const uint64_t least = (running + off_time_sum(off)) / 4;

    for (char *end = buffer;;) {
        enum split_part most = 0;

        for (enum split_part i = 1; i < SPLIT_PARTS; i++)
            most = times[i] > times[most] ? i : most;
        if (end != buffer && (!times[most] || times[most] < least))
            return buffer;
        end = stpcpy(stpcpy(end, end == buffer ? "" : "+"), split_heading(most));
        times[most] = 0;
    }
}
