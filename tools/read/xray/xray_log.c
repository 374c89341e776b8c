/* Opens an XRay log: one pass finds its threads, functions and times, and checks the map's fit. */
#include "read/xray/xray_log.h"

#include "read/trace_file.h"
#include "read/xray/xray_maps.h"
#include "util/cli.h"
#include "util/progress.h"
#include "util/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* Past this many, threads are played as the file mixes them, instead of one after another. */
#define MOST_RUNS (1U << 18)

/* Ids below this are looked up in an array. */
#define LOW_ID_LIMIT (1U << 20)

/* The bits of an id above these number the shared library; the program is 0. */
#define FUNCTION_ID_BITS 24

struct scan {
    struct trace *trace;
    struct functions *functions;
    struct xray_log *log;
    const struct map *map;
    uint64_t thread_key; /* of the latest record */
    uint64_t unsound, first_unsound;
    size_t nameless, of_libraries;
};

bool xray_cursor_advance(struct xray_cursor *cursor)
{
    const size_t wanted = MIN(cursor->end - cursor->offset, sizeof cursor->records);

    if (trace_read(cursor->trace, cursor->offset, cursor->records, wanted) != wanted)
        cli_fail("%s: was cut short while it was being read; try again", cursor->trace->path);
    progress_add(wanted);
    cursor->offset += wanted;
    cursor->count = wanted / sizeof *cursor->records;
    return wanted > 0;
}

static _Noreturn void refuse_map(const struct scan *scan, uint32_t id, uint64_t offset,
                                 const char *fault)
{
    cli_fail("%s: does not fit the map %s: function %" PRIu32 ", at byte %" PRIu64
             ", %s; give the very build that wrote the log",
             scan->trace->path, scan->map->path, id, offset, fault);
}

static bool is_of_library(uint32_t id)
{
    return id >> FUNCTION_ID_BITS && id % (1U << FUNCTION_ID_BITS);
}

static void add_function(struct scan *scan, uint32_t id, uint64_t offset)
{
    struct trace *trace = scan->trace;
    const struct map_function *function = xray_maps_function(scan->map, id);
    char number[sizeof "#4294967295"];

    snprintf(number, sizeof number, "#%" PRIu32, id);
    if (!function && is_of_library(id)) {
        scan->of_libraries++;
        keymap_put(&trace->high_ids, id, functions_add_unmapped(scan->functions, number));
        return;
    }
    if (!function)
        refuse_map(scan, id, offset, "is not in it");
    scan->nameless += !function->name[0];
    trace->modules.items->patched++;

    const uint32_t index =
        functions_add(scan->functions, trace->modules.items->binary, function->place.address,
                      function->name[0] ? function->name : number);

    if (id < trace->low_id_count)
        trace->low_ids[id] = index;
    else
        keymap_put(&trace->high_ids, id, index);
}

/* A log has no build id, so what its functions do is the only other sign of a wrong program. */
static void check_kind(struct scan *scan, const struct xray_record *record, uint64_t offset)
{
    const enum map_kind kind = record->kind == XRAY_TAIL ? MAP_TAIL : MAP_ENTRY_WITH_ARGUMENT;
    const uint64_t key = keymap_pair(record->id, kind);

    if (keymap_get(&scan->log->checked, key))
        return;
    keymap_put(&scan->log->checked, key, 1);

    const struct map_function *function = xray_maps_function(scan->map, record->id);

    if (!function) /* a library's */
        return;
    for (size_t i = 0; i < function->sled_count; i++)
        if (map_sleds(scan->map, function)[i].kind == kind)
            return;
    refuse_map(scan, record->id, offset,
               kind == MAP_TAIL ? "makes a tail call that it has no sled for"
                                : "logs an argument that it has no sled for");
}

