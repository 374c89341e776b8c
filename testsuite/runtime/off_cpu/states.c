/* Calls that sleep, spin and are preempted. Around each, the program asks the kernel how long it
   ran and queued, and prints: function, running ns, waiting ns, preempted ns.

   usage: states SCENARIO, or states filtered COMMAND...
   That runs the command under a seccomp filter that kills for perf_event_open. */
#define _GNU_SOURCE

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <sled/sled.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))
#define UNTRACED static __attribute__((sled_never))
#define MEASURE(function) measure(#function, function)

enum {
    LONG_NS = 40000000,
    CROWD = 1200,
};

struct times {
    long long wall, ran, queued;
};

static atomic_bool is_over;
static pthread_barrier_t gathered;

UNTRACED long long read_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

UNTRACED long long read_queued_ns(void)
{
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    char line[80];

    if (!file || !fgets(line, sizeof line, file))
        abort();
    fclose(file);
    return strtoll(strchr(line, ' '), NULL, 10);
}

UNTRACED struct times read_times(void)
{
    struct times times;

    do {
        times.queued = read_queued_ns();
        times.ran = read_ns(CLOCK_THREAD_CPUTIME_ID);
        times.wall = read_ns(CLOCK_MONOTONIC);
    } while (times.queued != read_queued_ns());
    return times;
}

UNTRACED void measure(const char *name, void (*function)(void))
{
    const struct times before = read_times();

    function();

    const struct times after = read_times();
    const long long ran = after.ran - before.ran, queued = after.queued - before.queued;

    printf("%s %lld %lld %lld\n", name, ran, after.wall - before.wall - ran - queued, queued);
    fflush(stdout);
}

/* Not through a function that waits=1 records, so that it has no events of its own. */
UNTRACED void nap(long ns)
{
    syscall(SYS_nanosleep, &(const struct timespec){0, ns}, NULL);
}

UNTRACED void burn(long ns)
{
    for (const long long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
         read_ns(CLOCK_THREAD_CPUTIME_ID) - start < ns;)
        for (volatile int i = 0; i < 2000; i++)
            continue;
}

TRACED void step(void)
{
    for (volatile int i = 0; i < 200; i++)
        continue;
}

TRACED void sleeps(void)
{
    nap(LONG_NS);
}

TRACED void spins(void)
{
    burn(LONG_NS);
}

TRACED void steps(void)
{
    for (const long long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
         read_ns(CLOCK_THREAD_CPUTIME_ID) - start < LONG_NS;)
        for (int i = 0; i < 100; i++)
            step();
}

TRACED void mixes(void)
{
    burn(LONG_NS / 2);
    nap(LONG_NS / 2);
}

/* More switches with no event between them than the kernel's ring holds. */
TRACED void flickers(void)
{
    for (int i = 0; i < 300; i++) {
        nap(100000);
        burn(50000);
    }
}

TRACED void hangs(void)
{
    while (syscall(SYS_faccessat, AT_FDCWD, "stuck.sled.snap1", F_OK) != 0)
        nap(LONG_NS);
}

TRACED void blinks(void)
{
    nap(10000);
}

TRACED void stutters(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
    for (int i = 0; i < 1000; i++) {
        blinks();
        step();
    }
}

UNTRACED void plain(void)
{
    step();
    MEASURE(sleeps);
    MEASURE(spins);
    MEASURE(steps);
    MEASURE(mixes);
}

UNTRACED void *compete(void *unused)
{
    while (!is_over)
        continue;
    return unused;
}

UNTRACED void rivalled(void)
{
    pthread_t rival;
    cpu_set_t cores;

    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    pthread_create(&rival, NULL, compete, NULL);
    /* So that it must queue when it wakes. */
    sched_setscheduler(0, SCHED_BATCH, &(const struct sched_param){0});
    plain();
    is_over = true;
    pthread_join(rival, NULL);
}

UNTRACED void brief(void)
{
    step();
    MEASURE(flickers);
    MEASURE(stutters);
    MEASURE(spins);
}

