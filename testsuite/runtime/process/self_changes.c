/* Usage: app SCENARIO. A server that changes its own process before it is traced any further. */
#include "traced.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    USER = 4321,
};

static pthread_barrier_t barrier;
static volatile int sink;

TRACED static void work(void)
{
    sink++;
}

TRACED static void nap(void)
{
    usleep(10000);
    sink++;
}

TRACED static void hang(void)
{
    usleep(400000);
    raise(SIGKILL);
    sink++;
}

UNTRACED static void must(int result)
{
    if (result != 0)
        abort();
}

UNTRACED static void in_child(void (*change)(void))
{
    if (fork() == 0) {
        change();
        for (int i = 0; i < 3000; i++)
            work();
        exit(0);
    }
    wait(NULL);
}

UNTRACED static void wander(void)
{
    umask(0777);
    must(chdir("/"));
    clearenv();
    closefrom(3);
}

UNTRACED static void drop_rights(void)
{
    must(setuid(USER));
}

UNTRACED static void enter_jail(void)
{
    must(chroot("jail"));
    must(chdir("/"));
}

UNTRACED static void enter_jail_for_good(void)
{
    enter_jail();
    drop_rights();
}

UNTRACED static void stay(void)
{
}

TRACED static void unpatched(void)
{
    sled_unpatch("unpatched");
    in_child(stay);
    sink++;
}

UNTRACED static void *toggle(void *unused)
{
    for (;;) {
        sled_unpatch("work");
        sled_patch("work");
    }
    return unused;
}

TRACED static void *pool(void *name)
{
    if (name)
        pthread_setname_np(pthread_self(), name);
    work();
    pthread_barrier_wait(&barrier);
    pause();
    return NULL;
}

UNTRACED static pthread_t start_pool(char *name)
{
    pthread_t thread;

    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, pool, name);
    pthread_barrier_wait(&barrier);
    return thread;
}

/* With another thread asleep, prints each mapping and descriptor of a trace that has filled. */
UNTRACED static void overflow(void)
{
    char command[128];
    pthread_t thread;

    start_pool(NULL);
    for (int i = 0; i < 100000; i++)
        work();
    for (int i = 0; i < 40; i++) {
        pthread_create(&thread, NULL, pool, NULL);
        pthread_barrier_wait(&barrier);
    }
    snprintf(command, sizeof command, "cd /proc/%d && (cat maps; ls -l fd) | grep trace.sled",
             getpid());
    sink = system(command); /* NOLINT(cert-env33-c): a pipeline */
}

UNTRACED static void block_signals(int naps)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    work();
    kill(getpid(), SIGUSR2);
    for (int i = 0; i < naps && access("trace.sled.snap1", F_OK) != 0; i++) {
        for (int call = 0; call < 1000; call++)
            work();
        nap();
    }
    sigpending(&all);
    printf("saved %d, pending %d\n", access("trace.sled.snap1", F_OK) == 0,
           sigismember(&all, SIGUSR2));
}

UNTRACED int main(int argc, char **argv)
{
    const char *scenario = strdupa(argv[argc - 1]);
    pthread_t thread;

#define IS(name) (strcmp(scenario, name) == 0)
    if (IS("title-and-wander")) {
        memcpy(argv[0], "s: w /x", sizeof "s: w /x");
        in_child(wander);
    } else if (IS("umask")) {
        wander();
        must(sled_snapshot(NULL));
    } else if (IS("drop")) {
        in_child(drop_rights);
    } else if (IS("jail")) {
        in_child(enter_jail_for_good);
    } else if (IS("jail-first")) {
        enter_jail();
        in_child(stay);
    } else if (IS("drop-first")) {
        work();
        drop_rights();
        must(sled_snapshot(NULL));
    } else if (IS("unpatched")) {
        unpatched();
    } else if (IS("race")) {
        pthread_create(&thread, NULL, toggle, NULL);
        for (int i = 0; i < 30; i++)
            in_child(stay);
    } else if (IS("self-named")) {
        start_pool("io-1");
        raise(SIGKILL);
    } else if (IS("renamed")) {
        pthread_setname_np(start_pool(NULL), "io-2");
        nap();
        must(sled_snapshot("asked.sled"));
    } else if (IS("overflow")) {
        overflow();
    } else if (IS("blocked") || IS("blocked-and-busy")) {
        block_signals(IS("blocked") ? 0 : 2000);
    } else if (IS("nap")) {
        work();
        nap();
    } else if (IS("hang")) {
        hang();
    } else if (IS("exec")) {
        usleep(100000);
        work();
        execlp("sh", "sh", "-c", "sleep 1; kill -9 $$", NULL);
    } else if (IS("workers")) {
        if (fork() == 0)
            drop_rights();
        printf("%d\n", getpid());
        fflush(stdout);
        while (getchar() != EOF)
            continue;
        work();
        wait(NULL);
    } else if (IS("brood")) {
        puts("ready");
        fflush(stdout);
        for (alarm(60);; wait(NULL))
            if (fork() == 0)
                _exit(usleep(2000) || (getpid() % 2 && execlp("sleep", "sleep", "0.01", NULL)));
    }
    return 0;
}
