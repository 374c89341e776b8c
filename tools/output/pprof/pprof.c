/* pprof's profile.proto. A message's fields may come in any order, so samples are written as they
   come, and what they refer to afterwards. A function has one location, with the same id. */
#include "output/export.h"

#include "output/caveats.h"
#include "output/distinct_names.h"
#include "output/export_names.h"
#include "output/pprof/pprof_stacks.h"
#include "output/protobuf.h"
#include "output/signatures.h"
#include "output/too_large.h"
#include "read/source_lines.h"
#include "util/escape.h"
#include "util/progress.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_SAMPLES 1000000

/* The numbers of the fields, message by message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,

    TYPE_NAME = 1,
    TYPE_UNIT = 2,

    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,

    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES = 8,
    MAPPING_HAS_LINES = 9,

    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4,

    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,

    CODE_ID = 1,
    CODE_NAME = 2,
    CODE_LINKER_NAME = 3,
    CODE_FILE = 4,
    CODE_LINE = 5,
};

/* By convention, the count is first. The rest need waits, and are followed by what is unclassified.
 */
static const enum export_weight sample_types[] = {WEIGHT_CALLS,   WEIGHT_TIME,      WEIGHT_RUNNING,
                                                  WEIGHT_WAITING, WEIGHT_PREEMPTED, WEIGHT_OFF_CPU};

struct pprof {
    struct stacks stacks;
    FILE *output;
    struct functions *functions;
    bool has_split;
    struct protobuf message;
    uint64_t strings, samples;
    uint32_t *ids; /* by function, and then one for the deep calls; 0 if no sample has it */
    uint32_t id_count;
};

static void flush(struct pprof *pprof)
{
    fwrite(pprof->message.bytes, 1, pprof->message.size, pprof->output);
    pprof->message.size = 0;
    cli_check_output(pprof->output);
}

/* Returns its index. It goes ahead of the message that is being built. */
static uint64_t add_string(struct pprof *pprof, const char *text)
{
    if (!*text)
        return 0;

    char *spelt = export_spell(escape_terminal, text);
    struct protobuf field = {0};

    protobuf_string(&field, PROFILE_STRING, spelt);
    fwrite(field.bytes, 1, field.size, pprof->output);
    free(field.bytes);
    free(spelt);
    return pprof->strings++;
}

static void put_string(struct pprof *pprof, unsigned field, const char *text)
{
    protobuf_number(&pprof->message, field, add_string(pprof, text));
}

static size_t type_count(const struct pprof *pprof)
{
    return pprof->has_split ? SLED_COUNT(sample_types) : 2;
}

static void write_type(struct pprof *pprof, const char *name, const char *unit)
{
    const size_t start = protobuf_open(&pprof->message, PROFILE_SAMPLE_TYPE);

    put_string(pprof, TYPE_NAME, name);
    put_string(pprof, TYPE_UNIT, unit);
    protobuf_close(&pprof->message, start);
}

static void write_types(struct pprof *pprof, enum export_weight weight)
{
    for (size_t i = 0; i < type_count(pprof); i++)
        write_type(pprof, weight_name(sample_types[i]), i ? "nanoseconds" : "count");
    if (pprof->has_split)
        write_type(pprof, "unclassified", "nanoseconds");
    put_string(pprof, PROFILE_DEFAULT_TYPE, weight_name(weight));
    flush(pprof);
}

static void write_sample(struct stacks *stacks, const struct stack_node *innermost)
{
    struct pprof *pprof = (struct pprof *)stacks;
    struct protobuf *message = &pprof->message;
    const size_t sample = protobuf_open(message, PROFILE_SAMPLE);
    size_t list = protobuf_open(message, SAMPLE_LOCATIONS);

    for (const struct stack_node *node = innermost; node->depth;
         node = stacks_node(stacks, node->link.parent)) {
        uint32_t *id = &pprof->ids[MIN(node->link.key, pprof->functions->all.count)];

        if (!*id)
            *id = ++pprof->id_count;
        protobuf_item(message, *id);
    }
    protobuf_close(message, list);
    list = protobuf_open(message, SAMPLE_VALUES);
    for (size_t i = 0; i < type_count(pprof); i++)
        protobuf_item(message, weight_of(sample_types[i], innermost->calls, innermost->self,
                                         innermost->self_off));
    if (pprof->has_split)
        protobuf_item(message, innermost->self_off.unknown);
    protobuf_close(message, list);
    protobuf_close(message, sample);
    pprof->samples++;
    flush(pprof);
}

static void write_location(struct pprof *pprof, uint32_t id, const struct function *function,
                           uint32_t line)
{
    struct protobuf *message = &pprof->message;
    const size_t location = protobuf_open(message, PROFILE_LOCATION);

    protobuf_number(message, LOCATION_ID, id);
    protobuf_number(message, LOCATION_MAPPING, function->binary);
    protobuf_number(message, LOCATION_ADDRESS, function->binary ? function->address : 0);

    const size_t start = protobuf_open(message, LOCATION_LINE);

    protobuf_number(message, LINE_FUNCTION, id);
    protobuf_number(message, LINE_NUMBER, line);
    protobuf_close(message, start);
    protobuf_close(message, location);
}