static void begin_run(struct scan *scan, uint64_t key, uint64_t offset)
{
    struct trace *trace = scan->trace;
    struct xray_log *log = scan->log;

    if (!keymap_get(&log->threads, key)) {
        const uint32_t number = (uint32_t)trace->threads.count + 1;

        *ARRAY_PUSH(&trace->threads) =
            (struct trace_thread){.id = {.thread = number, .tid = (uint32_t)key}};
        keymap_put(&log->threads, key, number);
    }
    if (!trace->header.pid)
        trace->header.pid = (uint32_t)(key >> 32);
    scan->thread_key = key;
    if (log->runs.count == MOST_RUNS)
        return;
    if (log->runs.count)
        log->runs.items[log->runs.count - 1].end = offset;
    *ARRAY_PUSH(&log->runs) = (struct xray_run){offset, 0, keymap_get(&log->threads, key) - 1};
}

static void scan_record(struct scan *scan, const struct xray_record *record, uint64_t offset)
{
    struct trace *trace = scan->trace;
    const uint64_t key = xray_thread_key(scan->log, record);

    if (!xray_record_is_sound(record)) {
        if (!scan->unsound++)
            scan->first_unsound = offset;
        return;
    }
    if (key != scan->thread_key || !trace->threads.count)
        begin_run(scan, key, offset);
    if (trace_function(trace, record->id) == FUNCTION_UNKNOWN)
        add_function(scan, record->id, offset);
    if (record->type != XRAY_CALL_RECORD)
        return;
    if (record->kind >= XRAY_TAIL && scan->map->has_code)
        check_kind(scan, record, offset);
    trace->header.start_ticks = MIN(trace->header.start_ticks, record->call.ticks);
    trace->header.end_ticks = MAX(trace->header.end_ticks, record->call.ticks);
}

