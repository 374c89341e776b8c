/* Decodes the chunks that describe a process. Nothing is allocated by a count that a file gives. */
#include "read/sled/records.h"

#include "read/sled/function_run.h"
#include "read/sled/plan_chunk.h"
#include "util/xalloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Ids below this are looked up in an array, of 16 MB at most. */
#define LOW_ID_LIMIT (1U << 22)

static bool is_string(const char *text, size_t size)
{
    return memchr(text, '\0', size) != NULL;
}

static bool add_process(struct trace_records *records, const char *body, size_t size)
{
    struct trace *trace = records->trace;

    if (!size || body[size - 1])
        return false;
    free(trace->strings);
    trace->strings = memcpy(xalloc_zeroed(size + 2, 1), body, size);
    trace->name = trace->strings;
    trace->options = strchr(trace->name, '\0') + 1;
    trace->arguments = strchr(trace->options, '\0') + 1;
    /* Empty arguments at the end cannot be told from padding. */
    while (size && !body[size - 1])
        size--;
    trace->arguments_end = trace->strings + size;
    return true;
}

static bool add_clock(struct trace_records *records, const char *body, size_t size)
{
    struct sled_clock_point point;

    if (size < sizeof point)
        return false;
    memcpy(&point, body, sizeof point);
    timebase_add(&records->trace->timebase, point);
    return true;
}

static bool add_module(struct trace_records *records, const char *body, size_t size)
{
    struct trace *trace = records->trace;
    struct trace_module module = {0};

    if (size < sizeof module.id || !is_string(body + sizeof module.id, size - sizeof module.id))
        return false;
    memcpy(&module.id, body, sizeof module.id);
    if (module.id.build_id_size > sizeof module.id.build_id || !module.id.first_id ||
        (uint64_t)module.id.first_id + module.id.function_count > SLED_EVENT_VALUE_MASK + 1)
        return false;
    module.binary = functions_add_binary(records->functions, &module.id, body + sizeof module.id);
    *ARRAY_PUSH(&trace->modules) = module;
    return true;
}

static int by_first_id(const void *left, const void *right)
{
    const struct sled_trace_module *a = &((const struct trace_module *)left)->id;
    const struct sled_trace_module *b = &((const struct trace_module *)right)->id;
    const uint64_t first = keymap_pair(a->first_id, a->function_count);
    const uint64_t second = keymap_pair(b->first_id, b->function_count);

    return (first > second) - (first < second);
}

static void index_modules(struct trace *trace)
{
    if (!trace->modules.count)
        return;
    qsort(trace->modules.items, trace->modules.count, sizeof *trace->modules.items, by_first_id);

    const struct sled_trace_module *last = &trace->modules.items[trace->modules.count - 1].id;

    /* The file's size bounds the array, so that many small files cannot claim large ones. */
    trace->low_id_count =
        MIN(MIN(last->first_id + last->function_count, LOW_ID_LIMIT), trace->size);
    trace->low_ids = xalloc_zeroed(trace->low_id_count, sizeof *trace->low_ids);
}

static bool add_function(struct trace_records *records, struct sled_trace_function function,
                         const char *name)
{
    struct trace *trace = records->trace;
    struct trace_module *module = trace_module(trace, function.id);
    const bool is_wrapped = !function.address && !function.code_size && *name && function.id &&
                            function.id <= SLED_EVENT_VALUE_MASK;

    if (!module && !is_wrapped)
        return false;

    const uint32_t index =
        module ? functions_add(records->functions, module->binary, function.address, name)
               : functions_add_unmapped(records->functions, name);
    const uint32_t earlier = trace_function(trace, function.id);

    records->functions->all.items[index].code_size = function.code_size;
    if (earlier != FUNCTION_UNKNOWN)
        return earlier == index;
    if (module)
        module->patched++;
    if (function.id < trace->low_id_count)
        trace->low_ids[function.id] = index;
    else
        keymap_put(&trace->high_ids, function.id, index);
    return true;
}

/* The names may have been written, and the process killed, before the function was. */
static bool add_other_name(struct trace_records *records, struct sled_trace_function function,
                           const char *name)
{
    const uint32_t index = trace_function(records->trace, function.id);

    if (index != FUNCTION_UNKNOWN)
        functions_add_other_name(records->functions, index, name);
    return true;
}