/* pprof rewrites a name that is the same as the linker's, and could then merge it with another. */
static void write_function(struct pprof *pprof, uint32_t id, const struct function *function,
                           char *name, struct source_line place)
{
    struct protobuf *message = &pprof->message;
    char *linker_name = export_spell(escape_terminal, function->linker_name);
    const size_t start = protobuf_open(message, PROFILE_FUNCTION);

    protobuf_number(message, CODE_ID, id);
    put_string(pprof, CODE_NAME, name);
    if (function_is_code(function) && strcmp(name, linker_name) != 0)
        put_string(pprof, CODE_LINKER_NAME, linker_name);
    put_string(pprof, CODE_FILE, place.file);
    protobuf_number(message, CODE_LINE, place.line);
    protobuf_close(message, start);
    write_location(pprof, id, function, place.line);
    flush(pprof);
    free(linker_name);
    free(name);
}

static void write_functions(struct pprof *pprof)
{
    struct functions *functions = pprof->functions;
    struct source_lines *lines = source_lines_open(functions);
    struct distinct_names names = {0};
    const uint32_t deep_calls = pprof->ids[functions->all.count];

    if (deep_calls)
        write_function(pprof, deep_calls, &functions->all.items[FUNCTION_UNKNOWN],
                       distinct_name(&names, functions, FUNCTION_UNKNOWN, "[deep calls]", 0),
                       (struct source_line){"", 0});
    progress_start(SOURCE_LINES_STEP, functions->all.count);
    for (uint32_t i = 0; i < functions->all.count; i++) {
        progress_add(1);
        if (pprof->ids[i])
            write_function(pprof, pprof->ids[i], &functions->all.items[i],
                           distinct_name(&names, functions, i, function_name(functions, i),
                                         pprof->stacks.rows[i].marks),
                           source_lines_find(lines, i));
    }
    progress_finish();
    distinct_names_free(&names);
    source_lines_close(lines);
}

/* Addresses are those in the file, as processes may have loaded it at different places. It says
   that it has all its symbols, so that pprof looks for none. */
static void write_mapping(struct pprof *pprof, uint32_t index, uint64_t limit)
{
    const struct binary *binary = &pprof->functions->binaries.items[index];
    struct protobuf *message = &pprof->message;
    const size_t start = protobuf_open(message, PROFILE_MAPPING);
    char build_id[2 * sizeof binary->build_id + 1] = "";

    for (size_t i = 0; i < binary->build_id_size; i++)
        snprintf(build_id + 2 * i, 3, "%02x", binary->build_id[i]);
    protobuf_number(message, MAPPING_ID, index);
    protobuf_number(message, MAPPING_LIMIT, limit);
    put_string(pprof, MAPPING_FILE, binary->path);
    put_string(pprof, MAPPING_BUILD_ID, build_id);
    protobuf_number(message, MAPPING_HAS_FUNCTIONS, true);
    protobuf_number(message, MAPPING_HAS_FILES, true);
    protobuf_number(message, MAPPING_HAS_LINES, true);
    protobuf_close(message, start);
    flush(pprof);
}

static void write_mappings(struct pprof *pprof)
{
    const struct functions *functions = pprof->functions;
    uint64_t *limits = xalloc_zeroed(functions->binaries.count, sizeof *limits);

    for (size_t i = 0; i < functions->all.count; i++) {
        const struct function *function = &functions->all.items[i];

        limits[function->binary] =
            MAX(limits[function->binary], function->address + MAX(function->code_size, 1));
    }
    for (uint32_t i = 1; i < functions->binaries.count; i++)
        write_mapping(pprof, i, limits[i]);
    free(limits);
}

static void write_remarks(struct pprof *pprof, const struct traces *traces)
{
    struct caveats caveats = caveats_collect(traces, pprof->has_split ? pprof->stacks.rows : NULL);
    const size_t stated = caveats.lines.count;
    uint64_t date = UINT64_MAX;

    if (pprof->stacks.is_cut)
        caveats_add(&caveats,
                    "[deep calls] stands for all callers past %d frames, so their totals are too "
                    "low; 'sledtrace report' has them",
                    STACKS_MOST_DEPTH);
    else if (pprof->stacks.is_folded)
        caveats_add(&caveats, "[deep calls] stands for recursive calls past %d frames",
                    STACKS_WHOLE_DEPTH);
    if (pprof->stacks.is_cut)
        cli_warn("note: %s", caveats.lines.items[stated]);
    for (size_t i = 0; i < caveats.lines.count; i++)
        put_string(pprof, PROFILE_COMMENT, caveats.lines.items[i]);
    for (size_t i = 0; i < traces->count; i++)
        if (traces->all[i].has_date)
            date = MIN(date, traces->all[i].header.start_realtime_ns);
    if (date != UINT64_MAX)
        protobuf_number(&pprof->message, PROFILE_TIME, date);
    protobuf_number(&pprof->message, PROFILE_DURATION, traces_duration(traces));
    flush(pprof);
    caveats_free(&caveats);
}

void export_pprof(struct traces *traces, const struct export_options *options, FILE *output)
{
    struct pprof pprof = {
        .stacks.take = write_sample,
        .output = output,
        .functions = &traces->functions,
        .has_split = traces_can_split(traces),
        .strings = PPROF_SIGNATURE_STRINGS,
        .ids = xalloc_zeroed(traces->functions.all.count + 1, sizeof *pprof.ids),
    };

    fwrite(PPROF_SIGNATURE, 1, sizeof PPROF_SIGNATURE - 1, output);
    write_types(&pprof, options->weight);
    stacks_build(&pprof.stacks, traces);
    write_mappings(&pprof);
    write_functions(&pprof);
    write_remarks(&pprof, traces);
    warn_if_too_large(pprof.samples, "stacks", MOST_SAMPLES, "pprof");
    stacks_free(&pprof.stacks, pprof.functions);
    free(pprof.message.bytes);
    free(pprof.ids);
}
