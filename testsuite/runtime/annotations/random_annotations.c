/* Makes a seeded random sequence of annotations, in turn on three threads: through Sled, or with
   -DINTEL through Intel's client. Usage: random_annotations SEED */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMES = 6,
    STEPS = 300,
    THREADS = 3,
};

static const char *const names[NAMES] = {"default", "a", "two words", "off", "", "naïve\\\"%s"};

#ifdef INTEL
#include <ittnotify.h>

#define EITHER(sled, intel) intel
/* Intel's client asks the collector each time, so its users keep what they have made. */
#define ONCE(type, key, make)             \
    static type made[NAMES * NAMES];      \
    static char known[NAMES * NAMES];     \
    if (!known[key])                      \
        made[key] = make, known[key] = 1; \
    return made[key]

typedef __itt_domain domain;
typedef __itt_string_handle string;

static domain *domain_of(unsigned name)
{
    ONCE(domain *, name, __itt_domain_create(names[name]));
}

static string *string_of(unsigned name)
{
    ONCE(string *, name, __itt_string_handle_create(names[name]));
}

static __itt_event event_of(unsigned name)
{
    ONCE(__itt_event, name, __itt_event_create(names[name], (int)strlen(names[name])));
}

static __itt_counter counter_of(unsigned in, unsigned name)
{
    ONCE(__itt_counter, in * NAMES + name,
         __itt_counter_create_typed(names[name], names[in], __itt_metadata_s64));
}

static int disabled[NAMES];

/* ITT's counters have no domain to disable, and only unsigned ones can be added to. */
static void count(unsigned in, unsigned name, int64_t value, int add)
{
    static int64_t values[NAMES][NAMES];
    __itt_counter counter = counter_of(in, name);

    if (disabled[in])
        return;
    values[in][name] = value + (add ? values[in][name] : 0);
    __itt_counter_set_value(counter, &values[in][name]);
}

static void enable(unsigned in, int enabled)
{
    disabled[in] = !enabled;
    if (domain_of(in) && strcmp(names[in], "off") != 0)
        domain_of(in)->flags = enabled;
}

static void start_event(unsigned name, int ends)
{
    const __itt_event event = event_of(name);

    (void)(ends ? __itt_event_end(event) : __itt_event_start(event));
}

#define METADATA(type, value) \
    __itt_metadata_add_with_scope(d, (__itt_scope)scope, s, __itt_metadata_##type, 1, &(value))
#else
#include <sled/sled.h>

#define EITHER(sled, intel) sled
#define domain_of(name) sled_domain_create(names[name])
#define string_of(name) sled_string_create(names[name])

typedef sled_domain domain;
typedef sled_string string;
#endif

static unsigned seed;

static unsigned below(unsigned limit)
{
    return (unsigned)rand_r(&seed) / 256 % limit;
}

static void annotate_in_domain(unsigned name)
{
    const unsigned in = below(NAMES), scope = 1 + below(5);
    int64_t value = (int64_t)below(1000000) * 1000000 - 500000000000;
    uint64_t bits = (uint64_t)value;
    double real = (double)value / 7;
    domain *d = domain_of(in);
    string *s = string_of(name);

    switch (below(12)) {
    case 0:
        EITHER(sled_task_begin(d, s), __itt_task_begin(d, __itt_null, __itt_null, s));
        break;
    case 1:
        EITHER(sled_task_end(d), __itt_task_end(d));
        break;
    case 2:
        EITHER(sled_marker_scoped(d, s, scope), __itt_marker(d, __itt_null, s, (__itt_scope)scope));
        break;
    case 3:
        EITHER(sled_metadata_integer(d, scope, s, value), METADATA(s64, value));
        break;
    case 4:
        EITHER(sled_metadata_unsigned(d, scope, s, bits), METADATA(u64, bits));
        break;
    case 5:
        EITHER(sled_metadata_double(d, scope, s, real), METADATA(double, real));
        break;
    case 6:
        EITHER(sled_metadata_string(d, scope, s, names[in]),
               __itt_metadata_str_add_with_scope(d, (__itt_scope)scope, s, names[in],
                                                 strlen(names[in])));
        break;
    case 7:
        EITHER(sled_frame_begin(d), __itt_frame_begin_v3(d, NULL));
        break;
    case 8:
        EITHER(sled_frame_end(d), __itt_frame_end_v3(d, NULL));
        break;
    case 9:
        EITHER(sled_counter_set(sled_counter_create(d, names[name]), value),
               count(in, name, value, 0));
        break;
    case 10:
        EITHER(sled_counter_add(sled_counter_create(d, names[name]), value),
               count(in, name, value, 1));
        break;
    default:
        EITHER(sled_domain_set_enabled(d, scope > 1), enable(in, scope > 1));
    }
}

static void annotate(void)
{
    const unsigned name = below(NAMES);

    switch (below(20)) {
    case 0:
        EITHER(sled_event_instant(names[name]), start_event(name, 0));
        break;
    case 1:
        EITHER(sled_event_start(names[name]), start_event(name, 0));
        break;
    case 2:
        EITHER(sled_event_end(names[name]), start_event(name, 1));
        break;
    case 3:
        EITHER(sled_thread_set_name(names[name]), __itt_thread_set_name(names[name]));
        break;
    case 4:
        EITHER(sled_thread_ignore(), __itt_thread_ignore());
        break;
    case 5:
        EITHER(sled_pause(), __itt_pause());
        break;
    case 6:
        EITHER(sled_resume(), __itt_resume());
        break;
    default:
        annotate_in_domain(name);
    }
}

static void *run(void *unused)
{
    for (int step = 0; step < STEPS; step++)
        annotate();
    return unused;
}

int main(int argc, char **argv)
{
    seed = argc > 1 ? (unsigned)atoi(argv[1]) : 0;
    /* Intel's client makes handles itself until some other call has loaded the collector. */
    EITHER(sled_resume(), __itt_resume());
    run(NULL);
    for (int i = 1; i < THREADS; i++) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, run, NULL) != 0 || pthread_join(thread, NULL) != 0)
            return 1;
    }
    return 0;
}
