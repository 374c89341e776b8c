/* Usage: dropped SCENARIO [sandboxed|forked|attached]. Each scenario makes many quick calls of
   handle, so that the budget drops all below it, and then one that takes 240 ms in a known way. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define INLINED static inline __attribute__((always_inline))
/* Keeps the call before it from being a tail call. */
#define STAY() __asm__ volatile("")
#define SPIN(turns)                                 \
    do {                                            \
        for (long turn = 0; turn < (turns); turn++) \
            sink = sink + 1;                        \
    } while (0)

static volatile long sink;
static volatile int is_over;
static int interruptions;
static pthread_mutex_t room_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t room_made = PTHREAD_COND_INITIALIZER;
static int has_room;

APART static void heavy(long turns)
{
    SPIN(7 * turns);
}

APART static void light(long turns)
{
    SPIN(turns);
}

APART static void scan(int is_slow)
{
    do {
        heavy(is_slow ? 100 : 0);
        light(is_slow ? 100 : 0);
    } while (is_slow && !is_over);
}

INLINED void inner_inlined(int is_slow)
{
    while (is_slow && !is_over)
        continue;
}

INLINED void outer_inlined(int is_slow)
{
    inner_inlined(is_slow);
}

/* It reaches no sled until it ends. */
APART static void grind(int is_slow)
{
    outer_inlined(is_slow);
    STAY();
}

INLINED void doze_inlined(void)
{
    interruptions += nanosleep(&(struct timespec){0, 240000000}, NULL) != 0;
}

APART static void doze(int is_slow)
{
    if (is_slow)
        doze_inlined();
    STAY();
}

/* It is called once, so it stays traced. */
APART static void rare(void)
{
    while (!is_over)
        continue;
}

APART static void reach_rare(int is_slow)
{
    if (is_slow)
        rare();
    STAY();
}

/* Likewise, and its end is not seen. */
APART static void jump_away(void)
{
    light(0);
}

APART static void grind_after_jump(int is_slow)
{
    light(0);
    if (is_slow)
        jump_away();
    grind(is_slow);
    STAY();
}

APART static void await_room(int is_slow)
{
    if (!is_slow)
        return;
    pthread_mutex_lock(&room_lock);
    while (!has_room)
        pthread_cond_wait(&room_made, &room_lock);
    pthread_mutex_unlock(&room_lock);
    STAY();
}

APART static void make_room(int is_slow)
{
    grind(is_slow);
    if (!is_slow)
        return;
    pthread_mutex_lock(&room_lock);
    has_room = 1;
    pthread_cond_signal(&room_made);
    pthread_mutex_unlock(&room_lock);
    STAY();
}

static void (*work)(int is_slow);

APART static void dispatch(int is_slow)
{
    work(is_slow);
    STAY();
}

APART static void handle(int is_slow)
{
    for (int i = 0; i < (is_slow ? 1 : 100); i++)
        dispatch(is_slow);
    STAY();
}

APART static void *end_later(void *unused)
{
    doze(1);
    is_over = 1;
    return unused;
}

APART static void *compact(void *unused)
{
    make_room(1);
    STAY();
    return unused;
}

/* From here on, perf_event_open would kill. The filter holds for Sled's threads too. */
static void sandbox(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    /* An emulator has no filters, but no perf either. */
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
            &(struct sock_fprog){sizeof steps / sizeof *steps, steps});
}

static void choose(const char *name)
{
    work = strcmp(name, "scan") == 0     ? scan
           : strcmp(name, "grind") == 0  ? grind
           : strcmp(name, "rare") == 0   ? reach_rare
           : strcmp(name, "jumped") == 0 ? grind_after_jump
           : strcmp(name, "helped") == 0 ? await_room
                                         : doze;
}

int main(int argc, char **argv)
{
    const int has_helper = strcmp(argv[1], "helped") == 0;
    const char *manner = argc > 2 ? argv[2] : "";
    pthread_t timer, helper;
    int status = 0;

    choose(argv[1]);
    if (strcmp(manner, "sandboxed") == 0)
        sandbox();
    if (strcmp(manner, "attached") == 0) {
        puts("ready");
        fflush(stdout);
        getchar();
    }
    for (int i = 0; i < 2000; i++) {
        handle(0);
        for (int j = 0; has_helper && j < 100; j++)
            make_room(0);
    }
    if (strcmp(manner, "forked") == 0 && fork() != 0)
        return wait(&status) < 0 || status != 0;
    handle(0);
    /* The kernel is slow to set up its first perf event. */
    usleep(60000);
    pthread_create(&timer, NULL, end_later, NULL);
    if (has_helper)
        pthread_create(&helper, NULL, compact, NULL);
    handle(1);
    pthread_join(timer, NULL);
    if (has_helper)
        pthread_join(helper, NULL);
    return interruptions;
}
