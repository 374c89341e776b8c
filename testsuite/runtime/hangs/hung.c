/* Hangs in the way that its argument names. It prints "ready" once each thread is on its way into
   its last wait; `waiter` is the thread of interest, and `holder` has what that wants. */
#define _GNU_SOURCE
#include "traced.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t accounts, journal;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t news = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t both;
static pthread_t main_thread;
static const char *manner;
static volatile int sink;

static int is(const char *name)
{
    return strcmp(manner, name) == 0;
}

static pthread_t spawn(void *(*run)(void *), const char *name)
{
    pthread_t thread;

    /* It inherits the name, which needs no /proc. */
    prctl(PR_SET_NAME, name);
    if (pthread_create(&thread, NULL, run, NULL) != 0)
        abort();
    prctl(PR_SET_NAME, "waiter");
    return thread;
}

static void ready(void)
{
    if (write(1, "ready\n", 6) != 6)
        abort();
}

static void init_mutex(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t kind;

    pthread_mutexattr_init(&kind);
    if (strstr(manner, "recursive"))
        pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
    if (strstr(manner, "robust"))
        pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    if (strstr(manner, "inherit"))
        pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
    if (strstr(manner, "shared"))
        pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(mutex, &kind);
}

static inline __attribute__((always_inline)) void take(pthread_mutex_t *mutex)
{
    if (is("timed"))
        pthread_mutex_timedlock(mutex, &(struct timespec){time(NULL) + 1000, 0});
    else
        pthread_mutex_lock(mutex);
    sink++;
}

TRACED void transfer(pthread_mutex_t *first, pthread_mutex_t *second)
{
    pthread_mutex_lock(first);
    pthread_barrier_wait(&both);
    take(second);
    sink++;
}

TRACED void *pay(void *unused)
{
    transfer(&accounts, &journal);
    return unused;
}

TRACED void *audit(void *unused)
{
    transfer(&journal, &accounts);
    return unused;
}

TRACED void *idle(void *unused)
{
    static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&queue);
    pthread_cond_wait(&news, &queue);
    return unused;
}

TRACED void *hold(void *unused)
{
    if (is("written") || is("written-twice"))
        pthread_rwlock_wrlock(&table);
    else if (is("read"))
        pthread_rwlock_rdlock(&table);
    else if (is("stream"))
        flockfile(stderr);
    else
        pthread_mutex_lock(&accounts);
    if (is("signalled"))
        pthread_cond_signal(&news);
    else
        pthread_barrier_wait(&both);
    if (is("joined"))
        pthread_join(main_thread, NULL);
    while (!is("ended"))
        sleep(1000);
    return unused;
}

static void wait_for_holder(void)
{
    if (is("signalled"))
        pthread_mutex_lock(&accounts);

    const pthread_t holder = spawn(hold, "holder");

    if (!is("signalled"))
        pthread_barrier_wait(&both);
    if (is("ended"))
        pthread_join(holder, NULL);
    ready();
    if (is("signalled"))
        pthread_cond_wait(&news, &accounts);
    else if (is("written"))
        pthread_rwlock_rdlock(&table);
    else if (is("read") || is("written-twice"))
        pthread_rwlock_wrlock(&table);
    else if (is("stream"))
        flockfile(stderr);
    else
        pthread_mutex_lock(&accounts);
}

static void wait_for_process(void)
{
    pthread_mutex_t *mutex =
        mmap(NULL, sizeof accounts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status;

    init_mutex(mutex);

    const pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        pthread_mutex_lock(mutex);
        raise(SIGSTOP);
    }
    waitpid(child, &status, WUNTRACED);
    ready();
    pthread_mutex_lock(mutex);
}

/* Each often wants the mutex that the other holds, but both go on. */
TRACED void *contend(void *unused)
{
    for (;;) {
        take(&accounts);
        take(&journal);
        pthread_mutex_unlock(&accounts);
        usleep(10);
        pthread_mutex_unlock(&journal);
    }
    return unused;
}

TRACED void *read_pipe(void *unused)
{
    int ends[2];
    char byte;

    if (pipe(ends) != 0 || dup2(ends[0], 40) < 0 || read(40, &byte, 1) < 0)
        exit(3);
    return unused;
}

TRACED void *fill_pipe(void *unused)
{
    static char bytes[1 << 20];
    int ends[2];

    if (pipe(ends) == 0 && dup2(ends[1], 41) >= 0)
        sink = (int)write(41, bytes, sizeof bytes);
    exit(4);
    return unused;
}

TRACED void *await_events(void *unused)
{
    struct epoll_event event;

    sink = epoll_wait(epoll_create1(0), &event, 1, 1000000);
    exit(5);
    return unused;
}

TRACED void *nap(void *unused)
{
    sleep(1000);
    exit(6);
    return unused;
}

TRACED void *await_post(void *unused)
{
    static sem_t posts;

    sem_init(&posts, 0, 0);
    sem_wait(&posts);
    exit(7);
    return unused;
}

TRACED void *spin(void *unused)
{
    while (sink >= 0)
        continue;
    return unused;
}

TRACED void descend(int depth)
{
    if (depth) {
        descend(depth - 1);
    } else {
        ready();
        pause();
    }
    sink++;
}

/* It has no unwinding tables, and leaves no frame pointer to go by. */
void uncharted(void);
__asm__(".text\n.type uncharted, @function\n"
        "uncharted: xor %ebp, %ebp; push %rbp; call pause@PLT\n.size uncharted, . - uncharted");

static void wait_in_many_ways(void)
{
    spawn(read_pipe, "reader");
    spawn(fill_pipe, "writer");
    spawn(await_events, "poller");
    spawn(nap, "sleeper");
    spawn(await_post, "a\033[2J\n\"b");
    ready();
    pause();
}

TRACED int main(int argc, char **argv)
{
    manner = argv[argc - 1];
    main_thread = pthread_self();
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    prctl(PR_SET_NAME, "waiter");
    init_mutex(&accounts);
    init_mutex(&journal);
    pthread_barrier_init(&both, NULL, 2);
    if (strstr(manner, "cycle") || is("timed")) {
        const pthread_t payer = spawn(pay, "payer");

        spawn(audit, "auditor");
        for (int i = 0; i < 3; i++)
            spawn(idle, "idler");
        ready();
        if (is("cycle-without-main"))
            pthread_exit(NULL);
        pthread_join(payer, NULL);
    } else if (strstr(manner, "self")) {
        take(&accounts);
        ready();
        take(&accounts);
    } else if (strstr(manner, "contended")) {
        spawn(contend, "one");
        spawn(contend, "two");
        ready();
        contend(NULL);
    } else if (is("shared")) {
        wait_for_process();
    } else if (is("many")) {
        wait_in_many_ways();
    } else if (is("spinning")) {
        ready();
        spin(NULL);
    } else if (is("deep")) {
        descend(5000);
    } else if (is("uncharted")) {
        ready();
        uncharted();
    } else {
        wait_for_holder();
    }
    return 9;
}
