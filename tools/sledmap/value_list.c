/* A row for each parameter or named value, and for each of its fields. */
#include "sledmap/value_list.h"

#include "common/text/nearest.h"
#include "elf/demangle.h"
#include "sledmap/type_text.h"
#include "values/library_types.h"
#include "values/matching.h"
#include "values/recipe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct table_column columns[] = {
    {"id", NULL, TABLE_NUMBER},       {"function", "function", TABLE_NAME},
    {"value", "value", TABLE_STRING}, {"type", "type", TABLE_NAME},
    {"form", "form", TABLE_STRING},   {"where", "where", TABLE_STRING},
};

static const char *const form_names[] = {
    [SLED_FORM_INTEGER] = "integer", [SLED_FORM_HEX] = "hex",
    [SLED_FORM_BOOL] = "bool",       [SLED_FORM_ENUM] = "enum",
    [SLED_FORM_FLOAT] = "float",     [SLED_FORM_TEXT] = "text",
    [SLED_FORM_REMOVED] = "removed", [SLED_FORM_UNSUPPORTED] = "unsupported",
};

struct listing {
    enum table_format format;
    struct table *table; /* NULL before the first row */
    struct signature signature;
    uint32_t id;
    char *function;
};

static void write_route(FILE *text, const struct convention *convention,
                        const struct sled_value_route *route)
{
    for (unsigned i = 0; i < route->loads; i++)
        fputc('[', text);
    if (route->source == SLED_FROM_CONSTANT)
        fprintf(text, "constant %" PRId64, route->offsets[0]);
    else if (route->source == SLED_FROM_REGISTER)
        fputs(convention->register_name(route->register_number), text);
    else
        fputs(route->source == SLED_FROM_STACK ? "sp" : "module", text);
    for (unsigned i = 0; i <= route->loads; i++) {
        if (route->offsets[i] && (i > 0 || route->source != SLED_FROM_CONSTANT))
            fprintf(text, "%+" PRId64, route->offsets[i]);
        if (i < route->loads)
            fputc(']', text);
    }
    if (route->bit_offset || route->bit_size % 8)
        fprintf(text, " bits %d-%d", route->bit_offset, route->bit_offset + route->bit_size - 1);
}

static void add_row(struct listing *listing, const char *name, const struct object *object,
                    const struct draft *draft)
{
    struct xalloc_stream stream;
    FILE *text = xalloc_stream_open(&stream);
    const enum type_kind kind = object_unwrapped(&listing->signature, *object).type.kind;
    const bool is_whole = draft->recipe.form == SLED_FORM_UNSUPPORTED && draft->has_parts;
    char *type = type_text(&object->type);

    if (sled_recipe_has_route(&draft->recipe))
        write_route(text, listing->signature.module->convention, &draft->recipe.route);
    else if (!is_whole)
        fputs(draft->reason, text);
    char *where = xalloc_stream_close(&stream);

    if (!listing->table)
        listing->table = table_start(stdout, listing->format, columns, SLED_COUNT(columns));
    table_row(listing->table, (union table_cell[]){
                                  {.number = listing->id},
                                  {listing->function},
                                  {name},
                                  {type},
                                  {!is_whole            ? form_names[draft->recipe.form]
                                   : kind == TYPE_ARRAY ? "elements"
                                                        : "fields"},
                                  {where},
                              });
    free(type);
    free(where);
}

struct field_listing {
    struct listing *listing;
    const char *owner;
    struct object record;
};

static void add_part(const struct field_listing *fields, const char *field, struct object part)
{
    const struct draft draft = draft_of(&fields->listing->signature, &part);
    char *name = xalloc_format("%s.%s", fields->owner, field);

    add_row(fields->listing, name, &part, &draft);
    free(name);
}

static bool add_field(const struct type_field *field, void *context)
{
    const struct field_listing *fields = context;

    if (value_name_length(field->name) == strlen(field->name))
        add_part(fields, field->name, object_field(&fields->record, field));
    return false;
}

static void add_fields(struct listing *listing, const char *name, const struct object *object)
{
    struct definitions *definitions = &listing->signature.module->definitions;
    struct field_listing fields = {listing, name, object_behind(&listing->signature, *object)};
    struct value_type *type = &fields.record.type;
    struct library_text text;

    if (type->kind == TYPE_COMPLEX) {
        add_part(&fields, "real", object_complex_part(&fields.record, 0));
        add_part(&fields, "imag", object_complex_part(&fields.record, 1));
    } else if (type->kind == TYPE_RECORD && !library_find_text(definitions, type, &text) &&
               !type_complete(definitions, type)) {
        type_visit_fields(definitions, type, add_field, &fields);
    }
}