static int by_thread(const void *left, const void *right)
{
    const struct xray_run *a = left, *b = right;

    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static void scan_records(struct scan *scan)
{
    struct trace *trace = scan->trace;
    struct xray_log *log = scan->log;
    struct xray_cursor cursor = {.trace = trace,
                                 .offset = sizeof(struct xray_header),
                                 .end = trace->size - trace->size % sizeof(struct xray_record)};

    trace->header.start_ticks = UINT64_MAX;
    for (uint64_t offset = cursor.offset; xray_cursor_advance(&cursor);)
        for (size_t i = 0; i < cursor.count; i++, offset += sizeof(struct xray_record))
            scan_record(scan, &cursor.records[i], offset);
    trace->header.start_ticks = MIN(trace->header.start_ticks, trace->header.end_ticks);
    if (!log->runs.count)
        return;
    if (log->runs.count == MOST_RUNS)
        log->runs.count = 1;
    log->runs.items[log->runs.count - 1].end = cursor.end;
    qsort(log->runs.items, log->runs.count, sizeof *log->runs.items, by_thread);
}

static void add_module(const struct scan *scan)
{
    struct trace *trace = scan->trace;
    const struct map *map = scan->map;
    struct trace_module module = {.id = {.first_id = 1,
                                         .function_count = (uint32_t)map->functions.count,
                                         .build_id_size = map->build_id_size}};

    memcpy(module.id.build_id, map->build_id, map->build_id_size);
    module.binary = functions_add_binary(scan->functions, &module.id, map->path);
    scan->functions->binaries.items[module.binary].is_yaml_map = !map->has_code;
    *ARRAY_PUSH(&trace->modules) = module;
    trace->name = basename(map->has_code ? map->path : trace->path);
    trace->low_id_count = MIN(map->functions.count + 1, LOW_ID_LIMIT);
    trace->low_ids = xalloc_zeroed(trace->low_id_count, sizeof *trace->low_ids);
}

/* Time counts from the counter's zero, so that the logs of one machine line up. */
static void set_clock(struct trace *trace, uint64_t rate)
{
    const uint64_t start = trace->header.start_ticks;

    if (rate && rate <= UINT64_MAX - start) {
        const unsigned __int128 exact = (unsigned __int128)start * NS_PER_SECOND / rate;
        const uint64_t ns = (uint64_t)(exact % (UINT64_C(1) << 61));

        timebase_add(&trace->timebase, (struct sled_clock_point){start, ns});
        timebase_add(&trace->timebase, (struct sled_clock_point){start + rate, ns + NS_PER_SECOND});
    }
    if (!timebase_finish(&trace->timebase, start))
        notice(&trace->notices, TRACE_DAMAGED,
               "the clock's rate is missing, so times are in ticks");
    trace->header.clock = SLED_CLOCK_COUNTER;
    trace->start_ns = timebase_ns(&trace->timebase, start);
}

static void state_findings(const struct scan *scan)
{
    struct trace *trace = scan->trace;

    notice(&trace->notices, TRACE_WHOLE,
           "Clang's XRay leaves out calls shorter than func_duration_threshold_us (5 unless set) "
           "or deeper than max_stack_depth (64); see XRAY_BASIC_OPTIONS");
    if (scan->nameless)
        notice(&trace->notices, TRACE_WHOLE, "%s has no name for %zu of its functions; %s",
               scan->map->path, scan->nameless,
               scan->map->has_code ? "give a copy that is not stripped"
                                   : "llvm-xray extract writes them with --symbolize");
    if (scan->of_libraries)
        notice(&trace->notices, TRACE_WHOLE,
               "functions of -fxray-shared libraries show as #ID, since a log does not say which "
               "library is which: %zu; ID modulo 16777216 is for sledmap --id on the library",
               scan->of_libraries);
    if (scan->unsound)
        notice(&trace->notices, TRACE_DAMAGED,
               "records that are neither calls nor arguments are left out: %" PRIu64
               ", the first at byte %" PRIu64,
               scan->unsound, scan->first_unsound);
    if (trace->size % sizeof(struct xray_record))
        notice(&trace->notices, TRACE_DAMAGED,
               "cut off at byte %" PRIu64 ", inside a record; copy the file again", trace->size);
}

bool xray_log_open(struct trace *trace, struct functions *functions)
{
    struct xray_header header;
    const size_t size = trace_read(trace, 0, &header, sizeof header);
    const enum xray_log_type type = xray_log_type((struct bytes){(char *)&header, size});

    if (type == XRAY_NO_LOG)
        return false;
    if (type == XRAY_FDR_LOG)
        cli_fail("%s: is an XRay FDR log, and only basic logs are read; record with "
                 "xray_mode=xray-basic, or read it with llvm-xray",
                 trace->path);
    if (size < sizeof header)
        cli_fail("%s: cut off at byte %zu, inside its header", trace->path, size);
    if (header.version > XRAY_BASIC_VERSION)
        cli_fail("%s: is an XRay basic log of version %d, and only those up to %d are read",
                 trace->path, header.version, XRAY_BASIC_VERSION);

    struct scan scan = {.trace = trace, .functions = functions, .map = xray_maps_for(trace->path)};

    trace->size = (uint64_t)lseek(trace->fd, 0, SEEK_END);
    trace->header.mode = SLED_TRACE_MODE_TRACE;
    trace->header.ending = SLED_ENDING_EXIT;
    trace->mode_name = "xray-basic";
    trace->ending = "an XRay log does not say";
    trace->may_lack_short_calls = true;
    trace->reader_state = scan.log = xalloc_zeroed(1, sizeof *scan.log);
    scan.log->has_pids = header.version == XRAY_BASIC_VERSION;
    add_module(&scan);
    scan_records(&scan);
    set_clock(trace, header.ticks_per_second);
    state_findings(&scan);
    return true;
}

void xray_log_close(struct trace *trace)
{
    struct xray_log *log = trace->reader_state;

    if (!log)
        return;
    free(log->runs.items);
    keymap_free(&log->threads);
    keymap_free(&log->checked);
    free(log);
}
