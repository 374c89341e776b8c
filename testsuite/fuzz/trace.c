/* Fuzzes traces through every report and export. The mutator mends checksums, so that damage
   reaches the replayer, and so that a saved input is a file for sledtrace itself. */
#include "cut.h"
#include "output/export.h"
#include "output/packed/packed_trace.h"
#include "output/report/diff_report.h"
#include "output/report/report.h"
#include "analysis/slowest_explain.h"
#include "output/report/locks_report.h"
#include "analysis/requests.h"
#include "output/report/requests_report.h"
#include "output/report/slowest_report.h"
#include "read/open/trace_open.h"
#include "read/trace_file.h"
#include "tool.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_WORDS = 4096,
    HEADER_WORDS = sizeof(struct sled_trace_header) / 8,
    HEAD_WORDS = sizeof(struct sled_chunk) / 8,
    GROWTH_WORDS = 8,
    FIRST_INPUTS = 32,
};

enum use {
    USE_INFO,
    USE_REPORT,
    USE_TREE,
    USE_DIFF,
    USE_FOLDED,
    USE_CALLGRIND,
    USE_DOT,
    USE_PPROF,
    USE_HTML,
    USE_PACK,
    USE_CALLS, /* from here on, they refuse a profile */
    USE_CHECK,
    USE_SLOWEST,
    USE_BY_VALUE,
    USE_ANNOTATIONS,
    USE_CHROME,
    USE_PERFETTO,
    USE_SPEEDSCOPE,
    USE_XRAY,
    USE_REQUESTS,
    USES,
};

struct words {
    uint64_t items[MOST_WORDS];
    size_t count;
};

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static struct sled_chunk head_at(const struct words *file, size_t at)
{
    struct sled_chunk head;

    memcpy(&head, &file->items[at], sizeof head);
    return head;
}

/* The first word from `at` on where a chunk starts that fits in the file, or the end. */
static size_t find_chunk(const struct words *file, size_t at)
{
    for (; at + HEAD_WORDS <= file->count; at++) {
        const struct sled_chunk head = head_at(file, at);

        if (head.magic == SLED_CHUNK_MAGIC && head.size >= sizeof head &&
            head.size / 8 <= file->count - at)
            return at;
    }
    return file->count;
}

static void seal(struct words *file, size_t at, size_t words)
{
    const struct sled_chunk head =
        sled_chunk_head(head_at(file, at).kind, (uint32_t)words * 8,
                        sled_chunk_body_check(head_at(file, at).kind, &file->items[at + HEAD_WORDS],
                                              words - HEAD_WORDS));

    memcpy(&file->items[at], &head, sizeof head);
}

/* Changes one chunk's body, perhaps its length too, and leaves the rest in step. */
static void mutate_body(struct words *file, size_t at)
{
    const size_t words = head_at(file, at).size / 8 - HEAD_WORDS;
    const size_t rest = file->count - at - HEAD_WORDS - words;
    uint64_t *body = &file->items[at + HEAD_WORDS];

    memmove(body + words + GROWTH_WORDS, body + words, rest * 8);
    memset(body + words, 0, GROWTH_WORDS * 8);

    const size_t now =
        (LLVMFuzzerMutate((uint8_t *)body, words * 8, (words + GROWTH_WORDS) * 8) + 7) / 8;

    memmove(body + now, body + words + GROWTH_WORDS, rest * 8);
    file->count = file->count - words + now;
    seal(file, at, HEAD_WORDS + now);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static struct words file;
    const unsigned manner = seed % 8;

    if (manner == 0 || size < HEADER_WORDS * 8 || size / 8 + GROWTH_WORDS > MOST_WORDS)
        return LLVMFuzzerMutate(data, size, max_size);
    file.count = size / 8;
    memcpy(file.items, data, file.count * 8);

    const size_t chosen = find_chunk(&file, seed / 8 % file.count);

    if (manner > 2 && chosen < file.count && size + GROWTH_WORDS * 8 <= max_size)
        mutate_body(&file, chosen);
    else
        LLVMFuzzerMutate((uint8_t *)file.items, file.count * 8, file.count * 8);
    for (size_t at = 0; (at = find_chunk(&file, at)) < file.count;
         at += head_at(&file, at).size / 8)
        seal(&file, at, head_at(&file, at).size / 8);
    memcpy(data, file.items, file.count * 8);
    return file.count * 8;
}

