/* The tables of `info` on domains and generated code. */
#include "output/report/info_annotations.h"

#include "util/typed_value.h"

void info_write_domains(FILE *output, enum table_format format, const struct trace *trace,
                        const struct functions *functions)
{
    static const struct table_column columns[] = {
        [COUNT_TASKS] = {"tasks", "tasks", TABLE_NUMBER},
        [COUNT_OVERLAPPED] = {"overlapped", "overlapped", TABLE_NUMBER},
        [COUNT_EVENTS] = {"events", "events", TABLE_NUMBER},
        [COUNT_FRAMES] = {"frames", "frames", TABLE_NUMBER},
        [COUNT_MARKERS] = {"markers", "markers", TABLE_NUMBER},
        [COUNT_COUNTER_VALUES] = {"counter_values", "counter values", TABLE_NUMBER},
        [COUNT_METADATA] = {"metadata", "metadata", TABLE_NUMBER},
        [COUNT_STRAY_ENDS] = {"stray_ends", "stray ends", TABLE_NUMBER},
        [DOMAIN_COUNTS] = {"name", "domain", TABLE_STRING},
    };
    struct table *table = table_start(output, format, columns, SLED_COUNT(columns));

    for (size_t i = 0; i < trace->domains.count; i++) {
        const struct trace_domain *domain = &trace->domains.items[i];
        union table_cell cells[SLED_COUNT(columns)];

        for (size_t what = 0; what < DOMAIN_COUNTS; what++)
            cells[what].number = domain->counts[what];
        cells[DOMAIN_COUNTS].string = function_domain(functions, domain->function);
        table_row(table, cells);
    }
    table_finish(table);
}

static const struct table_column method_columns[] = {
    {"id", "id", TABLE_NUMBER},
    {"parent", "parent", TABLE_NUMBER},
    {"address", "address", TABLE_ADDRESS},
    {"size", "size", TABLE_NUMBER},
    {"lines", "lines", TABLE_NUMBER},
    {"change", "change", TABLE_STRING},
    {"load_ns", "at", TABLE_TIME},
    {"unload_ns", NULL, TABLE_VALUE},
    {NULL, "unloaded", TABLE_STRING},
    {"class_file", "class file", TABLE_STRING},
    {"source_file", "source file", TABLE_STRING},
    {"name", "JIT method", TABLE_STRING},
};

static void write_method(struct table *table, const struct trace *trace,
                         const struct jit_change *method, uint64_t origin_ns)
{
    const struct sled_trace_jit *record = &method->record;
    const uint64_t unload_ns =
        method->unload ? trace_ns(trace, method->unload->record.ticks) - origin_ns : 0;
    const struct value unload = value_if(method->unload != NULL, &unload_ns);
    char text[TABLE_CELL_SIZE];

    table_row(table, (const union table_cell[]){
                         {.number = record->id},
                         {.number = record->parent},
                         {.number = record->address},
                         {.number = record->size},
                         {.number = record->line_count},
                         {.string = jit_change_name(method)},
                         {.number = trace_ns(trace, record->ticks) - origin_ns},
                         {.value = &unload},
                         {.string = method->unload ? table_format_time(text, unload_ns) : "never"},
                         {.string = method->class_file},
                         {.string = method->source_file},
                         {.string = method->name},
                     });
}

void info_write_methods(FILE *output, enum table_format format, const struct trace *trace,
                        uint64_t origin_ns)
{
    struct table *table = table_start(output, format, method_columns, SLED_COUNT(method_columns));

    for (size_t i = 0; i < trace->jit.changes.count; i++)
        if (trace->jit.changes.items[i].record.change != SLED_JIT_UNLOAD)
            write_method(table, trace, &trace->jit.changes.items[i], origin_ns);
    table_finish(table);
}