static void add_parameter(struct listing *listing, const struct parameter *parameter)
{
    const struct object object = object_of(parameter);
    const struct draft draft = draft_of(&listing->signature, &object);

    if (parameter->is_hidden || parameter->type.kind == TYPE_VOID)
        return;
    add_row(listing, parameter->name, &object, &draft);
    add_fields(listing, parameter->name, &object);
}

/* Returns NULL, or a phrase for the caller to free. */
static char *add_item(struct listing *listing, const struct value_item *item)
{
    const struct signature *signature = &listing->signature;
    draft_list drafts = {0};
    struct object object;
    size_t progress;
    char *problem = drafts_of_item(signature, item, &drafts, &progress);

    if (!item->path.root) {
        for (size_t i = 0; i < signature->parameters.count; i++)
            add_parameter(listing, &signature->parameters.items[i]);
        add_parameter(listing, &signature->result);
    } else if (!problem && !(problem = object_find(signature, &item->path, &object, &progress))) {
        char *name = value_path_text(&item->path, item->path.steps.count);
        const struct draft draft = item->suffix ? drafts.items[0] : draft_of(signature, &object);

        add_row(listing, name, &object, &draft);
        if (!item->suffix)
            add_fields(listing, name, &object);
        free(name);
    }
    drafts_free(&drafts);
    return problem;
}

struct finding {
    bool is_found;
    char *problem; /* in the first function */
};

static void add_function(struct listing *listing, const struct item_set *set,
                         struct finding *findings)
{
    for (size_t i = 0; i < set->items.count; i++) {
        if (!set->matches[i])
            continue;
        char *problem = add_item(listing, &set->items.items[i]);

        findings[i].is_found |= !problem;
        if (problem && !findings[i].problem)
            findings[i].problem = xalloc_format("in %s, %s", listing->function, problem);
        free(problem);
    }
}

static void add_functions(struct listing *listing, struct value_module *module,
                          struct item_set *set, struct finding *findings)
{
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const struct sled_function *function = &module->functions.items[i];

        if (!item_set_match(set, module, function))
            continue;
        listing->id = i + 1;
        listing->function = demangle(value_module_name(module, function));
        signature_read(&listing->signature, module, function);
        add_function(listing, set, findings);
        signature_free(&listing->signature);
        free(listing->function);
    }
}

static enum cli_status report_findings(const struct value_module *module,
                                       const struct item_set *set, struct finding *findings)
{
    size_t misses = 0;

    for (size_t i = 0; i < set->items.count; i++) {
        const struct value_item *item = &set->items.items[i];
        const bool has_matched = findings[i].is_found || findings[i].problem;

        if (!has_matched)
            findings[i].problem = item_explain_unmatched(
                item, module, misses < sled_nearest_most_guesses(module->functions.count));
        if (!findings[i].is_found)
            cli_warn("%s: '%.*s'%s %s", module->file, (int)item->text.length, item->text.text,
                     has_matched ? ":" : "", findings[i].problem);
        misses += !findings[i].is_found;
        free(findings[i].problem);
    }
    return misses ? CLI_FAILURE : CLI_SUCCESS;
}

enum cli_status value_list_write(const char *file, const char *const *lists, size_t count,
                                 enum table_format format)
{
    struct listing listing = {.format = format};
    struct item_set set = {0};
    struct value_module module;

    for (size_t i = 0; i < count; i++)
        item_set_add(&set, lists[i], SLED_USE_SHOWN);
    for (const struct value_item *item = set.items.items; item < set.items.items + set.items.count;
         item++)
        if (item->mistake)
            cli_usage_error("--values=%.*s: %s", (int)item->text.length, item->text.text,
                            item->mistake);
    const char *problem = value_module_open(&module, file, file);

    if (problem || !module.functions.count)
        cli_fail("%s: %s", file,
                 problem ? problem : "no sled map; compile it with -fplugin=sled.so");
    struct finding *findings = xalloc_zeroed(set.items.count, sizeof *findings);

    add_functions(&listing, &module, &set, findings);

    const enum cli_status status = report_findings(&module, &set, findings);

    cli_keep_status(status);
    if (listing.table)
        table_finish(listing.table);
    cli_finish_output(stdout);
    free(findings);
    item_set_free(&set);
    value_module_close(&module);
    return status;
}
