/* Calls on files, sockets and processes, whose counts and names are known from the source. */
#define _GNU_SOURCE
#include "asleep.h"
#include "scenario.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>

static volatile size_t four = 4;
static volatile int read_only = O_RDONLY;

SCENARIO void files(void)
{
    char bytes[8];
    struct stat status;
    struct flock range = {.l_type = F_WRLCK};

    umask(0);

    int file = open("log", O_CREAT | O_RDWR, 0641);

    for (int i = 0; i < 3; i++)
        assert(write(file, "abcd", 4) == 4);
    assert(pwrite64(file, "efgh", 4, (off64_t)1 << 32) == 4);
    assert(pread64(file, bytes, four, (off64_t)1 << 32) == 4 && !memcmp(bytes, "efgh", 4));
    assert(!ftruncate(file, 8) && !fdatasync(file));
    assert(!fcntl(file, F_SETFD, FD_CLOEXEC) && fcntl(file, F_GETFD) == FD_CLOEXEC);
    assert(!fcntl(file, F_SETLKW, &range));
    assert(!close(file) && !rename("log", "old"));
    assert(!stat("old", &status) && (status.st_mode & 0777) == 0641);
    assert(open("log", read_only) == -1 && errno == ENOENT);
    file = openat(AT_FDCWD, "old", read_only);
    errno = EDOM;
    assert(read(file, bytes, four) == 4 && errno == EDOM);
    assert(write(file, "x", 1) == -1 && errno == EBADF);
    assert(!unlink("old"));
}

SCENARIO void bad_pointers(void)
{
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *volatile bad = pages + page;

    assert(!mprotect(bad, page, PROT_NONE));
    memset(pages, 'a', page);
    assert(open(bad, O_RDONLY) == -1 && errno == EFAULT);
    assert(unlink(bad - 9) == -1 && errno == EFAULT);
    assert(connect(-1, (void *)(bad - 2), 16) == -1);
    memcpy(pages + 1000, "/end", sizeof "/end");
    assert(rmdir(pages) == -1 && errno == ENAMETOOLONG);
}

static int create(const char *path)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_CREAT | O_RDWR, 0600);
}

SCENARIO void reuse(void)
{
    const int file = create("first");

    assert(!fsync(file) && !fclose(fdopen(file, "w")));
    assert(create("second") == file && !fsync(file) && !syscall(SYS_close, file));
    assert(create("third") == file && !fsync(file));
    assert(dup2(create("fourth"), file) == file && !fsync(file));
}

static int ends[2];

TRACED static void *reader(void *unused)
{
    char byte;

    become_sleeper();
    assert(read(ends[0], &byte, 1) == 1);
    return unused;
}

SCENARIO void reuse_meanwhile(void)
{
    assert(!pipe(ends));

    const pthread_t thread = start_thread(reader, NULL);

    until_asleep_on((uintptr_t)ends[0], 1);
    assert(dup2(create("innocent"), ends[0]) == ends[0]);
    assert(syscall(SYS_write, ends[1], "x", 1) == 1);
    pthread_join(thread, NULL);
}

/* Quick calls use up the allowance of names, and then a slow and a failed one follow. */
SCENARIO void busy(void)
{
    const int file = create("quick");

    for (int i = 0; i < 20000; i++)
        assert(pwrite(file, "x", 1, 0) == 1);
    assert(ftruncate(file, -1) == -1 && !pipe(ends));

    const pthread_t thread = start_thread(reader, NULL);

    until_asleep_on((uintptr_t)ends[0], 1);
    syscall(SYS_nanosleep, &(struct timespec){0, 1000000}, NULL);
    assert(syscall(SYS_write, ends[1], "x", 1) == 1);
    pthread_join(thread, NULL);
}

