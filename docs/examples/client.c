/* client PORT COUNT: sends server.c the requests 1 to COUNT over two connections, and prints the
   sum of the replies. With a COUNT of 0, it tells the server to end. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static uint16_t port;
static uint32_t count;
static atomic_uint sent, sum;

static int connect_to_server(void)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int connection = socket(AF_INET, SOCK_STREAM, 0);

    if (connection < 0 ||
        connect(connection, (const struct sockaddr *)&address, sizeof address) != 0) {
        perror("client");
        _exit(1);
    }
    return connection;
}

static void *send_requests(void *unused)
{
    const int connection = connect_to_server();

    for (uint32_t id, score; (id = ++sent) <= count; sum += score) {
        if (send(connection, &id, sizeof id, MSG_NOSIGNAL) != sizeof id ||
            recv(connection, &score, sizeof score, MSG_WAITALL) != sizeof score) {
            fputs("client: the server has gone\n", stderr);
            _exit(1);
        }
    }
    close(connection);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t other;

    if (argc != 3) {
        fputs("usage: client PORT COUNT\n", stderr);
        return 2;
    }
    port = (uint16_t)strtoul(argv[1], NULL, 10);
    count = (uint32_t)strtoul(argv[2], NULL, 10);
    if (count == 0)
        return send(connect_to_server(), &count, sizeof count, MSG_NOSIGNAL) != sizeof count;
    if (pthread_create(&other, NULL, send_requests, NULL) != 0)
        return 1;
    send_requests(NULL);
    pthread_join(other, NULL);
    printf("%u\n", sum);
    return 0;
}
