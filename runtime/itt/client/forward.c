/* Makes the collector's handles on first use, and its calls. */
#include "itt/client/forward.h"

#include "itt/client/client.h"

#include <string.h>

/* The collector may take a function away at any time. */
#define CALL(name, ...)                           \
    do {                                          \
        __typeof__(itt.name) function = itt.name; \
        if (function)                             \
            function(__VA_ARGS__);                \
    } while (0)

/* As __itt_id_make would. The name keeps spans of one key apart, and the id from being null. */
static struct itt_id id_of(const struct name *name, uint64_t key)
{
    return (struct itt_id){{(uintptr_t)name, key, 0}};
}

static struct itt_id id_of_span(const struct annotation *annotation)
{
    return id_of(annotation->name, *(const uint64_t *)annotation->value);
}

static void forward_in_domain(const struct annotation *annotation)
{
    const struct itt_id none = {0};
    const struct itt_domain *domain = itt_domain(annotation->domain);

    if (!domain || !domain->flags)
        return;

    struct itt_string_handle *name = annotation->name ? itt_string_handle(annotation->name) : NULL;

    if (annotation->kind == ANNOTATION_TASK_BEGIN)
        CALL(task_begin, domain, none, none, name);
    else if (annotation->kind == ANNOTATION_TASK_END)
        CALL(task_end, domain);
    else if (annotation->kind == ANNOTATION_SPAN_BEGIN)
        CALL(task_begin_overlapped, domain, id_of_span(annotation), none, name);
    else if (annotation->kind == ANNOTATION_SPAN_END)
        CALL(task_end_overlapped, domain, id_of_span(annotation));
    else if (annotation->kind == ANNOTATION_MARKER)
        CALL(marker, domain, none, name, annotation->scope);
    else if (annotation->kind == ANNOTATION_METADATA && annotation->owner)
        CALL(metadata_add, domain, id_of(annotation->owner, annotation->owner_key), name,
             annotation->type, 1, annotation->value);
    else if (annotation->kind == ANNOTATION_TEXT_METADATA && annotation->owner)
        CALL(metadata_str_add, domain, id_of(annotation->owner, annotation->owner_key), name,
             annotation->value, strlen(annotation->value));
    else if (annotation->kind == ANNOTATION_METADATA)
        CALL(metadata_add_with_scope, domain, annotation->scope, name, annotation->type, 1,
             annotation->value);
    else if (annotation->kind == ANNOTATION_TEXT_METADATA)
        CALL(metadata_str_add_with_scope, domain, annotation->scope, name, annotation->value,
             strlen(annotation->value));
    else if (annotation->kind == ANNOTATION_FRAME_BEGIN)
        CALL(frame_begin_v3, domain, NULL);
    else if (annotation->kind == ANNOTATION_FRAME_END)
        CALL(frame_end_v3, domain, NULL);
}

static int event_of(struct label *label)
{
    if (!__atomic_load_n(&label->has_itt_event, __ATOMIC_ACQUIRE)) {
        const signal_mask mask = itt_lock_masked();

        if (!label->has_itt_event && itt.event_create)
            label->itt_event = itt.event_create(label->name->text, (int)label->name->length);
        __atomic_store_n(&label->has_itt_event, true, __ATOMIC_RELEASE);
        itt_unlock_masked(mask);
    }
    return label->itt_event;
}

/* ITT adds only to unsigned counters, so Sled keeps the sum and always sets the value. */
static void forward_counter(const struct annotation *annotation)
{
    struct label *label = annotation->label;
    const signal_mask mask = itt_lock_masked();

    if (!label->itt_counter && itt.counter_create_typed)
        label->itt_counter = itt.counter_create_typed(
            label->name->text, label->domain->label.name->text, ITT_VALUE_S64);
    if (annotation->value) {
        uint64_t value = *(const uint64_t *)annotation->value +
                         (annotation->kind == ANNOTATION_COUNTER_ADD ? label->value : 0);

        label->value = value;
        if (label->itt_counter)
            CALL(counter_set_value, label->itt_counter, &value);
    }
    itt_unlock_masked(mask);
}

size_t annotation_value_size(const struct annotation *annotation)
{
    if (annotation->kind == ANNOTATION_TEXT_METADATA || annotation->kind == ANNOTATION_THREAD_NAME)
        return strlen(annotation->value) + 1;
    return annotation->value ? sizeof(uint64_t) : 0;
}

void itt_forward(const struct annotation *annotation)
{
    if (itt_is_closed())
        return;
    switch (annotation->kind) {
    case ANNOTATION_STRING:
        itt_string_handle(annotation->name);
        break;
    case ANNOTATION_COUNTER:
    case ANNOTATION_COUNTER_SET:
    case ANNOTATION_COUNTER_ADD:
        forward_counter(annotation);
        break;
    case ANNOTATION_EVENT_START:
    case ANNOTATION_EVENT_END: {
        const int event = event_of(annotation->label);

        if (annotation->kind == ANNOTATION_EVENT_START)
            CALL(event_start, event);
        else
            CALL(event_end, event);
        break;
    }
    case ANNOTATION_THREAD_NAME:
        CALL(thread_set_name, annotation->value);
        break;
    case ANNOTATION_THREAD_IGNORE:
        CALL(thread_ignore, );
        break;
    case ANNOTATION_PAUSE:
        CALL(pause, );
        break;
    case ANNOTATION_RESUME:
        CALL(resume, );
        break;
    default:
        forward_in_domain(annotation);
    }
}
