/* The annotations of sled.h: each goes to an outside collector, or else to the recorder. */
#include "api/init.h"
#include "lifecycle/annotation_target.h"
#include "lifecycle/lifecycle.h"
#include "recorder/annotations.h"
#include "callout/dispatch.h"
#include "itt/client/client.h"
#include "sled/sled.h"

#include <string.h>

#define DEFAULT_DOMAIN "default"

/* A scope that is further up is taken to be elsewhere, which is safe. */
#define FARTHEST_ON_STACK (1U << 20)

_Static_assert((int)SLED_SCOPE_MARKER == (int)SLED_TRACE_SCOPE_MARKER &&
                   (int)SLED_SCOPE_MARKER == (int)ITT_SCOPE_MARKER,
               "scopes are numbered alike");

/* False if the annotation is the recorder's. */
#define FORWARDED(...)                                            \
    (UNLIKELY(annotation_target != ANNOTATION_TARGET_RECORDER) && \
     forward(&(const struct annotation){__VA_ARGS__}))

/* Whether annotations go to an outside collector, which is then loaded. */
static bool reach_collector(void)
{
    if (annotation_target == ANNOTATION_TARGET_COLLECTOR && itt_link() != ITT_LINK_CONNECTED) {
        itt_connect("Annotations go nowhere, unless a trace is being recorded.");
        if (itt_link() == ITT_LINK_OWN)
            lifecycle_for_collector();
        annotation_target_update();
    }
    return annotation_target == ANNOTATION_TARGET_COLLECTOR && itt_link() == ITT_LINK_CONNECTED;
}

void sled_init(void)
{
    runtime_init();
    annotation_target_shut_down(false);
    itt_look_again();
    if (itt_link() == ITT_LINK_OWN)
        lifecycle_for_collector();
    annotation_target_update();
    reach_collector();
}

void sled_shutdown(void)
{
    runtime_init();
    annotation_target_shut_down(true);
    annotation_target_update();
}

static __attribute__((noinline)) bool forward(const struct annotation *annotation)
{
    if (reach_collector())
        callout_annotate(annotation);
    return annotation_target != ANNOTATION_TARGET_RECORDER;
}

static struct name *name_of(const char *text)
{
    runtime_init();
    return text ? name_intern(text, strlen(text)) : NULL;
}

sled_domain *sled_domain_create(const char *name)
{
    struct domain *domain = label_domain(name_of(name));

    if (domain && !domain->itt)
        (void)FORWARDED(ANNOTATION_DOMAIN, .domain = domain);
    return (sled_domain *)domain;
}

/* A collector hears of it only once it is used, which events never do. */
sled_domain *sled_default_domain(void)
{
    static sled_domain *made;
    sled_domain *domain = __atomic_load_n(&made, __ATOMIC_ACQUIRE);

    if (!domain) {
        domain = (sled_domain *)label_domain(name_of(DEFAULT_DOMAIN));
        __atomic_store_n(&made, domain, __ATOMIC_RELEASE);
    }
    return domain;
}

static inline struct domain *domain_of(const sled_domain *domain)
{
    return (struct domain *)(domain ? domain : sled_default_domain());
}

/* NULL if nothing is to be reported for it. */
static inline struct domain *enabled(const sled_domain *given)
{
    struct domain *domain = domain_of(given);

    return domain && __atomic_load_n(&domain->enabled, __ATOMIC_RELAXED) ? domain : NULL;
}

sled_string *sled_string_create(const char *text)
{
    struct name *name = name_of(text);

    if (name && !name->handle)
        (void)FORWARDED(ANNOTATION_STRING, .name = name);
    return (sled_string *)name;
}

const char *sled_string_text(const sled_string *string)
{
    return string ? ((const struct name *)string)->text : NULL;
}

sled_counter *sled_counter_create(sled_domain *domain, const char *name)
{
    struct label *label = label_of(domain_of(domain), name_of(name));

    if (label && !label->itt_counter)
        (void)FORWARDED(ANNOTATION_COUNTER, .label = label);
    return (sled_counter *)label;
}

void sled_domain_set_enabled(sled_domain *given, int enable)
{
    struct domain *domain = domain_of(given);

    if (domain)
        __atomic_store_n(&domain->enabled, enable != 0, __ATOMIC_RELAXED);
}

int sled_domain_is_enabled(const sled_domain *domain)
{
    return enabled(domain) != NULL;
}

/* Returns who was told. */
static inline __attribute__((always_inline)) enum annotation_target begin_task(sled_domain *given,
                                                                               sled_string *string)
{
    struct domain *domain = enabled(given);
    struct name *name = (struct name *)string;

    if (!domain || !name)
        return ANNOTATION_TARGET_NONE;
    if (FORWARDED(ANNOTATION_TASK_BEGIN, .domain = domain, .name = name))
        return itt_link() == ITT_LINK_CONNECTED ? annotation_target : ANNOTATION_TARGET_NONE;
    annotate_task_begin(label_of(domain, name));
    return ANNOTATION_TARGET_RECORDER;
}

