/* Writes the process, its modules and its functions' names. */
#include "recorder/log/metadata.h"

#include "common/abi/values.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/origin.h"
#include "os/lock.h"
#include "program/function_range.h"
#include "recorder/log/function_runs.h"
#include "recorder/file/writer.h"

#include <string.h>

enum {
    STAGE_SIZE = 256 << 10,
    /* Longer names and arguments are cut. */
    LONGEST_STRING = 64 << 10,
};

/* The body of the chunk being put together. */
static struct {
    _Alignas(uint64_t) char bytes[STAGE_SIZE];
    size_t size;
} stage;

/* What is missing from this session's trace is missing from a forked child's too. */
static struct warning {
    struct warning *next;
    char line[];
} * warnings;

static size_t string_size(const char *text)
{
    const size_t length = strlen(text);

    return (length < LONGEST_STRING ? length : LONGEST_STRING) + 1;
}

static void add(const void *bytes, size_t size)
{
    memcpy(stage.bytes + stage.size, bytes, size);
    stage.size += size;
}

static void add_string(const char *text, size_t size)
{
    add(text, size - 1);
    stage.bytes[stage.size++] = '\0';
}

static void pad(void)
{
    while (stage.size % sizeof(uint64_t))
        stage.bytes[stage.size++] = '\0';
}

static bool write_stage(enum sled_chunk_kind kind)
{
    pad();

    const size_t size = stage.size;

    stage.size = 0;
    return size == 0 || writer_append(kind, stage.bytes, size);
}

static bool write_if_idle(uint32_t id)
{
    return !function_is_idle(id) ||
           writer_append(SLED_CHUNK_IDLE, &(uint64_t){id}, sizeof(uint64_t));
}

static bool add_named(uint32_t id)
{
    const struct sled_function function = function_decode(id);
    const size_t length = string_size(function.name) - 1;
    const size_t size = sizeof(struct sled_trace_function) + round_up(length + 1, sizeof(uint64_t));

    if (stage.size + size > STAGE_SIZE && !write_stage(SLED_CHUNK_FUNCTIONS))
        return false;
    if (!write_if_idle(id))
        return false;

    struct sled_trace_function *entry = (struct sled_trace_function *)(stage.bytes + stage.size);

    stage.size += size;
    ((uint64_t *)(stage.bytes + stage.size))[-1] = 0;
    *entry = (struct sled_trace_function){.id = id};
    memcpy(entry + 1, function.name, length);
    return true;
}

bool metadata_write_named(uint32_t id)
{
    *function_state(id) |= FUNCTION_DESCRIBED;
    return add_named(id) && write_stage(SLED_CHUNK_FUNCTIONS);
}

static bool inherit_named(bool forked)
{
    for (const struct named_function *named = named_functions; named; named = named->next) {
        if (!forked)
            function_clear(named->id, FUNCTION_DESCRIBED);
        else if (*function_state(named->id) & FUNCTION_DESCRIBED && !add_named(named->id))
            return false;
    }
    return write_stage(SLED_CHUNK_FUNCTIONS);
}

bool metadata_write_process(const struct options *options, bool forked)
{
    for (struct module *module = modules; module; module = module->next) {
        module->described = false;
        for (uint32_t id = module->first_id; !forked && id < module_end_id(module); id++)
            function_clear(id, FUNCTION_DESCRIBED);
    }
    stage.size = 0;
    add_string(origin()->name, string_size(origin()->name));
    add_string(options->text, string_size(options->text));
    add(origin()->arguments, origin()->arguments_size);
    return write_stage(SLED_CHUNK_PROCESS) && inherit_named(forked);
}

static bool write_module(const struct module *module)
{
    struct sled_trace_module head = {.load_bias = module->image.bias,
                                     .first_id = module->first_id,
                                     .function_count = module->function_count,
                                     .build_id_size = module->image.build_id_size};

    memcpy(head.build_id, module->image.build_id, sizeof head.build_id);
    add(&head, sizeof head);
    add_string(module->path, string_size(module->path));
    return write_stage(SLED_CHUNK_MODULE);
}

static bool write_value_plan(const struct module *module)
{
    const struct sled_value_plan *const plan = module->value_plan;

    if (!plan)
        return true;

    const size_t size = sizeof(struct sled_trace_value_plan) + plan->size;
    struct sled_trace_value_plan *const body = memory_allocate(size);

    if (!body) {
        writer_out_of_memory();
        return false;
    }
    body->first_id = module->first_id;
    memcpy(body + 1, plan, plan->size);

    const bool written = writer_append(SLED_CHUNK_VALUE_PLAN, body, size);

    memory_free(body, size);
    return written;
}

