/* Scenarios that use the annotations of sled.h. */
#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sled/sled.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    THREADS = 4,
    SHARED_NAMES = 200,
    FIBER_STACK_SIZE = 256 << 10,
};

#define LEAF(name)                \
    static TRACED void name(void) \
    {                             \
        NOT_A_TAIL_CALL();        \
    }
LEAF(before)
LEAF(during)
LEAF(after)

#define TASK(name, ...)        \
    do {                       \
        SLED_TASK_BEGIN(name); \
        __VA_ARGS__;           \
        SLED_TASK_END();       \
    } while (0)

static UNTRACED pthread_t spawn(void *(*function)(void *), void *argument)
{
    pthread_t thread;

    assert(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

SCENARIO void everything(void)
{
    errno = ERANGE;

    sled_domain *net = sled_domain_create("net");
    sled_counter *queue = sled_counter_create(net, "queue");

    sled_thread_set_name("boss");
    sled_frame_begin(net);
    sled_task_begin(net, sled_string_create("request"));
    sled_metadata_integer(net, SLED_SCOPE_TASK, sled_string_create("offset"), -7);
    sled_metadata_unsigned(net, SLED_SCOPE_TASK, sled_string_create("hash"), UINT64_MAX);
    {
        SLED_SCOPE("parse");
        during();
    }
    sled_marker(net, sled_string_create("sent"));
    sled_metadata_double(net, SLED_SCOPE_MARKER, sled_string_create("load"), 0.5);
    sled_metadata_string(net, SLED_SCOPE_MARKER, sled_string_create("peer"), "a b");
    sled_task_end(net);
    sled_frame_end(net);
    sled_counter_set(queue, 5);
    sled_counter_add(queue, -8);
    SLED_COUNTER("depth", 2);
    SLED_MARKER("mark");
    SLED_EVENT("tick");
    SLED_EVENT_START("wait");
    SLED_EVENT("tick");
    SLED_EVENT_END("wait");
    assert(errno == ERANGE);
}

SCENARIO void null_names(void)
{
    assert(!sled_domain_create(NULL) && !sled_string_create(NULL) && !sled_string_text(NULL));
    assert(!sled_counter_create(NULL, NULL));
    {
        SLED_SCOPE(NULL);
        SLED_MARKER(NULL);
        SLED_EVENT(NULL);
        SLED_COUNTER(NULL, 1);
        sled_metadata_string(NULL, SLED_SCOPE_THREAD, sled_string_create("key"), NULL);
        sled_thread_set_name(NULL);
    }
    TASK("named", during());
}

static TRACED void open_phase(void)
{
    SLED_TASK_BEGIN("phase");
    before();
    NOT_A_TAIL_CALL();
}

static TRACED void close_phase(void)
{
    SLED_TASK_END();
    after();
    NOT_A_TAIL_CALL();
}

SCENARIO void across(void)
{
    open_phase();
    during();
    close_phase();
    after();
    NOT_A_TAIL_CALL();
}

static jmp_buf landing;

static TRACED void leap(void)
{
    SLED_TASK_BEGIN("inner");
    longjmp(landing, 1);
}

SCENARIO void jump(void)
{
    SLED_TASK_BEGIN("outer");
    if (!setjmp(landing))
        leap();
    during();
    SLED_TASK_END();
    SLED_TASK_END();
    after();
    NOT_A_TAIL_CALL();
}

static volatile sig_atomic_t handled;

static TRACED void handler(int number)
{
    char text[] = "on the stack";

    TASK("handling", during(),
         sled_metadata_string(NULL, SLED_SCOPE_TASK, sled_string_create("key"), text),
         SLED_COUNTER("signal", number));
    explicit_bzero(text, sizeof text);
    handled++;
}

SCENARIO void raised(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    TASK("outer", raise(SIGUSR1));
}

SCENARIO void storm(void)
{
    const struct itimerval often = {{0, 500}, {0, 500}}, never = {{0, 0}, {0, 0}};
    int rounds = 0;

    sled_init();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL);
    setitimer(ITIMER_REAL, &often, NULL);
    for (; handled < 100; rounds++)
        TASK("round", before());
    setitimer(ITIMER_REAL, &never, NULL);
    printf("%d %d\n", rounds, handled);
}

SCENARIO void disabled(void)
{
    sled_domain *net = sled_domain_create("net");
    sled_string *hidden = sled_string_create("hidden");

    assert(sled_domain_is_enabled(net));
    sled_domain_set_enabled(net, 0);
    assert(!sled_domain_is_enabled(net) && sled_domain_is_enabled(NULL));
    sled_task_begin(net, hidden);
    sled_marker(net, hidden);
    sled_metadata_integer(net, SLED_SCOPE_TASK, hidden, 1);
    sled_counter_set(sled_counter_create(net, "hidden"), 1);
    sled_frame_begin(net);
    sled_frame_end(net);
    sled_task_end(net);
    {
        SLED_SCOPE("begun");
        sled_domain_set_enabled(NULL, 0);
    }
    {
        SLED_SCOPE("hidden");
        sled_domain_set_enabled(NULL, 1);
    }
    sled_domain_set_enabled(net, 1);
    sled_task_begin(net, sled_string_create("shown"));
    sled_task_end(net);
}

SCENARIO void restarts(void)
{
    for (int i = 0; i < 3; i++) {
        {
            SLED_SCOPE("on");
            SLED_EVENT("tick");
            SLED_SHUTDOWN();
            SLED_SHUTDOWN();
        }
        SLED_SCOPE("off");
        SLED_EVENT("tick");
        SLED_INIT();
        SLED_INIT();
    }
}

static pthread_barrier_t barrier;

static UNTRACED void *make_names(void *result)
{
    const void **made = result;
    char name[16];

    pthread_barrier_wait(&barrier);
    for (int i = 0; i < SHARED_NAMES; i++) {
        snprintf(name, sizeof name, "n%d", i);

        sled_domain *domain = sled_domain_create(name);
        sled_counter *counter = sled_counter_create(domain, name);

        *made++ = domain;
        *made++ = counter;
        *made++ = sled_string_create(name);
        sled_counter_add(counter, 1);
        sled_event_instant(name);
    }
    return NULL;
}

SCENARIO void racing(void)
{
    static const void *made[THREADS][3 * SHARED_NAMES];
    pthread_t threads[THREADS];

    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        threads[i] = spawn(make_names, made[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert(memcmp(made[i], made[0], sizeof *made) == 0);
    }
    for (int i = 0; i < 3 * SHARED_NAMES; i++)
        for (int other = 0; other < i; other++)
            assert(made[0][i] != made[0][other]);
    assert(sled_default_domain() == sled_domain_create("default"));
}

SCENARIO void many_handles(void)
{
    const char *count = getenv("HANDLES");
    char name[32];

    for (int i = count ? atoi(count) : 0; i > 0; i--) {
        snprintf(name, sizeof name, "handle%d", i);

        sled_string *handle = sled_string_create(name);

        assert(strcmp(sled_string_text(handle), name) == 0);
        sled_task_begin(NULL, handle);
        sled_task_end(NULL);
    }
}

static TRACED void *shy(void *unused)
{
    TASK("seen", before());
    sled_thread_ignore();
    TASK("unseen", during());
    sled_pause();
    sled_resume();
    after();
    return unused;
}

static TRACED void *named(void *unused)
{
    sled_thread_set_name("first");
    after();
    sled_thread_set_name("a name longer than the kernel's");
    return unused;
}

SCENARIO void threads(void)
{
    pthread_join(spawn(shy, NULL), NULL);
    pthread_join(spawn(named, NULL), NULL);
}

static TRACED void pauser(void)
{
    sled_pause();
    sled_pause();
    during();
    NOT_A_TAIL_CALL();
}

static TRACED void resumer(void)
{
    during();
    sled_resume();
    after();
    NOT_A_TAIL_CALL();
}

static UNTRACED void three_phases(void (*enter)(void), void (*leave)(void))
{
    before();
    enter();
    during();
    leave();
    after();
    NOT_A_TAIL_CALL();
}

SCENARIO void paused(void)
{
    three_phases(pauser, resumer);
    SLED_TASK_BEGIN("cut");
    sled_pause();
    SLED_TASK_END();
    TASK("unseen", during());
    sled_resume();
    TASK("later", after());
}

static UNTRACED void meet_twice(void)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static TRACED void *worker(void *unused)
{
    three_phases(meet_twice, meet_twice);
    return unused;
}

SCENARIO void paused_threads(void)
{
    pthread_t workers[THREADS];

    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        workers[i] = spawn(worker, NULL);
    for (int i = 0; i < 2; i++) {
        pthread_barrier_wait(&barrier);
        (i ? sled_resume : sled_pause)();
        pthread_barrier_wait(&barrier);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

static int finished;

static TRACED void *spinner(void *unused)
{
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 5000; i++)
        TASK("spin", during());
    __atomic_add_fetch(&finished, 1, __ATOMIC_RELAXED);
    return unused;
}

SCENARIO void flickering(void)
{
    pthread_barrier_init(&barrier, NULL, 3);

    const pthread_t first = spawn(spinner, NULL), second = spawn(spinner, NULL);

    pthread_barrier_wait(&barrier);
    while (__atomic_load_n(&finished, __ATOMIC_RELAXED) < 2) {
        sled_pause();
        usleep(20);
        sled_resume();
        usleep(20);
    }
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    after();
    NOT_A_TAIL_CALL();
}

static ucontext_t scheduler, fiber;

static UNTRACED void yield(void)
{
    swapcontext(&fiber, &scheduler);
}

static UNTRACED void run_fiber(void)
{
    swapcontext(&scheduler, &fiber);
}

static UNTRACED void make_fiber(void (*body)(void))
{
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = malloc(FIBER_STACK_SIZE), .ss_size = FIBER_STACK_SIZE};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, body, 0);
}

static TRACED void phased_fiber(void)
{
    three_phases(yield, yield);
    NOT_A_TAIL_CALL();
}

SCENARIO void paused_fiber(void)
{
    make_fiber(phased_fiber);
    run_fiber();
    pauser();
    run_fiber();
    sled_resume();
    run_fiber();
    after();
    NOT_A_TAIL_CALL();
}

static TRACED void busy_fiber(void)
{
    TASK("job", before(), yield(), during());
    after();
    NOT_A_TAIL_CALL();
}

SCENARIO void task_on_fiber(void)
{
    make_fiber(busy_fiber);
    run_fiber();
    during();
    run_fiber();
    after();
    NOT_A_TAIL_CALL();
}

SCENARIO void forked(void)
{
    int status = 0;

    TASK("known", before());

    const pid_t child = fork();

    TASK("known", TASK(child ? "parent" : "child", during()));
    if (!child)
        exit(0);
    assert(waitpid(child, &status, 0) == child && status == 0);
    printf("%d\n", child);
}

SCENARIO void forked_in_pause(void)
{
    int status = 0;

    sled_pause();

    const pid_t child = fork();

    during();
    sled_resume();
    TASK(child ? "parent" : "child", after());
    if (!child)
        exit(0);
    assert(waitpid(child, &status, 0) == child && status == 0);
    printf("%d\n", child);
}
