/* A server for sledctl's tests. It obeys a letter on each line of its input, and answers each with
   a number. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))
#define UNTRACED __attribute__((no_instrument_function))

enum {
    USER = 4321,
    DESCRIPTORS = 1024,
    SET_MDWE = 65,
};

static volatile int sink;
static void *library;
static int orders[2], results[2], workers[2][2], worker_count;

TRACED static void parse(void)
{
    sink++;
}

TRACED static int handle(void)
{
    parse();
    parse();
    return ++sink;
}

UNTRACED static int fork_worker(void)
{
    char byte = 0;

    if (pipe(orders) != 0 || pipe(results) != 0)
        abort();

    const pid_t pid = fork();

    if (pid == 0) {
        close(orders[1]);
        while (write(results[1], "", 1) == 1 && read(orders[0], &byte, 1) == 1)
            handle();
        exit(0);
    }
    workers[worker_count][0] = results[0];
    workers[worker_count++][1] = orders[1];
    return read(results[0], &byte, 1) == 1 ? pid : -1;
}

/* The first worker handles two requests, and the second three. */
UNTRACED static int work(void)
{
    char byte = 0;

    for (int worker = 0; worker < worker_count; worker++)
        for (int i = 0; i < worker + 2; i++)
            if (write(workers[worker][1], "", 1) != 1 || read(workers[worker][0], &byte, 1) != 1)
                abort();
    handle();
    return 0;
}

/* Puts a file on every descriptor that is open, but the standard ones. */
UNTRACED static int reuse_descriptors(void)
{
    const int file = open("own", O_WRONLY | O_CREAT, 0600);
    int count = 0;

    for (int number = 3; number < DESCRIPTORS; number++)
        count += number != file && fcntl(number, F_GETFD) >= 0 && dup2(file, number) == number;
    return count;
}

/* Opens ./library.so, or closes it. */
UNTRACED static int toggle_library(void)
{
    if (library)
        dlclose(library);
    library = library ? NULL : dlopen("./library.so", RTLD_NOW);
    return library != NULL;
}

static void *serve(void *unused);

UNTRACED static int leave_to_thread(void)
{
    pthread_t thread;

    if (puts("0") < 0 || fflush(stdout) != 0 || pthread_create(&thread, NULL, serve, NULL) != 0)
        return -1;
    pthread_exit(NULL);
}

UNTRACED static int obey(char letter)
{
    switch (letter) {
    case 'w':
        return work();
    case 'f':
        return fork_worker();
    case 'l':
        return toggle_library();
    case 'x':
        return ((int (*)(void))dlsym(library, "run"))();
    case 'o':
        return dup(0);
    case 'c':
        closefrom(3);
        return 0;
    case 'r':
        return reuse_descriptors();
    case 'u':
        return setuid(USER);
    case 'e':
        return seteuid(USER);
    case 'm':
        return prctl(SET_MDWE, 1, 0, 0, 0);
    case 't':
        return leave_to_thread();
    default:
        return getpid();
    }
}

UNTRACED static void *serve(void *unused)
{
    char line[16];

    while (fgets(line, sizeof line, stdin)) {
        printf("%d\n", obey(line[0]));
        fflush(stdout);
    }
    while (worker_count--) {
        close(workers[worker_count][1]);
        wait(NULL);
    }
    return unused;
}

UNTRACED static void say_goodbye(void)
{
    puts("goodbye");
}

UNTRACED int main(void)
{
    atexit(say_goodbye);
    serve(NULL);
    return 0;
}