void sled_emit_task_begin(sled_domain *given, sled_string *string)
{
    begin_task(given, string);
}

/* How many the thread has begun; and in the high bits, once it has had a keyed one, its own number.
 */
static __thread uint64_t scopes __attribute__((tls_model("initial-exec")));

struct sled_begun sled_emit_scope_begin(sled_domain *given, sled_string *string)
{
    return (struct sled_begun){(int)begin_task(given, string), ++scopes};
}

/* A thread's descriptor lies just above its stack, and a heap may lie just above that. Nothing lies
   above the first thread's. */
static bool is_on_stack(uintptr_t place)
{
    const uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    const uintptr_t descriptor = machine_thread_pointer();

    return place - sp < FARTHEST_ON_STACK && (descriptor < sp || place < descriptor);
}

static uint64_t next_key(void)
{
    static uint64_t threads;

    /* The top bit keeps it apart from most keys of the program's own. */
    if (!(scopes >> 63))
        scopes = UINT64_C(1) << 63 | __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED) << 32;
    return ++scopes;
}

static __attribute__((noinline)) struct sled_begun begin_keyed(sled_domain *given,
                                                               sled_string *string)
{
    struct domain *domain = enabled(given);
    struct name *name = (struct name *)string;
    const uint64_t key = next_key();

    if (!domain || !name)
        return (struct sled_begun){ANNOTATION_TARGET_NONE, key};
    /* A collector cannot wait to see whether it nests. */
    if (FORWARDED(ANNOTATION_SPAN_BEGIN, .domain = domain, .name = name, .value = &key))
        return (struct sled_begun){itt_link() == ITT_LINK_CONNECTED && annotation_target
                                       ? (int)annotation_target | SLED_TOLD_KEY
                                       : 0,
                                   key};
    annotate_keyed_task(label_of(domain, name), key, false);
    return (struct sled_begun){ANNOTATION_TARGET_RECORDER | SLED_TOLD_KEY, key};
}

struct sled_begun sled_emit_scope_begin_at(sled_domain *given, sled_string *string,
                                           const void *place)
{
    return is_on_stack((uintptr_t)place)
               ? (struct sled_begun){(int)begin_task(given, string), ++scopes}
               : begin_keyed(given, string);
}

void sled_emit_keyed_end(sled_domain *given, sled_string *string, uint64_t key, int told)
{
    struct name *name = (struct name *)string;

    if (told == (ANNOTATION_TARGET_RECORDER | SLED_TOLD_KEY))
        annotate_keyed_task(label_of(domain_of(given), name), key, true);
    else
        callout_annotate(
            &(const struct annotation){ANNOTATION_SPAN_END, domain_of(given), name, .value = &key});
}

/* Whoever heard the begin hears the end, even if annotations or the domain are now off. */
void sled_emit_scope_end(sled_domain *given, int told)
{
    if (LIKELY(told == ANNOTATION_TARGET_RECORDER))
        annotate_task_end(domain_of(given));
    else
        callout_annotate(
            &(const struct annotation){ANNOTATION_TASK_END, .domain = domain_of(given)});
}

void sled_emit_task_end(sled_domain *given)
{
    struct domain *domain = enabled(given);

    if (domain && !FORWARDED(ANNOTATION_TASK_END, .domain = domain))
        annotate_task_end(domain);
}

int sled_emit_span_begin(sled_domain *given, sled_string *string, uint64_t key)
{
    struct domain *domain = enabled(given);
    struct name *name = (struct name *)string;

    if (!domain || !name)
        return ANNOTATION_TARGET_NONE;
    if (FORWARDED(ANNOTATION_SPAN_BEGIN, .domain = domain, .name = name, .value = &key))
        return itt_link() == ITT_LINK_CONNECTED ? (int)annotation_target : ANNOTATION_TARGET_NONE;
    annotate_named_span_begin(label_of(domain, name), key);
    return ANNOTATION_TARGET_RECORDER;
}

void sled_emit_span_end(sled_domain *given, sled_string *string, uint64_t key, int told)
{
    struct domain *domain = told ? domain_of(given) : enabled(given);
    struct name *name = (struct name *)string;
    const struct annotation end = {ANNOTATION_SPAN_END, domain, name, .value = &key};

    if (!domain || !name)
        return;
    if (told && told != ANNOTATION_TARGET_RECORDER)
        callout_annotate(&end);
    else if (told || annotation_target == ANNOTATION_TARGET_RECORDER || !forward(&end))
        annotate_named_span_end(label_of(domain, name), key);
}

void sled_emit_marker(sled_domain *given, sled_string *string, enum sled_scope scope)
{
    struct domain *domain = enabled(given);
    struct name *name = (struct name *)string;

    if (domain && name &&
        !FORWARDED(ANNOTATION_MARKER, .domain = domain, .name = name,
                   .scope = (enum itt_scope)scope))
        annotate_marker(label_of(domain, name), (enum sled_trace_scope)scope);
}

