/* Each scenario makes one family of calls through Intel's ITT client. */
#include "scenario.h"

#define INTEL_ITTNOTIFY_API_PRIVATE /* for the overlapped _ex calls */
#include <ittnotify.h>
#include <legacy/ittnotify.h>

#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Intel's macros are conditional expressions with no parentheses round them. */
#define NAME(text) (__itt_string_handle_create(text))
#define ID(number) __itt_id_make(&domain, number)
#define INLINED static inline __attribute__((always_inline))

static __itt_domain *domain;

INLINED void begin(const char *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, NAME(name));
}

INLINED void task(const char *name)
{
    begin(name);
    __itt_task_end(domain);
}

static __attribute__((constructor)) void make_domain(void)
{
    domain = __itt_domain_create("app");
}

TRACED void parse(void)
{
    task("token");
    task("token");
}

SCENARIO void nested(void)
{
    begin("request");
    parse();
    __itt_task_end(domain);
}

SCENARIO void forms(void)
{
    __itt_task_begin_fn(domain, __itt_null, __itt_null, (void *)parse);
    __itt_task_begin_ex(domain, NULL, 0, __itt_null, __itt_null, NAME("ex"));
    __itt_task_begin_fn_ex(domain, NULL, 0, __itt_null, __itt_null, (void *)parse);
    __itt_task_begin(domain, __itt_null, __itt_null, NULL);
    for (int i = 0; i < 4; i++)
        __itt_task_end_ex(domain, NULL, 0);
}

static void describe_clock(__itt_clock_info *info, void *frequency)
{
    *info = (__itt_clock_info){.clock_freq = *(const unsigned *)frequency};
}

SCENARIO void own_clock(void)
{
    static unsigned frequency = 1000;
    __itt_clock_domain *clock = __itt_clock_domain_create(describe_clock, &frequency);

    assert(clock->info.clock_freq == frequency);
    __itt_task_begin_ex(domain, clock, 5, __itt_null, __itt_null, NAME("kernel"));
    __itt_task_end_ex(domain, clock, 9);
}

static void *end_first(void *unused)
{
    __itt_task_end_overlapped(domain, ID(1));
    return unused;
}

static void in_thread(void *(*job)(void *))
{
    pthread_t thread;

    pthread_create(&thread, NULL, job, NULL);
    pthread_join(thread, NULL);
}

SCENARIO void overlapped(void)
{
    __itt_task_begin_overlapped(domain, ID(1), __itt_null, NAME("first"));
    __itt_task_begin_overlapped_ex(domain, NULL, 0, ID(2), __itt_null, NAME("second"));
    __itt_region_begin(domain, ID(3), __itt_null, NAME("region"));
    in_thread(end_first);
    __itt_task_end_overlapped_ex(domain, NULL, 0, ID(2));
    __itt_region_end(domain, ID(3));
}

SCENARIO void markers(void)
{
    const __itt_event load = __itt_event_create("load and more", 4);

    assert(load == (__itt_event_create("load", 4)));
    __itt_marker(domain, __itt_null, NAME("global"), __itt_scope_global);
    __itt_marker(domain, __itt_null, NAME("process"), __itt_scope_track_group);
    __itt_marker_ex(domain, NULL, 0, __itt_null, NAME("thread"), __itt_scope_track);
    assert((__itt_event_start(load)) == 0 && (__itt_event_end(load)) == 0);
    assert((__itt_event_start(__itt_event_create("tick", 4))) == 0);
    assert((__itt_event_start(-1)) != 0);
}

SCENARIO void frames(void)
{
    __itt_id id = ID(1);
    __itt_frame old = __itt_frame_create("old");

    __itt_frame_begin_v3(domain, NULL);
    __itt_frame_end_v3(domain, NULL);
    __itt_frame_begin_v3(domain, &id);
    __itt_frame_end_v3(domain, &id);
    __itt_frame_begin(old);
    __itt_frame_end(old);

    const __itt_domain *late = __itt_domain_create("submitted");
    const __itt_timestamp before = __itt_get_timestamp();

    task("inside");

    const __itt_timestamp after = __itt_get_timestamp();

    task("after");
    __itt_frame_submit_v3(late, NULL, before, after);
    __itt_frame_submit_v3(late, NULL, after, __itt_timestamp_none);
}

