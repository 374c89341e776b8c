/* Offers a file to each reader in turn, and says what it is if none takes it. */
#include "read/open/trace_open.h"

#include "map/open/archive.h"
#include "map/open/elf_map.h"
#include "read/sled/sled_reader.h"
#include "read/trace_file.h"
#include "read/xray/xray_reader.h"
#include "util/cli.h"

#include <stdlib.h>
#include <string.h>

static const struct reader *const readers[] = {&sled_reader, &xray_reader};

static void refuse_map(const struct trace *trace, struct bytes start)
{
    if (map_is_elf(start) || map_is_archive(start))
        cli_fail(
            "%s: is compiled code, not a trace; trace a program with 'sledtrace record -- "
            "COMMAND', list its functions with sledmap, or give it as --map=FILE with an XRay log",
            trace->path);
    if (memmem(start.start, start.size, " id: ", strlen(" id: ")))
        cli_fail("%s: is a YAML map, not a trace; list it with sledmap, or give it as --map=FILE "
                 "with an XRay log",
                 trace->path);
}

static _Noreturn void refuse(const struct trace *trace)
{
    char start[sizeof trace->header];
    const size_t size = trace_read(trace, 0, start, sizeof start);

    if (!size)
        cli_fail("%s: is empty, not a Sled trace", trace->path);
    refuse_map(trace, (struct bytes){start, size});
    cli_fail("%s: not a Sled trace; make one with 'sledtrace record -- COMMAND'", trace->path);
}

void trace_open(struct trace *trace, const char *path, struct functions *functions)
{
    *trace = (struct trace){.path = path, .name = "", .options = ""};
    trace_file_open(trace);
    for (size_t i = 0; i < SLED_COUNT(readers); i++) {
        trace->reader = readers[i];
        if (trace->reader->open(trace, functions))
            return;
    }
    refuse(trace);
}

void trace_close(struct trace *trace)
{
    trace_rest(trace);
    free(trace->strings);
    free(trace->modules.items);
    free(trace->threads.items);
    for (size_t i = 0; i < trace->chunks.count; i++)
        free(trace->chunks.items[i].copy);
    free(trace->chunks.items);
    free(trace->profile_chunks.items);
    free(trace->patchings.items);
    free(trace->objects.items);
    free(trace->samples.items);
    free(trace->timebase.points.items);
    free(trace->low_ids);
    keymap_free(&trace->high_ids);
    free(trace->domains.items);
    free(trace->labels.items);
    keymap_free(&trace->labels_by_id);
    jit_free(&trace->jit);
    value_plans_free(&trace->values);
    if (trace->reader && trace->reader->close)
        trace->reader->close(trace);
    notices_free(&trace->notices);
}