static bool add_each_name(struct trace_records *records, const char *body, size_t size,
                          bool (*add)(struct trace_records *, struct sled_trace_function,
                                      const char *))
{
    struct sled_trace_function function;
    bool sound = true;

    for (size_t at = 0; at < size;) {
        const size_t name_at = at + sizeof function;

        if (name_at > size || !is_string(body + name_at, size - name_at))
            return false;
        memcpy(&function, body + at, sizeof function);
        sound &= add(records, function, body + name_at);
        at = name_at + strlen(body + name_at) / 8 * 8 + 8;
    }
    return sound;
}

static bool add_functions(struct trace_records *records, const char *body, size_t size)
{
    return add_each_name(records, body, size, add_function);
}

static bool add_from_run(void *records, struct sled_trace_function function, const char *name)
{
    return add_function(records, function, name);
}

static bool add_function_run(struct trace_records *records, const char *body, size_t size)
{
    return function_run_read(body, size, add_from_run, records);
}

static bool add_other_names(struct trace_records *records, const char *body, size_t size)
{
    return add_each_name(records, body, size, add_other_name);
}

struct trace_thread *trace_records_thread(struct trace_records *records, uint32_t number)
{
    struct trace *trace = records->trace;

    if (!keymap_get(&records->threads, number)) {
        *ARRAY_PUSH(&trace->threads) = (struct trace_thread){.id.thread = number};
        keymap_put(&records->threads, number, (uint32_t)trace->threads.count);
    }
    return &trace->threads.items[keymap_get(&records->threads, number) - 1];
}

static bool add_thread(struct trace_records *records, const char *body, size_t size)
{
    struct sled_trace_thread id;

    if (size < sizeof id)
        return false;
    memcpy(&id, body, sizeof id);
    if (!is_string(id.name, sizeof id.name))
        return false;
    trace_records_thread(records, id.thread)->id = id;
    return true;
}

static bool add_note(struct trace_records *records, const char *body, size_t size)
{
    if (!is_string(body, size))
        return false;
    notice(&records->trace->notices, TRACE_INCOMPLETE, "%s", body);
    return true;
}

static bool add_patching(struct trace_records *records, const char *body, size_t size)
{
    struct sled_trace_patching patching;

    for (size_t at = 0; at + sizeof patching <= size; at += sizeof patching) {
        memcpy(&patching, body + at, sizeof patching);
        if (trace_function(records->trace, patching.id) == FUNCTION_UNKNOWN)
            return false;
        *ARRAY_PUSH(&records->trace->patchings) = patching;
    }
    return size % sizeof patching == 0;
}

static bool add_idle(struct trace_records *records, const char *body, size_t size)
{
    for (uint64_t id; size >= sizeof id; body += sizeof id, size -= sizeof id) {
        memcpy(&id, body, sizeof id);

        const uint32_t function = trace_function(records->trace, (uint32_t)id);

        /* The process may have been killed before it described the function. */
        if (function != FUNCTION_UNKNOWN)
            records->functions->all.items[function].idle = true;
    }
    return true;
}

static bool add_trigger(struct trace_records *records, const char *body, size_t size)
{
    struct sled_trace_trigger trigger;
    uint64_t until = 0;

    if (size < sizeof trigger)
        return false;
    memcpy(&trigger, body, sizeof trigger);
    if (trigger.begin_ticks > trigger.ticks)
        return false;
    if (size >= sizeof trigger + sizeof until)
        memcpy(&until, body + sizeof trigger, sizeof until);
    if (trigger.marks & SLED_TRIGGER_SPAN) {
        if (size < sizeof trigger + 2 * sizeof until)
            return false;
        memcpy(&records->trace->slow_span.key, body + sizeof trigger + sizeof until, sizeof until);
        records->trace->slow_span.label = trigger.function;
        trigger.function = 0;
    }
    records->trace->trigger = trigger;
    records->trace->snapshot_ticks = MAX(trigger.ticks, until);
    return true;
}

static bool add_label(struct trace_records *records, const char *body, size_t size)
{
    struct trace *trace = records->trace;
    struct sled_trace_label head;

    if (size < sizeof head || !is_string(body + sizeof head, size - sizeof head))
        return false;
    memcpy(&head, body, sizeof head);

    const struct trace_label *domain = trace_label(trace, head.domain);
    const struct trace_label *earlier = trace_label(trace, head.id);
    const bool is_domain = head.id == head.domain;

    if (!head.id || head.id > SLED_EVENT_VALUE_MASK || (!is_domain && !domain))
        return false;

    const uint32_t index = is_domain ? (uint32_t)trace->domains.count : domain->domain;
    const uint32_t function = functions_add_label(
        records->functions, is_domain ? FUNCTION_UNKNOWN : trace->domains.items[index].function,
        body + sizeof head);

    if (earlier)
        return earlier->function == function;
    if (is_domain)
        *ARRAY_PUSH(&trace->domains) = (struct trace_domain){.function = function};
    *ARRAY_PUSH(&trace->labels) = (struct trace_label){function, index};
    keymap_put(&trace->labels_by_id, head.id, (uint32_t)trace->labels.count);
    return true;
}

