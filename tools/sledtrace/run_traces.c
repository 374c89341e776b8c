/* A run renames earlier traces, so they are told from its own by their headers, not their names. */
#include "sledtrace/run_traces.h"

#include "common/options/options.h"
#include "read/sled/sled_reader.h"
#include "util/clock.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Searching a crowded folder may take this small a share of the time. */
    SEARCH_SHARE = 200,
};

typedef void visitor(struct run_traces *run, const char *path, uint64_t key);

char *run_traces_pattern(const char *output)
{
    static const char default_name[] = "*.sled";
    char *pattern = xalloc_zeroed(2 * strlen(output) + sizeof default_name, 1), *end = pattern;

    while (*output) {
        const size_t placeholder = option_placeholder_length(output);

        if (placeholder) {
            *end++ = '*';
            output += placeholder;
            continue;
        }
        output += strncmp(output, "{{", 2) == 0;
        if (strchr("*?[\\", *output))
            *end++ = '\\';
        *end++ = *output++;
    }
    if (end > pattern && end[-1] == '/')
        memcpy(end, default_name, sizeof default_name);
    return pattern;
}

/* Visits each trace, with a key that tells it from any other. */
static void look(struct run_traces *run, visitor *visit)
{
    static const char *const suffixes[] = {"", ".[0-9]*", ".old[0-9]*"};

    for (size_t i = 0; i < SLED_COUNT(suffixes); i++) {
        char *pattern = xalloc_format("%s%s", run->pattern, suffixes[i]);
        glob_t found = {0};

        glob(pattern, GLOB_PERIOD, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++) {
            struct sled_trace_header header;

            if (!trace_peek(found.gl_pathv[j], &header))
                continue;

            const uint64_t identity[] = {header.pid, header.start_ticks, header.start_realtime_ns};

            visit(run, found.gl_pathv[j], keymap_digest(0, identity, sizeof identity));
        }
        globfree(&found);
        free(pattern);
    }
}

static void pass_over(struct run_traces *run, const char *path, uint64_t key)
{
    (void)path;
    keymap_put(&run->seen, key, 1);
    keymap_put(&run->watched, key, 1);
}

static void watch(struct run_traces *run, const char *path, uint64_t key)
{
    if (!keymap_get(&run->watched, key))
        lifetimes_add(&run->lifetimes, path);
    keymap_put(&run->watched, key, 1);
}

static void collect(struct run_traces *run, const char *path, uint64_t key)
{
    if (!keymap_get(&run->seen, key))
        *ARRAY_PUSH(&run->paths) = xalloc_string(path);
    keymap_put(&run->seen, key, 1);
}

void run_traces_start(struct run_traces *run, const char *output)
{
    *run = (struct run_traces){.pattern = run_traces_pattern(output)};
    look(run, pass_over);
}

void run_traces_glance(struct run_traces *run)
{
    const uint64_t start = monotonic_ns();

    if (start >= run->next_search_ns) {
        const clock_t before = clock();

        look(run, watch);
        run->next_search_ns =
            start + (uint64_t)(clock() - before) * (1000000000 / CLOCKS_PER_SEC) * SEARCH_SHARE;
    }
    lifetimes_check(&run->lifetimes);
}

void run_traces_collect(struct run_traces *run, pid_t killed, uint64_t end_ns)
{
    lifetimes_finish(&run->lifetimes, killed, end_ns);
    look(run, collect);
}

void run_traces_free(struct run_traces *run)
{
    while (run->paths.count)
        free(run->paths.items[--run->paths.count]);
    free(run->paths.items);
    free(run->pattern);
    keymap_free(&run->seen);
    keymap_free(&run->watched);
}
