/* restless HABIT...: lives in each habit, the first on the main thread, until its input ends. It
   checks all the while that nothing has changed, and says "ready" and then "well". */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "traced.h"

#define CHECK(condition) ((condition) ? (void)0 : complain(#condition))

enum {
    NAP_NS = 3000000,
    ROUNDS_BETWEEN_GLANCES = 64,
    PERIOD = 251,
};

typedef void habit(void);

static atomic_long signals_handled;
/* With BEARS_STOPS set, it accepts what SIGSTOP and SIGCONT would do to a system call. */
static int bears_stops;

static void complain(const char *condition)
{
    dprintf(STDOUT_FILENO, "harmed: not %s (%m)\n", condition);
    _exit(1);
}

TRACED static unsigned scramble(unsigned seed)
{
    return seed * 1103515245 + 12345;
}

TRACED static void allocate(void)
{
    static __thread unsigned char *blocks[64];
    static __thread unsigned seed;

    for (int i = 0; i < 200; i++) {
        seed = scramble(seed);

        const unsigned slot = seed >> 8 & 63;

        CHECK(!blocks[slot] || *blocks[slot] == slot);
        free(blocks[slot]);
        CHECK(blocks[slot] = malloc(1 + (seed >> 14) % 200000));
        *blocks[slot] = slot;
    }
}

TRACED static void open_library(void)
{
    void *library = dlopen("./library.so", RTLD_NOW);

    CHECK(library && ((int (*)(void))dlsym(library, "run"))() == 7);
    CHECK(dlclose(library) == 0 && !dlerror());
}

TRACED static void fork_child(void)
{
    const pid_t child = fork();
    int status = -1;

    if (child == 0) {
        free(malloc(scramble(0)));
        _exit(0);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

TRACED static void count_signal(int number)
{
    for (int i = 0; i < 300; i++)
        number = (int)scramble(number);
    signals_handled++;
}

/* Real-time signals queue, so each must arrive. */
TRACED static void signal_self(void)
{
    const long before = signals_handled;

    for (int i = 0; i < 20; i++)
        CHECK(pthread_kill(pthread_self(), SIGRTMIN) == 0);
    CHECK(signals_handled == before + 20);
    count_signal(0);
}

static long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int nap_on_socket(void)
{
    int ends[2];
    char byte;

    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    /* This one counts in ticks, and the first may be short. */
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, NAP_NS / 1000 + 10000},
               sizeof(struct timeval));

    const int is_late = recv(ends[0], &byte, 1, 0) < 0 && errno == EAGAIN;

    return close(ends[0]) == 0 && close(ends[1]) == 0 && is_late;
}

static int nap_on_epoll(void)
{
    const int set = epoll_create1(0);

    return epoll_wait(set, &(struct epoll_event){0}, 1, NAP_NS / 1000000) == 0 && close(set) == 0;
}

/* Whether it ended by running out of time. */
static int nap(int way)
{
    const struct timespec span = {0, NAP_NS};
    const long long end = now() + NAP_NS;
    sigset_t unsent;
    sem_t never;

    sigemptyset(&unsent);
    sigaddset(&unsent, SIGUSR2);
    sem_init(&never, 0, 0);
    switch (way % 7) {
    case 0:
        return nanosleep(&span, NULL) == 0;
    case 1:
        return poll(NULL, 0, NAP_NS / 1000000) == 0;
    case 2:
        return select(0, NULL, NULL, NULL, &(struct timeval){0, NAP_NS / 1000}) == 0;
    case 3:
        return nap_on_epoll();
    case 4:
        return sigtimedwait(&unsent, NULL, &span) < 0 && errno == EAGAIN;
    case 5:
        return nap_on_socket();
    default:
        return sem_clockwait(&never, CLOCK_MONOTONIC,
                             &(struct timespec){end / 1000000000, end % 1000000000}) < 0 &&
               errno == ETIMEDOUT;
    }
}

TRACED static void sleep_somehow(void)
{
    static __thread int way;
    const long long start = now();

    errno = 0;

    const int is_whole = nap(way++);

    CHECK(is_whole ? now() - start >= NAP_NS : bears_stops && errno == EINTR);
}

/* Each byte is its place in the stream, modulo a prime. */
static void read_stream(int stream)
{
    unsigned char bytes[4096];
    long place = 0;

    for (long size; (size = read(stream, bytes, sizeof bytes)) > 0; place += size)
        CHECK(bytes[0] == place % PERIOD && bytes[size - 1] == (place + size - 1) % PERIOD);
    _exit(0);
}

TRACED static void transfer(void)
{
    static unsigned char bytes[PERIOD << 12];
    static int ends[2];

    for (size_t i = 0; !ends[1] && i < sizeof bytes; i++)
        bytes[i] = i % PERIOD;
    if (!ends[1] && pipe(ends) == 0 && fork() == 0 && close(ends[1]) == 0)
        read_stream(ends[0]);
    for (long done = 0, size; done < (long)sizeof bytes; done += size) {
        CHECK((size = write(ends[1], bytes + done, sizeof bytes - done)) > 0);
        CHECK(size == sizeof bytes || bears_stops);
    }
    for (int i = 0; i < 50000; i++)
        scramble(i);
}

TRACED static double sum_of_thirds(double start)
{
    double one = start, other = -start;

    for (int i = 0; i < 20000; i++) {
        one += i / 3.0;
        other = other * 0.999 + one;
    }
    return one + other;
}

/* Keeps values in floating-point registers, with an unusual way of rounding. */
TRACED static void calculate(void)
{
    fesetround(FE_UPWARD);
    errno = ENOMSG;
    CHECK(sum_of_thirds(1) == sum_of_thirds(1));
    CHECK(*(volatile int *)&errno == ENOMSG && fegetround() == FE_UPWARD);
}

static habit *habit_named(const char *name)
{
    static const struct {
        const char *name;
        habit *practise;
    } habits[] = {{"malloc", allocate},     {"dlopen", open_library}, {"fork", fork_child},
                  {"signals", signal_self}, {"sleep", sleep_somehow}, {"write", transfer},
                  {"numbers", calculate}};

    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++)
        if (strcmp(name, habits[i].name) == 0)
            return habits[i].practise;
    abort();
}

static void *live(void *name)
{
    habit *const practise = habit_named(name);
    sigset_t mask, later;
    int ready;

    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    do {
        const long long start = now();

        for (int i = 0; i < ROUNDS_BETWEEN_GLANCES && now() - start < NAP_NS; i++)
            practise();
        pthread_sigmask(SIG_BLOCK, NULL, &later);
        CHECK(memcmp(&mask, &later, NSIG / 8) == 0);
        CHECK((ready = poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0)) >= 0);
    } while (!ready);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[argc];

    bears_stops = getenv("BEARS_STOPS") != NULL;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = count_signal}, NULL);
    for (int i = 2; i < argc; i++)
        CHECK(pthread_create(&threads[i], NULL, live, argv[i]) == 0);
    dprintf(STDOUT_FILENO, "ready\n");
    live(argv[1]);
    for (int i = 2; i < argc; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    dprintf(STDOUT_FILENO, "well\n");
    return 0;
}