UNTRACED void forks(void)
{
    sleeps();
    if (fork() == 0) {
        step();
        MEASURE(mixes);
        exit(0);
    }

    int status = -1;

    wait(&status);
    exit(status != 0);
}

/* The child ends with a wait that is not recorded, as a slow exec would be. */
TRACED void lends(void)
{
    /* NOLINTBEGIN(clang-analyzer-*fork,bugprone-unsafe-functions): programs do this */
    if (vfork() == 0) {
        closefrom(STDERR_FILENO + 1);
        close(STDIN_FILENO);
        sleeps();
        syscall(SYS_nanosleep, &(struct timespec){0, LONG_NS}, NULL);
        _exit(0);
    }
    /* NOLINTEND(clang-analyzer-*fork,bugprone-unsafe-functions) */
    wait(NULL);
}

UNTRACED void vforks(void)
{
    step();
    lends();
    MEASURE(mixes);
}

UNTRACED void print_rings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[1024];
    int rings = 0;

    while (fgets(line, sizeof line, maps))
        rings += strstr(line, "[perf_event]") != NULL;
    fclose(maps);
    printf("rings %d\n", rings);
}

UNTRACED void *join_crowd(void *unused)
{
    step();
    pthread_barrier_wait(&gathered);
    sleeps();
    pthread_barrier_wait(&gathered);
    return unused;
}

UNTRACED void crowd_of(unsigned count)
{
    static pthread_t threads[CROWD];
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    pthread_barrier_init(&gathered, NULL, count + 1);
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&threads[i], &small, join_crowd, NULL) != 0)
            abort();
    pthread_barrier_wait(&gathered);
    print_rings();
    pthread_barrier_wait(&gathered);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

UNTRACED void crowd(void)
{
    crowd_of(CROWD);
}

UNTRACED void few(void)
{
    crowd_of(150);
}

UNTRACED void *pass_through(void *unused)
{
    blinks();
    return unused;
}

UNTRACED void churn(void)
{
    pthread_t thread;

    for (int i = 0; i < 200; i++) {
        pthread_create(&thread, NULL, pass_through, NULL);
        pthread_join(thread, NULL);
    }
    print_rings();
}

UNTRACED void *keep_blinking(void *unused)
{
    step();
    pthread_barrier_wait(&gathered);
    while (!is_over) {
        nap(500000);
        step();
    }
    return unused;
}

UNTRACED void reopens(void)
{
    pthread_t thread;
    int misplaced = 0;

    pthread_barrier_init(&gathered, NULL, 2);
    pthread_create(&thread, NULL, keep_blinking, NULL);
    pthread_barrier_wait(&gathered);
    for (int i = 0; i < 100000; i++) {
        syscall(SYS_close, 0);
        misplaced += syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY) != 0;
    }
    is_over = true;
    pthread_join(thread, NULL);
    printf("misplaced %d\n", misplaced);
}

UNTRACED void restarts(void)
{
    static const char *const options[] = {"output=1.sled waits=1", "output=2.sled",
                                          "output=3.sled waits=1"};

    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        if (sled_start(options[i]) != 0)
            abort();
        step();
        MEASURE(sleeps);
        sled_stop();
    }
    print_rings();
}

UNTRACED void serves(void)
{
    puts("ready");
    fflush(stdout);
    while (access("done", F_OK) != 0)
        mixes();
}

UNTRACED void begin_filtered(char **arguments)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0)
        execvp(arguments[0], arguments);
    abort();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"plain", plain}, {"rivalled", rivalled}, {"brief", brief},
                     {"forks", forks}, {"crowd", crowd},       {"few", few},
                     {"churn", churn}, {"restarts", restarts}, {"serves", serves},
                     {"hangs", hangs}, {"reopens", reopens},   {"vforks", vforks}};

    if (argc > 2 && strcmp(argv[1], "filtered") == 0)
        begin_filtered(argv + 2);
    for (size_t i = 0; argc == 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
