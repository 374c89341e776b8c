/* Calls whose values are known by construction, made in each way that a recording must follow. */
#include "scenario.h"
#include "sled/sled.h"
#include "stepper.h"

#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum color {
    RED,
    GREEN = 5,
};

TRACED long two(long a, long b)
{
    return a * b;
}

TRACED void six(long a, long b, long c, long d, long e, long f)
{
    __asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f));
}

TRACED long none(void)
{
    return -7;
}

TRACED double mixed(signed char a, double x, unsigned short b, float y, enum color c, long d,
                    long e, long f, long g, long h, int stacked, const char *text)
{
    return a + x + b + y + c + (double)(d + e + f + g + h + stacked + *text);
}

TRACED const char *echo(const char *text)
{
    return text;
}

SCENARIO void registers(void)
{
    for (long i = 1; i <= 1500; i++) {
        two(i, -3);
        six(i, 2, 3, 4, 5, -i);
        none();
    }
}

SCENARIO void kinds(void)
{
    for (int i = 0; i < 20; i++) {
        mixed(-1, 0.5, 65535, 2.25F, GREEN, 1, 2, 3, 4, 5, -9, "A");
        echo("hello");
    }
}

TRACED double half(double x)
{
    return x / 2;
}

TRACED double via(double x)
{
    return half(x + 1);
}

TRACED double outer(double x)
{
    return via(x * 2);
}

UNTRACED long unseen(long n)
{
    return n + 1;
}

TRACED long lapsing(long n)
{
    return unseen(n * 2);
}

static jmp_buf back;

TRACED long leaving(long n)
{
    if (n)
        longjmp(back, 1);
    return n;
}

TRACED long to_library(const char *text)
{
    return (long)strlen(text);
}

SCENARIO void endings(void)
{
    for (volatile int i = 0; i < 20; i++) {
        outer(3);
        lapsing(4);
        to_library("four");
        if (!setjmp(back))
            leaving(1);
    }
    none();
}

TRACED long nap(long us, const char *why)
{
    if (us)
        usleep((useconds_t)us);
    two(us, *why);
    return us + 1;
}

SCENARIO void naps(void)
{
    for (long i = 1; i <= 3; i++) {
        for (int turn = 0; turn < 3000; turn++)
            nap(0, "short");
        nap(200000 + i, "long");
    }
}

TRACED void filler(void)
{
}

TRACED static void flood(void)
{
    for (int i = 0; i < 100000; i++)
        filler();
}

TRACED long serve(long id, const char *key)
{
    flood();
    usleep(id == 2 ? 300000 : 1);
    flood();
    return id + *key;
}

SCENARIO void slow_one(void)
{
    char key[] = "user:57";

    serve(2, key);
}

/* The most that one entry can record. */
TRACED void wordy(const char *a, const char *b, const char *c, const char *d, const char *e,
                  const char *f, const char *g, const char *h, int depth)
{
    if (depth)
        wordy(b, c, d, e, f, g, h, a, depth - 1);
    else
        serve(2, "inner");
    NOT_A_TAIL_CALL();
}

SCENARIO void deep_and_wordy(void)
{
    char text[301] = {0};

    memset(text, 'w', 300);
    wordy(text, text, text, text, text, text, text, text, 40);
}

static ucontext_t home, fibers[2];

TRACED long parked(long fiber, const char *name)
{
    swapcontext(&fibers[fiber], &home);
    filler();
    return fiber + *name;
}

TRACED static void run_fiber(int fiber)
{
    parked(fiber, fiber ? "one" : "zero");
    NOT_A_TAIL_CALL();
}

TRACED static void *resume_second(void *unused)
{
    swapcontext(&home, &fibers[1]);
    filler();
    return unused;
}

SCENARIO void switching(void)
{
    pthread_t thread;

    for (int i = 0; i < 2; i++) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){.ss_sp = malloc(1 << 18), .ss_size = 1 << 18};
        fibers[i].uc_link = &home;
        makecontext(&fibers[i], (void (*)(void))run_fiber, 1, i);
        swapcontext(&home, &fibers[i]);
        filler();
    }
    flood();
    swapcontext(&home, &fibers[0]);
    filler();
    pthread_create(&thread, NULL, resume_second, NULL);
    pthread_join(thread, NULL);
}

static char side[] = "parent";

TRACED int forking(const char *text)
{
    const pid_t child = fork();

    if (!child) {
        strcpy(side, "child");
        echo(text);
        exit(0);
    }
    waitpid(child, NULL, 0);
    return *echo(text);
}

SCENARIO void forks(void)
{
    echo(side);
    forking(side);
}

TRACED long pausing(long id)
{
    sled_pause();
    filler();
    sled_resume();
    filler();
    return id;
}

SCENARIO void pauses(void)
{
    pausing(8);
    NOT_A_TAIL_CALL();
}

SCENARIO void sessions(void)
{
    static const char *const options[] = {"output=first.sled quiet=1 values=two@a",
                                          "output=second.sled quiet=1 values=two@b,echo",
                                          "output=third.sled quiet=1 args=two"};

    for (long i = 0; i < 3; i++) {
        assert(sled_start(options[i]) == 0);
        for (int turn = 0; turn < 20; turn++)
            two(10 + i, 20 + i);
        echo("again");
        sled_stop();
    }
}

SCENARIO void libraries(void)
{
    for (int i = 0; i < 2; i++) {
        void *const library = dlopen("./part.so", RTLD_NOW);

        ((int (*)(int, const char *))dlsym(library, "part"))(i, "loaded");
        dlclose(library);
    }
}

static volatile int steps_left, interruptions;

TRACED long in_handler(long a, long b)
{
    return a * b;
}

UNTRACED static void interrupt(int number)
{
    interruptions++;
    in_handler(number - SIGUSR1 - 2, 5);
}

UNTRACED static bool signal_in_turn(uintptr_t address)
{
    (void)address;
    return --steps_left > 0 || raise(SIGUSR1) != 0;
}

/* A round that meets the slow path ends early, so one miss is not the end. */
SCENARIO void interrupted(void)
{
    int rounds = 0;

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt}, NULL);
    step_with(signal_in_turn);
    for (int steps = 1, misses = 0; misses < 12; steps += !misses, rounds++) {
        steps_left = steps;
        start_stepping();
        two(3, 4);
        stop_stepping();
        misses = steps_left > 0 ? misses + 1 : 0;
    }
    printf("%d %d\n", rounds, interruptions);
}

TRACED static void on_signal(int number)
{
    half(number);
    echo("handler");
    NOT_A_TAIL_CALL();
}

/* The collector raises it. */
SCENARIO void deferred(void)
{
    signal(SIGUSR1, on_signal);
    none();
    NOT_A_TAIL_CALL();
}