static bool add_jit(struct trace_records *records, const char *body, size_t size)
{
    return jit_add(&records->trace->jit, body, size);
}

static bool add_value_plan(struct trace_records *records, const char *body, size_t size)
{
    return plan_chunk_read(records->trace, body, size);
}

static bool add_silent_thread(struct trace_records *records, const char *body, size_t size)
{
    return silent_threads_add(&records->silent, body, size);
}

static bool add_object(struct trace_records *records, const char *body, size_t size)
{
    struct trace_object object = {0};
    struct sled_trace_module identity = {0};

    if (size < sizeof object.id || !is_string(body + sizeof object.id, size - sizeof object.id))
        return false;
    memcpy(&object.id, body, sizeof object.id);
    if (object.id.build_id_size > sizeof identity.build_id)
        return false;
    identity.build_id_size = object.id.build_id_size;
    memcpy(identity.build_id, object.id.build_id, sizeof identity.build_id);
    object.binary = functions_add_binary(records->functions, &identity, body + sizeof object.id);
    *ARRAY_PUSH(&records->trace->objects) = object;
    return true;
}

static bool add_samples(struct trace_records *records, const char *body, size_t size)
{
    const uint64_t *words = (const uint64_t *)body;

    for (size_t left = size / sizeof *words, count; left; left -= count) {
        if (!(count = sample_words(words, left)))
            return false;
        for (size_t i = 0; i < count; i++)
            *ARRAY_PUSH(&records->trace->samples) = *words++;
    }
    return true;
}

static const struct decoder {
    enum records_round round;
    bool (*add)(struct trace_records *records, const char *body, size_t size);
} decoders[] = {
    [SLED_CHUNK_PROCESS] = {ROUND_REST, add_process},
    [SLED_CHUNK_CLOCK] = {ROUND_REST, add_clock},
    [SLED_CHUNK_MODULE] = {ROUND_MODULES, add_module},
    [SLED_CHUNK_FUNCTIONS] = {ROUND_FUNCTIONS, add_functions},
    [SLED_CHUNK_FUNCTION_RUN] = {ROUND_FUNCTIONS, add_function_run},
    [SLED_CHUNK_THREAD] = {ROUND_REST, add_thread},
    [SLED_CHUNK_NOTE] = {ROUND_REST, add_note},
    [SLED_CHUNK_PATCHING] = {ROUND_REST, add_patching},
    [SLED_CHUNK_LABEL] = {ROUND_REST, add_label},
    [SLED_CHUNK_JIT] = {ROUND_REST, add_jit},
    [SLED_CHUNK_TRIGGER] = {ROUND_REST, add_trigger},
    [SLED_CHUNK_OTHER_NAMES] = {ROUND_REST, add_other_names},
    [SLED_CHUNK_SILENT_THREAD] = {ROUND_REST, add_silent_thread},
    [SLED_CHUNK_OBJECT] = {ROUND_REST, add_object},
    [SLED_CHUNK_SAMPLES] = {ROUND_REST, add_samples},
    [SLED_CHUNK_IDLE] = {ROUND_REST, add_idle},
    [SLED_CHUNK_VALUE_PLAN] = {ROUND_REST, add_value_plan},
};

enum records_round trace_records_round(uint16_t kind)
{
    return kind < SLED_COUNT(decoders) && decoders[kind].add ? decoders[kind].round : ROUND_NEVER;
}

bool trace_records_add(struct trace_records *records, uint16_t kind, const char *body, size_t size)
{
    return decoders[kind].add(records, body, size);
}

void trace_records_end_round(struct trace_records *records, enum records_round round)
{
    if (round == ROUND_MODULES)
        index_modules(records->trace);
    if (round != ROUND_REST)
        return;

    struct trace *trace = records->trace;
    const size_t first = trace->threads.count;

    silent_threads_finish(&records->silent, trace);
    for (size_t i = first; i < trace->threads.count; i++)
        keymap_put(&records->threads, trace->threads.items[i].id.thread, (uint32_t)i + 1);
}