static const struct {
    enum itt_value_type itt;
    enum sled_value_type trace;
} value_types[] = {
    [SLED_EMIT_INTEGER] = {ITT_VALUE_S64, SLED_VALUE_SIGNED},
    [SLED_EMIT_UNSIGNED] = {ITT_VALUE_U64, SLED_VALUE_UNSIGNED},
    [SLED_EMIT_DOUBLE] = {ITT_VALUE_DOUBLE, SLED_VALUE_DOUBLE},
    [SLED_EMIT_STRING] = {ITT_VALUE_UNKNOWN, SLED_VALUE_TEXT},
};

/* `task` is the name of a keyed one, or NULL. */
static void add_metadata(enum sled_emission what, sled_domain *given, enum sled_scope scope,
                         sled_string *task, uint64_t task_key, sled_string *key, const void *value)
{
    struct domain *domain = enabled(given);
    struct name *name = (struct name *)key;
    const bool text = what == SLED_EMIT_STRING;

    if (!domain || !name || !value ||
        FORWARDED(text ? ANNOTATION_TEXT_METADATA : ANNOTATION_METADATA, .domain = domain,
                  .name = name, .scope = (enum itt_scope)scope, .type = value_types[what].itt,
                  .value = value, .owner = (struct name *)task, .owner_key = task_key))
        return;
    annotate_metadata(&(const struct metadata){
        .key = label_of(domain, name),
        .scope = task ? SLED_TRACE_SCOPE_KEYED_TASK : (enum sled_trace_scope)scope,
        .span_key = task_key,
        .type = value_types[what].trace,
        .values = value,
        .count = text ? strlen(value) : 1,
    });
}

void sled_emit_metadata(enum sled_emission what, sled_domain *given, enum sled_scope scope,
                        sled_string *key, const void *value)
{
    add_metadata(what, given, scope, NULL, 0, key, value);
}

void sled_emit_keyed_metadata(enum sled_emission what, sled_domain *given, sled_string *task,
                              uint64_t task_key, sled_string *key, const void *value)
{
    add_metadata(what, given, SLED_SCOPE_TASK, task, task_key, key, value);
}

const char *sled_emit_event(enum sled_emission what, const char *name)
{
    struct label *label = label_of(domain_of(NULL), name_of(name));
    const bool ends = what == SLED_EMIT_EVENT_END;

    if (!label)
        return NULL;
    if (FORWARDED(ends ? ANNOTATION_EVENT_END : ANNOTATION_EVENT_START, .label = label))
        return label->name->text;
    if (what == SLED_EMIT_EVENT)
        annotate_marker(label, SLED_TRACE_SCOPE_THREAD);
    else
        (ends ? annotate_span_end : annotate_span_begin)(label, SLED_SPAN_EVENT, label->id);
    return label->name->text;
}

void sled_emit_frame(enum sled_emission what, sled_domain *given)
{
    struct domain *domain = enabled(given);
    const bool ends = what == SLED_EMIT_FRAME_END;

    if (domain &&
        !FORWARDED(ends ? ANNOTATION_FRAME_END : ANNOTATION_FRAME_BEGIN, .domain = domain))
        (ends ? annotate_span_end : annotate_span_begin)(&domain->label, SLED_SPAN_FRAME, 0);
}

void sled_emit_counter(enum sled_emission what, sled_counter *counter, int64_t value)
{
    struct label *label = (struct label *)counter;
    const bool add = what == SLED_EMIT_COUNTER_ADD;

    if (label && enabled((sled_domain *)label->domain) &&
        !FORWARDED(add ? ANNOTATION_COUNTER_ADD : ANNOTATION_COUNTER_SET, .label = label,
                   .value = &value))
        annotate_counter(label, SLED_VALUE_SIGNED, (uint64_t)value, add);
}

void sled_thread_set_name(const char *name)
{
    runtime_init();
    if (!name)
        return;
    (void)FORWARDED(ANNOTATION_THREAD_NAME, .value = name);
    annotate_thread_name(name, strlen(name));
}

/* These govern sleds too, which sled_shutdown leaves running. */
static void forward_control(enum annotation_kind kind)
{
    if (reach_collector() || itt_link() == ITT_LINK_CONNECTED)
        callout_annotate(&(const struct annotation){.kind = kind});
}

void sled_thread_ignore(void)
{
    runtime_init();
    forward_control(ANNOTATION_THREAD_IGNORE);
    annotate_ignore_thread();
}

void sled_pause(void)
{
    runtime_init();
    annotate_pause(true);
    forward_control(ANNOTATION_PAUSE);
}

void sled_resume(void)
{
    runtime_init();
    forward_control(ANNOTATION_RESUME);
    annotate_pause(false);
}
