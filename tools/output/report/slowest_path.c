/* Walks a path from its end to its start, and writes it the other way. */
#include "output/report/slowest_path.h"

#include "output/split.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Text shows only the two ends of a longer path. */
#define END_LENGTH ((size_t)6)

#define STARTER "std::thread::_"

/* The innermost first. */
struct steps {
    ARRAY(struct step {
        uint32_t function;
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

        *ARRAY_PUSH(&steps.all) = (struct step){link->key, function_name(path.functions, link->key),
                                                keymap_get(path.sampled, path.node) != 0};
        path.node = link->parent;
    } while (path.node);
    return steps;
}

static const struct step *step_from_start(const struct steps *steps, size_t index)
{
    return &steps->all.items[steps->all.count - 1 - index];
}

/* How many steps to leave out: those that only start a std::thread, or all but the last of those
   that the previous path has too. */
static size_t count_needless(const struct steps *steps, struct shown_path previous)
{
    const struct steps others = previous.node ? list_steps(previous) : (struct steps){0};
    const size_t most = steps->all.count - 1;
    size_t shared = 0, starters = 0;

    while (shared < MIN(most, others.all.count) &&
           step_from_start(steps, shared)->function == step_from_start(&others, shared)->function)
        shared++;
    while (starters < most &&
           strncmp(step_from_start(steps, starters)->name, STARTER, strlen(STARTER)) == 0)
        starters++;
    free(others.all.items);
    return MAX(starters, shared > 2 ? shared - 1 : 0);
}

char *shown_path_text(struct shown_path path, uint32_t previous, struct path_style *style)
{
    const struct steps steps = list_steps(path);
    const size_t count = steps.all.count;
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);

    path.node = previous;

    const size_t first = style->has_full_names ? 0 : count_needless(&steps, path);

    fputs(first ? SHORTEN_ELLIPSIS : "", text);
    for (size_t i = first; i < count; i++) {
        if (i == first + END_LENGTH && count - first > 2 * END_LENGTH + 1) {
            fprintf(text, " > (%zu more)", count - first - 2 * END_LENGTH);
            i = count - END_LENGTH;
        }

        const struct step *step = step_from_start(&steps, i);
        const bool is_whole =
            style->has_full_names || !function_is_code(&path.functions->all.items[step->function]);

        fprintf(text, "%s%s%s", i ? " > " : "",
                is_whole ? step->name : shorten_to_bare(&style->names, step->name),
                step->is_sampled ? SAMPLED_SIGN : "");
        style->has_sampled_sign |= step->is_sampled;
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

const char *listing_copy_line(FILE *output, const char *line)
{
    const char *end = strchrnul(line, '\n');

    fprintf(output, "%.*s\n", (int)(end - line), line);
    return *end ? end + 1 : end;
}
