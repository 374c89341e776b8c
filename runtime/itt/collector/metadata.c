/* Metadata, whose owner is given by an id or by a scope. */
#include "itt/collector/handles.h"
#include "itt/collector/tasks.h"
#include "itt/collector/numbers.h"
#include "recorder/annotations.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static struct metadata by_scope(domain_handle domain, enum itt_scope scope, string_handle key)
{
    return (struct metadata){.key = label_from(domain, key), .scope = scope_from(scope)};
}

static struct metadata by_id(domain_handle domain, const struct itt_id *id, string_handle key)
{
    return (struct metadata){
        .key = label_from(domain, key), .scope = scope_of_key(key_of(id)), .span_key = key_of(id)};
}

static void add_numbers(struct metadata metadata, enum itt_value_type type, size_t count,
                        const void *values)
{
    uint64_t words[ANNOTATION_MAX_BYTES / sizeof(uint64_t)];

    /* The size of an unknown type is unknown too. */
    if (!count || !values || type < ITT_VALUE_U64 || type > ITT_VALUE_DOUBLE)
        return;
    metadata.type = value_type_from(type);
    metadata.values = words;
    metadata.count = count < SLED_COUNT(words) ? count : SLED_COUNT(words);
    for (size_t i = 0; i < metadata.count; i++)
        words[i] = value_widen(type, values, i);
    annotate_metadata(&metadata);
}

/* A length of 0 or -1 stands for all up to the NUL. */
static void add_text(struct metadata metadata, const char *text, size_t length)
{
    if (!text)
        return;
    metadata.type = SLED_VALUE_TEXT;
    metadata.values = text;
    metadata.count =
        strnlen(text, length && length < ANNOTATION_MAX_BYTES ? length : ANNOTATION_MAX_BYTES);
    annotate_metadata(&metadata);
}

/* The format is also the key. */
static void add_formatted(struct metadata metadata, string_handle format, va_list arguments)
{
    const int error_number = errno;
    char text[ANNOTATION_MAX_BYTES + 1];

    if (format && format->text)
        add_text(metadata,
                 vsnprintf(text, sizeof text, format->text, arguments) < 0 ? format->text : text,
                 sizeof text);
    errno = error_number;
}

void collect_metadata_add(domain_handle domain, struct itt_id id, string_handle key,
                          enum itt_value_type type, size_t count, const void *values)
{
    add_numbers(by_id(domain, &id, key), type, count, values);
}

void collect_metadata_add_with_scope(domain_handle domain, enum itt_scope scope, string_handle key,
                                     enum itt_value_type type, size_t count, const void *values)
{
    add_numbers(by_scope(domain, scope, key), type, count, values);
}

void collect_metadata_str_add(domain_handle domain, struct itt_id id, string_handle key,
                              const char *text, size_t length)
{
    add_text(by_id(domain, &id, key), text, length);
}

void collect_metadata_str_add_with_scope(domain_handle domain, enum itt_scope scope,
                                         string_handle key, const char *text, size_t length)
{
    add_text(by_scope(domain, scope, key), text, length);
}

void collect_formatted_metadata_add(domain_handle domain, string_handle format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_formatted(by_scope(domain, ITT_SCOPE_TASK, format), format, arguments);
    va_end(arguments);
}

void collect_formatted_metadata_add_overlapped(domain_handle domain, struct itt_id id,
                                               string_handle format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_formatted(by_id(domain, &id, format), format, arguments);
    va_end(arguments);
}