static bool needs_describing(uint32_t id, bool again)
{
    const uint8_t state = *function_state(id);

    return state & FUNCTION_DESCRIBED
               ? again
               : state & FUNCTION_WANTED || *function_role(id) & ROLE_DROPPED;
}

/* `again` repeats those that were described to an earlier trace. */
static bool describe_functions(struct module *module, bool again)
{
    const uint32_t first = module->first_id, end = module_end_id(module);

    if (!module->described && (!write_module(module) || !write_value_plan(module)))
        return false;
    module->described = true;
    if (function_range_is(first, end, FUNCTION_WANTED | (again ? 0 : FUNCTION_DESCRIBED),
                          FUNCTION_WANTED) &&
        !function_range_has_roles(first, end)) {
        function_range_set(first, end, FUNCTION_DESCRIBED);
        return function_runs_add(module, first, end) && function_runs_flush();
    }
    for (uint32_t id = first; id < end; id++) {
        const uint32_t start = id;

        for (; id < end && needs_describing(id, again); id++) {
            if (!write_if_idle(id)) {
                function_runs_flush();
                return false;
            }
            *function_state(id) |= FUNCTION_DESCRIBED;
        }
        if (id > start && !function_runs_add(module, start, id))
            return false;
    }
    return function_runs_flush();
}

bool metadata_write_module(struct module *module)
{
    return describe_functions(module, false);
}

static bool add_patching(struct sled_trace_patching change)
{
    if (stage.size + sizeof change > STAGE_SIZE && !write_stage(SLED_CHUNK_PATCHING))
        return false;
    add(&change, sizeof change);
    return true;
}

bool metadata_write_inherited(struct module *module)
{
    const uint64_t ticks = clock_ticks();

    if (!describe_functions(module, true))
        return false;
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        const uint8_t state = *function_state(id);
        const bool dropped = *function_role(id) & ROLE_DROPPED;

        if (state & FUNCTION_DESCRIBED &&
            (dropped || !(state & FUNCTION_ENTRY_WANTED && state & FUNCTION_ENTRY_PATCHED)) &&
            !add_patching((struct sled_trace_patching){ticks, id, false, dropped}))
            return false;
    }
    return write_stage(SLED_CHUNK_PATCHING);
}

bool metadata_write_changes(struct module *module, bool by_budget)
{
    const uint64_t ticks = clock_ticks();

    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        const bool wanted = *function_state(id) & FUNCTION_ENTRY_WANTED;
        const struct sled_trace_patching change = {ticks, id, wanted, by_budget};

        if (wanted != ((*function_state(id) & FUNCTION_ENTRY_PATCHED) != 0) &&
            !add_patching(change))
            return false;
    }
    return write_stage(SLED_CHUNK_PATCHING);
}

static bool write_label(struct label *label)
{
    struct {
        _Alignas(uint64_t) struct sled_trace_label head;
        char text[LONGEST_STRING + sizeof(uint64_t)];
    } body;
    const size_t length = string_size(label->name->text) - 1;
    const size_t size = round_up(length + 1, sizeof(uint64_t));

    if (label->trace == writer_serial())
        return true;
    body.head = (struct sled_trace_label){label->id, label->domain->label.id};
    memset(body.text + length, 0, size - length);
    memcpy(body.text, label->name->text, length);
    if (!writer_append(SLED_CHUNK_LABEL, &body, sizeof body.head + size))
        return false;
    __atomic_store_n(&label->trace, writer_serial(), __ATOMIC_RELEASE);
    return true;
}

bool metadata_write_label(struct label *label)
{
    if (__atomic_load_n(&label->trace, __ATOMIC_ACQUIRE) == writer_serial())
        return true;
    lock(LOCK_NAMES);

    const bool written = write_label(&label->domain->label) && write_label(label);

    unlock(LOCK_NAMES);
    return written;
}

static bool write_note(const char *line)
{
    add_string(line, string_size(line));
    return write_stage(SLED_CHUNK_NOTE);
}

bool metadata_write_warning(const char *line)
{
    struct warning *warning = memory_allocate(sizeof *warning + strlen(line) + 1);

    if (warning) {
        warning->next = warnings;
        memcpy(warning->line, line, strlen(line) + 1);
        warnings = warning;
    }
    return write_note(line);
}

bool metadata_write_inherited_warnings(void)
{
    for (const struct warning *warning = warnings; warning; warning = warning->next)
        if (!write_note(warning->line))
            return false;
    return true;
}

void metadata_forget_warnings(void)
{
    for (struct warning *next; warnings; warnings = next) {
        next = warnings->next;
        memory_free(warnings, sizeof *warnings + strlen(warnings->line) + 1);
    }
}