#define SET(kind, type, value)                                                               \
    __itt_counter_set_value(__itt_counter_create_typed(#kind, "app", __itt_metadata_##kind), \
                            &(type){value})

SCENARIO void counters(void)
{
    const __itt_domain *other = __itt_domain_create("other");
    __itt_counter steps = __itt_counter_create("steps", "app");

    assert(other && steps == (__itt_counter_create("steps", "app")));
    __itt_counter_inc(steps);
    __itt_counter_inc_delta(steps, 10);
    __itt_counter_dec(steps);
    __itt_counter_dec_delta(steps, 3);
    __itt_counter_set_value_ex(steps, NULL, 0, &(uint64_t){100});
    __itt_counter_inc_delta_v3(domain, NAME("v3"), 5);
    __itt_counter_inc_v3(other, NAME("v3"));
    __itt_counter_dec_delta_v3(domain, NAME("v3"), 2);
    __itt_counter_dec_v3(domain, NAME("v3"));
    __itt_counter_set_value_v3(__itt_counter_create_v3(domain, "made", __itt_metadata_s32),
                               &(int32_t){-1});
    SET(u64, uint64_t, 5000000000);
    SET(s64, int64_t, -5000000000);
    SET(u32, uint32_t, 4000000000);
    SET(s32, int32_t, -2000000000);
    SET(u16, uint16_t, 65535);
    SET(s16, int16_t, -32768);
    SET(float, float, 1.5F);
    SET(double, double, -0.25);
}

SCENARIO void metadata(void)
{
    __itt_task_begin_overlapped(domain, ID(1), __itt_null, NAME("span"));
    __itt_task_begin(domain, ID(2), __itt_null, NAME("task"));
    task("child");
    __itt_metadata_add(domain, __itt_null, NAME("list"), __itt_metadata_s16, 2,
                       ((int16_t[]){-1, 2}));
    __itt_metadata_add(domain, ID(2), NAME("by_id"), __itt_metadata_float, 1, &(float){0.5F});
    __itt_metadata_str_add(domain, ID(1), NAME("cut"), "abcdef", 3);
    __itt_metadata_add_with_scope(domain, __itt_scope_task, NAME("scoped"), __itt_metadata_u32, 1,
                                  &(uint32_t){7});
    __itt_formatted_metadata_add(domain, NAME("%s=%d,%.1f"), "x", 3, 2.5);
    __itt_formatted_metadata_add_overlapped(domain, ID(1), NAME("n=%u"), 4U);
    __itt_marker(domain, ID(3), NAME("marker"), __itt_scope_global);
    __itt_metadata_str_add(domain, ID(3), NAME("whole"), "all", (size_t)-1);
    __itt_metadata_str_add_with_scope(domain, __itt_scope_marker, NAME("more"), "yes", 3);
    __itt_task_end(domain);
    __itt_task_end_overlapped(domain, ID(1));
}

static void *legacy_thread(void *unused)
{
    __itt_thr_name_set("legacy and more", 6);
    task("named");
    return unused;
}

static void *ignored_thread(void *unused)
{
    __itt_thread_ignore();
    task("ignored");
    return unused;
}

SCENARIO void control(void)
{
    __itt_thread_set_name("boss");
    in_thread(legacy_thread);
    in_thread(ignored_thread);
    __itt_pause();
    task("paused");
    __itt_resume();
    __itt_pause_scoped(__itt_collection_scope_offload);
    task("resumed");
    __itt_pause_scoped(__itt_collection_scope_all);
    task("paused");
    __itt_resume_scoped(__itt_collection_scope_host);
    domain->flags = 0;
    task("disabled");
    domain->flags = 1;
    task("last");
    __itt_detach();
    task("detached");
}

SCENARIO void unbalanced(void)
{
    __itt_task_end(domain);
    task("whole");
    begin("open");
    _exit(0);
}

SCENARIO void forks(void)
{
    task("before");
    if (fork() == 0) {
        task("child");
        exit(0);
    }
    wait(NULL);
    task("parent");
}

SCENARIO void many_handles(void)
{
    static __itt_string_handle *made[100000];
    char name[16];

    /* Until its first task, Intel's client makes handles itself, and searches a list for each. */
    task("first");
    errno = EDOM;
    for (int i = 0; i < 200000; i++) {
        snprintf(name, sizeof name, "%d", i % 100000);
        if (i < 100000)
            made[i] = NAME(name);
        assert(NAME(name) == made[i % 100000] && strcmp(made[i % 100000]->strA, name) == 0);
    }
    assert(domain == (__itt_domain_create("app")) && errno == EDOM);
    task("99999");
}

/* ./library.so is this file again, with a client of its own. */
SCENARIO void two_clients(void)
{
    void *library = dlopen("./library.so", RTLD_NOW);

    begin("host");
    ((void (*)(void))dlsym(library, "nested"))();
    dlclose(library);
    parse();
    __itt_task_end(domain);
}