static bool open_trace(struct traces *traces, char *path)
{
    static jmp_buf refusal;

    tool_refusal = &refusal;
    if (setjmp(refusal)) {
        trace_close(traces->all);
        traces_close(traces);
        return false;
    }
    traces_open(traces, &path, 1);
    tool_refusal = NULL;
    return true;
}

/* The new side is the same file, not cut down. */
static void write_diff(struct traces *traces, char *path, size_t variant, FILE *output)
{
    struct diff diff = {.traces[DIFF_OLD] = *traces,
                        .measure = (enum diff_measure)(variant / TABLE_FORMATS % DIFF_MEASURES)};

    *traces = (struct traces){0};
    traces_open(&diff.traces[DIFF_NEW], &path, 1);
    diff_compare(&diff);
    diff_judge(&diff, &(struct diff_check){.growth = 1000});
    diff_write(&diff, (enum table_format)(variant % TABLE_FORMATS), SIZE_MAX, output);
    diff_free(&diff);
}

static void write_slowest(struct traces *traces, enum table_format format, FILE *output)
{
    traces_weave_samples(traces);

    bool *chosen = xalloc_zeroed(traces->functions.all.count, sizeof *chosen);
    struct slowest slowest;
    struct value_tests tests = {0};

    for (size_t i = FUNCTION_OTHER_PATHS + 1; i < traces->functions.all.count; i++)
        chosen[i] = function_nests(&traces->functions.all.items[i]);
    if (format == TABLE_JSON && traces_have_values(traces))
        value_tests_add(&tests, "key!=\"ab\"");
    slowest_find(&slowest, traces, chosen, &tests, 2);
    value_tests_free(&tests);
    slowest_explain(&slowest, traces, 2);
    if (slowest.calls.count)
        slowest_write(&slowest, &traces->functions, (struct slowest_layout){format, 2, false},
                      output);
    slowest_free(&slowest);
    free(chosen);
}

static void write_by_value(struct traces *traces, enum table_format format, FILE *output)
{
    const struct valued_function *valued = traces->all->values.functions.items;
    struct report_request request = {
        .format = format, .by = REPORT_BY_FUNCTION | REPORT_BY_VALUE, .sort = "value"};

    if (!valued)
        return;
    request.value.name = xalloc_string(sled_plan_string(valued->plan, valued->recipes->name));
    report_functions(traces, &request, output);
    value_choice_free(&request.value);
}

static void write_requests(struct traces *traces, enum table_format format, FILE *output)
{
    struct requests requests;
    struct request_stories stories;
    const struct requests_page page = {&requests, &stories, &traces->functions, 2, false};

    requests_find(&requests, traces, &(struct request_query){.filter = traces->filter});
    for (size_t i = 0; i < requests.all.count; i++)
        fuzz_require(requests.all.items[i].queued <= request_total(&requests.all.items[i]),
                     "a request is queued for no longer than it lasts");
    requests_explain(&stories, &requests, traces, 3, 2);
    if (format == TABLE_JSON)
        requests_write_json(&page, &(struct json){.output = output}, NULL);
    else
        requests_write_text(&page, output);
    request_stories_free(&stories);
    requests_free(&requests);
}

/* To be freed. */
static char *tree_of(struct traces *traces)
{
    struct xalloc_stream stream;

    report_tree(traces, TABLE_JSON, xalloc_stream_open(&stream));
    return xalloc_stream_close(&stream);
}

