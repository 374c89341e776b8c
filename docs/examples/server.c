/* The tutorial's server: a thread for each connection, on a loopback port that it prints. A request
   is a number, and the reply is a score for the text that the number stands for. Request 0 ends it.
   One request in 20,000 stalls. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A program this small would otherwise be inlined into one function. */
#define KEPT __attribute__((noinline))

enum {
    WORDS = 400,
    WEIGHTS = 1024,
    WEIGHTS_LIFETIME = 20000, /* in requests */
    RELOAD_MICROSECONDS = 500000,
};

static __thread uint32_t weights[WEIGHTS];
static int listener;

KEPT static uint32_t next_word(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return *state;
}

KEPT static void parse_text(uint32_t id, uint32_t *words)
{
    for (int i = 0; i < WORDS; i++)
        words[i] = next_word(&id);
}

KEPT static uint32_t hash_word(uint32_t word)
{
    uint32_t hash = 2166136261;

    for (; word; word /= 26)
        hash = (hash ^ word % 26) * 16777619;
    return hash;
}

static void fill_weights(void)
{
    for (uint32_t i = 0; i < WEIGHTS; i++)
        weights[i] = i * i % 97;
}

/* The stall. The sleep stands for a slow disk. */
KEPT static void reload_weights(void)
{
    usleep(RELOAD_MICROSECONDS);
    fill_weights();
}

KEPT static uint32_t score_text(uint32_t id, const uint32_t *words)
{
    uint32_t score = 0;

    if (id % WEIGHTS_LIFETIME == 0)
        reload_weights();
    for (int i = 0; i < WORDS; i++)
        score += weights[hash_word(words[i]) % WEIGHTS];
    return score;
}

KEPT static int handle_request(uint32_t id, int connection)
{
    uint32_t words[WORDS];

    parse_text(id, words);

    const uint32_t score = score_text(id, words);

    return send(connection, &score, sizeof score, MSG_NOSIGNAL) == sizeof score;
}

static void *serve(void *accepted)
{
    const int connection = *(int *)accepted;
    uint32_t id;

    free(accepted);
    fill_weights();
    while (recv(connection, &id, sizeof id, MSG_WAITALL) == sizeof id) {
        if (id == 0)
            shutdown(listener, SHUT_RDWR);
        else if (!handle_request(id, connection))
            break;
    }
    close(connection);
    return NULL;
}

int main(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;

    listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
        perror("server");
        return 1;
    }
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    for (int connection; (connection = accept(listener, NULL, NULL)) >= 0;) {
        int *const accepted = malloc(sizeof *accepted);
        pthread_t thread;

        if (!accepted)
            return 1;
        *accepted = connection;
        if (pthread_create(&thread, NULL, serve, accepted) != 0)
            return 1;
        pthread_detach(thread);
    }
    return 0;
}
