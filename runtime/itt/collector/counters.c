/* Counters, in each of ITT's three styles. */
#include "itt/collector/handles.h"
#include "itt/collector/times.h"
#include "itt/collector/numbers.h"
#include "recorder/annotations.h"

#include <string.h>

/* Laid out as Intel's client lays out those that it makes before the collector comes. */
struct served_counter {
    const char *name;
    void *wide_name;
    const char *domain;
    void *wide_domain;
    enum itt_value_type type;
    long index;
    int extra1;
    struct label *label;         /* `extra2` */
    struct served_counter *next; /* in the collector's own: the same name, with another type */
};

static struct label *label_named(const char *name, const char *domain)
{
    return label_of(domain_named(domain), name_intern(name, strlen(name)));
}

static struct label *label_of_counter(counter_handle counter)
{
    struct label *label = __atomic_load_n(&counter->label, __ATOMIC_ACQUIRE);

    if (!label) {
        label = label_named(counter->name, counter->domain);
        __atomic_store_n(&counter->label, label, __ATOMIC_RELEASE);
    }
    return label;
}

counter_handle collect_counter_create_typed(const char *name, const char *domain,
                                            enum itt_value_type type)
{
    if (!name)
        return NULL;

    struct label *label = label_named(name, domain);

    if (!label) {
        handles_out_of_memory();
        return NULL;
    }
    for (counter_handle *slot = &label->served;; slot = &(*slot)->next) {
        if (!__atomic_load_n(slot, __ATOMIC_ACQUIRE)) {
            counter_handle counter = handles_allocate(sizeof *counter);

            if (!counter)
                return NULL;
            *counter = (struct served_counter){.name = label->name->text,
                                               .domain = label->domain->label.name->text,
                                               .type = type,
                                               .label = label};
            PUBLISH(slot, counter);
        }
        if ((*slot)->type == type)
            return *slot;
    }
}

counter_handle collect_counter_create(const char *name, const char *domain)
{
    return collect_counter_create_typed(name, domain, ITT_VALUE_U64);
}

counter_handle collect_counter_create_v3(domain_handle domain, const char *name,
                                         enum itt_value_type type)
{
    return collect_counter_create_typed(name, domain ? domain->name : NULL, type);
}

void collect_counter_inc_delta(counter_handle counter, uint64_t delta)
{
    static struct omission omission = {
        .line = "a step of a floating-point ITT counter is left out; give it "
                "values with __itt_counter_set_value"};

    if (counter && value_type_from(counter->type) == SLED_VALUE_DOUBLE)
        times_report_omission(&omission);
    else if (counter)
        annotate_counter(label_of_counter(counter), value_type_from(counter->type), delta, true);
}

void collect_counter_dec_delta(counter_handle counter, uint64_t delta)
{
    collect_counter_inc_delta(counter, -delta);
}

void collect_counter_inc(counter_handle counter)
{
    collect_counter_inc_delta(counter, 1);
}

void collect_counter_dec(counter_handle counter)
{
    collect_counter_dec_delta(counter, 1);
}

/* In this style a name is one counter in every domain, which only enables the call. */
void collect_counter_inc_delta_v3(domain_handle domain, string_handle name, uint64_t delta)
{
    (void)domain;
    annotate_counter(label_from(NULL, name), SLED_VALUE_UNSIGNED, delta, true);
}

void collect_counter_dec_delta_v3(domain_handle domain, string_handle name, uint64_t delta)
{
    collect_counter_inc_delta_v3(domain, name, -delta);
}

void collect_counter_inc_v3(domain_handle domain, string_handle name)
{
    collect_counter_inc_delta_v3(domain, name, 1);
}

void collect_counter_dec_v3(domain_handle domain, string_handle name)
{
    collect_counter_dec_delta_v3(domain, name, 1);
}

void collect_counter_set_value(counter_handle counter, const void *value)
{
    if (counter && value)
        annotate_counter(label_of_counter(counter), value_type_from(counter->type),
                         value_widen(counter->type, value, 0), false);
}

void collect_counter_set_value_v3(counter_handle counter, const void *value)
{
    collect_counter_set_value(counter, value);
}

void collect_counter_set_value_ex(counter_handle counter, clock_handle clock, uint64_t time,
                                  const void *value)
{
    times_discard(clock, time);
    collect_counter_set_value(counter, value);
}