static void check_packing(struct traces *traces)
{
    const enum trace_state state = notices_state(&traces->all->notices);
    char *before = state == TRACE_DAMAGED ? NULL : tree_of(traces);

    if (notices_state(&traces->all->notices) != TRACE_DAMAGED) {
        FILE *file = tmpfile();
        char *path = xalloc_format("/proc/self/fd/%d", fileno(file));
        struct traces packed;

        trace_wake(traces->all);
        packed_trace_write(traces->all, file);
        fflush(file);
        traces_open(&packed, &path, 1);

        char *after = tree_of(&packed);

        fuzz_require(before && strcmp(before, after) == 0, "packing keeps the calls");
        fuzz_require(notices_state(&packed.all->notices) == notices_state(&traces->all->notices),
                     "packing keeps the state");
        traces_close(&packed);
        free(after);
        free(path);
        fclose(file);
    }
    free(before);
}

static void write_use(struct traces *traces, enum use use, size_t variant, FILE *output)
{
    const enum table_format format = (enum table_format)(variant % TABLE_FORMATS);
    const struct export_options options = {.weight = (enum export_weight)(variant % WEIGHTS)};

    if (trace_is_profile(traces->all) && use >= USE_CALLS)
        use = USE_REPORT;
    if (use == USE_INFO)
        report_info(traces, format == TABLE_JSON ? TABLE_JSON : TABLE_TEXT, output);
    else if (use == USE_REPORT && variant % 2 && trace_has_waits(traces->all) &&
             !trace_is_profile(traces->all))
        report_locks(traces, &(struct report_request){.format = format}, output);
    else if (use == USE_REPORT)
        report_functions(traces,
                         &(struct report_request){.format = format,
                                                  .by = format == TABLE_JSON ? REPORT_BY_MODULE : 0,
                                                  .terminal_width = 80},
                         output);
    else if (use == USE_TREE)
        report_tree(traces, format, output);
    else if (use == USE_HTML)
        export_html(traces, &options, output);
    else if (use == USE_PACK)
        check_packing(traces);
    else if (use == USE_CHECK)
        cut_check_calls(traces);
    else if (use == USE_SLOWEST)
        write_slowest(traces, format == TABLE_JSON ? TABLE_JSON : TABLE_TEXT, output);
    else if (use == USE_BY_VALUE)
        write_by_value(traces, format, output);
    else if (use == USE_REQUESTS)
        write_requests(traces, format, output);
    else if (use == USE_CALLS)
        report_calls(traces, format, output);
    else if (use == USE_ANNOTATIONS)
        report_annotations(traces, format, output);
    else if (use == USE_CHROME)
        export_chrome(traces, &options, output);
    else if (use == USE_PERFETTO)
        export_perfetto(traces, &options, output);
    else if (use == USE_SPEEDSCOPE)
        export_speedscope(traces, &options, output);
    else if (use == USE_CALLGRIND)
        export_callgrind(traces, &options, output);
    else if (use == USE_DOT)
        export_dot(traces, &options, output);
    else if (use == USE_PPROF)
        export_pprof(traces, &options, output);
    else if (use == USE_XRAY)
        export_xray(traces, &options, output);
    else
        export_folded(traces, &options, output);
}

static void try_use(const uint8_t *data, size_t size, enum use use, size_t variant, bool may_cut)
{
    char *path = strdup(fuzz_file(data, size));
    struct traces traces = {0};

    if (open_trace(&traces, path)) {
        const bool is_binary = use == USE_PERFETTO || use == USE_XRAY || use == USE_PPROF;
        FILE *output = is_binary ? fopen("/dev/null", "we") : tool_open_output();

        if (may_cut && use != USE_INFO && use != USE_PACK)
            cut_by_input(&traces, data, size);
        if (use == USE_DIFF)
            write_diff(&traces, path, variant, output);
        else
            write_use(&traces, use, variant, output);
        if (is_binary)
            fclose(output);
        else
            tool_close_output(output);
        traces_close(&traces);
    }
    free(path);
}

/* Trying every use would cost most of the inputs, so each gets one, by a sum of its bytes. The
   first are the seeds, which get all, so that what they reach is not left to luck. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static size_t inputs;
    const bool is_seed = inputs++ < FIRST_INPUTS;
    size_t choice = 0;

    for (size_t i = 0; i < size; i += 8)
        choice += data[i];
    for (enum use use = 0; is_seed && use < USES; use++)
        try_use(data, size, use, 0, false);
    try_use(data, size, (enum use)(choice % USES), choice / USES, true);
    return 0;
}