/* Prints the ports of the server and the client. */
TRACED static void converse(struct sockaddr *address, socklen_t size)
{
    const int server = socket(address->sa_family, SOCK_STREAM, 0);
    const int client = socket(address->sa_family, SOCK_STREAM, 0);
    struct sockaddr_in server_address;
    struct sockaddr_in6 own = {0};
    socklen_t own_size = sizeof own;
    char byte;

    assert(!bind(server, address, size) && !listen(server, 1));
    assert(!getsockname(server, address, &size) && !connect(client, address, size));
    assert(!getsockname(client, (void *)&own, &own_size));
    memcpy(&server_address, address, sizeof server_address);
    printf("%d %d\n", ntohs(server_address.sin_port), ntohs(own.sin6_port));

    const int accepted = accept(server, NULL, NULL);

    assert(recv(client, &byte, 1, MSG_DONTWAIT) == -1 && errno == EAGAIN);
    assert(send(client, "x", 1, 0) == 1 && poll(&(struct pollfd){accepted, POLLIN, 0}, 1, -1) == 1);
    /* With a byte unread, this resets the connection. */
    syscall(SYS_close, accepted);
    assert(recv(client, &byte, 1, 0) == -1 && errno == ECONNRESET);
}

SCENARIO void ipv4(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};

    converse((void *)&address, sizeof address);
}

SCENARIO void local(void)
{
    struct sockaddr_un address = {AF_UNIX, "door"};

    converse((void *)&address, sizeof address);
}

/* Nothing is sent or asked of a server: the descriptor is bad, and the hosts are numbers. */
SCENARIO void addresses(void)
{
    static const char *const hosts[] = {"::1", "::ffff:127.0.0.1"};
    const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST};
    struct addrinfo *found;
    char host[64];

    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++) {
        struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_port = htons(80)};

        assert(inet_pton(AF_INET6, hosts[i], &address.sin6_addr) == 1);
        assert(sendto(-1, "x", 1, 0, (void *)&address, sizeof address) == -1);
    }
    assert(getaddrinfo("localhost", NULL, &numeric, &found) == EAI_NONAME);
    assert(!getaddrinfo("127.0.0.1", "7", &numeric, &found));
    assert(!getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, host + 32, 32,
                        NI_NUMERICHOST | NI_NUMERICSERV));
    assert(!strcmp(host, "127.0.0.1") && !strcmp(host + 32, "7"));
}

/* 1,000 lines of 10 bytes pass through a buffer of 4,096. */
SCENARIO void streams(void)
{
    static char buffer[4096];
    char line[200];
    FILE *stream = fopen("lines", "w");

    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    for (int i = 0; i < 1000; i++)
        assert(fwrite("123456789\n", 5, 2, stream) == 2);
    assert(!fflush(stream) && !fflush(stream) && !fclose(stream));
    stream = fopen("lines", "r");
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    for (int i = 0; i < 1000; i++)
        assert(fgets(line, sizeof line, stream));
    assert(!fgets(line, sizeof line, stream));
    stream = fopen("/dev/full", "w");
    assert(fputc('x', stream) == 'x' && fflush(stream) == EOF && errno == ENOSPC);
}

TRACED static void in_child(void)
{
    usleep(1);
}

SCENARIO void processes(void)
{
    char *const command[] = {"sh", "-c", "exit 3", NULL};
    int status;
    pid_t child = fork();

    if (!child) {
        in_child();
        _exit(1);
    }
    assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 1);
    child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (!child) {
        close(STDIN_FILENO); /* NOLINT(clang-analyzer-unix.Vfork): as programs do */
        _exit(2);
    }
    assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 2);
    assert(!posix_spawn(&child, "/bin/sh", NULL, NULL, command, NULL));
    assert(wait(&status) == child && WEXITSTATUS(status) == 3);
    assert(WEXITSTATUS(system("exit 4")) == 4); /* NOLINT(cert-env33-c): it is the subject */
}

SCENARIO void raw_child(void)
{
    int status;
    const long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

    if (!child)
        _exit(5);
    assert(waitpid((pid_t)child, &status, 0) == child && WEXITSTATUS(status) == 5);
}

static volatile sig_atomic_t ticks;

static void on_tick(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it is a plain system call */
    ticks += pwrite(ends[0], "x", 1, 0) == 1;
}

/* Prints how often the handler wrote. */
SCENARIO void interrupted(void)
{
    const struct itimerval often = {{0, 200}, {0, 200}}, never = {{0, 0}, {0, 0}};
    int writes = 0;

    ends[0] = create("handler");
    ends[1] = create("loop");
    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &often, NULL);
    for (; ticks < 200; writes++)
        assert(write(ends[1], "x", 1) == 1);
    setitimer(ITIMER_REAL, &never, NULL);
    printf("%d %d\n", ticks, writes);
}
