/* values WHICH COUNT: calls that function COUNT times, and prints the nanoseconds per call. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NEVER __attribute__((no_instrument_function))
#define WHOLE __attribute__((noipa))

/* They lie too far apart for one system call to read two. */
struct command {
    _Alignas(512) long arity;
};

struct client {
    _Alignas(512) const struct command *command;
};

struct request {
    _Alignas(512) const struct client *client;
    long id;
};

WHOLE long add(long a, long b)
{
    return a + b;
}

WHOLE long look_up(const char *key)
{
    return *key;
}

WHOLE long handle(const struct request *request)
{
    return request->id;
}

NEVER static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

NEVER int main(int argc, char **argv)
{
    static const struct command command = {3};
    static const struct client client = {&command};
    static const struct request request = {&client, 57};

    if (argc != 3)
        return 2;

    const long count = atol(argv[2]);
    const double start = now_ns();

    if (strcmp(argv[1], "add") == 0)
        for (long left = count; left > 0; left--)
            add(left, 3);
    else if (strcmp(argv[1], "look_up") == 0)
        for (long left = count; left > 0; left--)
            look_up("user:57");
    else if (strcmp(argv[1], "handle") == 0)
        for (long left = count; left > 0; left--)
            handle(&request);
    else
        for (long left = count; left > 0; left--)
            getppid();
    printf("%f\n", (now_ns() - start) / (double)count);
    return 0;
}
