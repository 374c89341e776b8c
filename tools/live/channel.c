/* Anyone can give a socket any name. So each likely one is only greeted, and the command goes to
   the name in the reply that the kernel says came from the process. */
#include "live/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "live/attach.h"
#include "live/process.h"
#include "util/cli.h"
#include "util/clock.h"

enum {
    HELLO_SECONDS = 5,
    COMMAND_SECONDS = 120,
    GLANCE_MS = 100,
};

typedef ARRAY(char *) name_list;

static struct {
    struct sled_control_packet packet;
    char ends[3]; /* for its strings, whatever was sent */
} latest;

static name_list likely_names(const struct channel *channel)
{
    const long inner_pid = process_number(channel->pid, "NSpid");
    char *path = xalloc_format("%s/net/unix", channel->folder);
    char *prefix =
        xalloc_format(" @" SLED_CONTROL_PREFIX "%ld.", inner_pid > 0 ? inner_pid : channel->pid);
    FILE *sockets = fopen(path, "re");
    name_list names = {0};
    char line[512];

    while (sockets && fgets(line, sizeof line, sockets)) {
        const char *found = strstr(line, prefix);

        if (found)
            *ARRAY_PUSH(&names) = xalloc_format("%.*s", (int)strcspn(found + 2, "\n"), found + 2);
    }
    if (sockets)
        fclose(sockets);
    free(prefix);
    free(path);
    return names;
}

static void free_names(const name_list *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
}

/* A process that is exiting has closed its socket before it counts as ended, and one that execs
   lives on without it. */
static bool has_left(const struct channel *channel)
{
    if (!process_is_alive(channel->pid))
        return true;

    const name_list names = likely_names(channel);

    free_names(&names);
    return !names.count;
}

/* Abstract names belong to a network namespace. */
static bool enter_network(const struct channel *channel)
{
    if (!process_differs(channel->folder, "ns/net"))
        return true;

    char *path = xalloc_format("%s/ns/net", channel->folder);
    const int namespace = open(path, O_RDONLY | O_CLOEXEC);
    const bool entered = namespace >= 0 && setns(namespace, CLONE_NEWNET) == 0;

    if (!entered)
        cli_warn("%d: cannot enter its network namespace: %s; run sledctl as root, or inside it",
                 channel->pid, strerror(errno));
    if (namespace >= 0)
        close(namespace);
    free(path);
    return entered;
}

static int make_socket(void)
{
    const int file = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), on = 1;
    const struct sockaddr any_name = {.sa_family = AF_UNIX};
    const struct timeval limit = {.tv_sec = HELLO_SECONDS};

    if (file < 0 || setsockopt(file, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0 ||
        setsockopt(file, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) != 0 ||
        bind(file, &any_name, sizeof any_name.sa_family) != 0)
        cli_fail("cannot make a Unix socket: %s", strerror(errno));
    return file;
}

static struct sled_control_packet request_for(enum sled_control_command command, const char *text)
{
    struct sled_control_packet request = {
        .header = {SLED_CONTROL_MAGIC, SLED_CONTROL_VERSION, (uint16_t)command, 0}};

    if (strlen(text) >= sizeof request.text)
        cli_usage_error("the arguments are longer than 32K; use globs to shorten them");
    memcpy(request.text, text, strlen(text) + 1);
    return request;
}

static bool send_request(int file, const char *name, enum sled_control_command command,
                         const char *text)
{
    const struct sled_control_packet request = request_for(command, text);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = strnlen(name, sizeof address.sun_path - 1);

    memcpy(address.sun_path + 1, name, length);
    return sendto(file, &request, sizeof request.header + strlen(text) + 1, MSG_NOSIGNAL,
                  (const struct sockaddr *)&address,
                  (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)) >= 0;
}

/* Whether a datagram came, and was the process's answer to `command`. */
static bool receive(const struct channel *channel, enum sled_control_command command,
                    struct sled_control_packet *packet, size_t size)
{
    _Alignas(struct cmsghdr) char extra[CMSG_LEN(sizeof(struct ucred))];
    struct iovec bytes = {memset(packet, 0, size), sizeof *packet};
    struct msghdr received = {
        .msg_iov = &bytes, .msg_iovlen = 1, .msg_control = extra, .msg_controllen = sizeof extra};
    struct ucred sender;

    if (poll(&(struct pollfd){channel->socket, POLLIN, 0}, 1, GLANCE_MS) <= 0 ||
        recvmsg(channel->socket, &received, MSG_DONTWAIT) < (ssize_t)sizeof packet->header ||
        received.msg_controllen < sizeof extra)
        return false;
    memcpy(&sender, extra + CMSG_LEN(0), sizeof sender);
    return sender.pid == channel->pid && packet->header.command == command;
}

static enum channel_status decode(pid_t pid, const struct sled_control_packet *packet,
                                  struct reply *reply)
{
    if (packet->header.result == SLED_CONTROL_REFUSED) {
        cli_warn("%d: permission denied; run sledctl as the process's own user, or as root", pid);
        return CHANNEL_FAILED;
    }
    if (packet->header.version != SLED_CONTROL_VERSION ||
        packet->header.result > SLED_CONTROL_ALREADY) {
        cli_warn("%d: it runs another version of Sled; use the sledctl that came with that", pid);
        return CHANNEL_FAILED;
    }
    reply->result = (enum sled_control_result)packet->header.result;
    reply->path = packet->text;
    reply->report = reply->path + strlen(reply->path) + 1;
    reply->messages = reply->report + strlen(reply->report) + 1;
    return CHANNEL_READY;
}

static enum channel_status await(const struct channel *channel, enum sled_control_command command,
                                 struct reply *reply)
{
    const bool is_hello = command == SLED_CONTROL_HELLO;
    const uint64_t deadline =
        monotonic_ns() + (is_hello ? HELLO_SECONDS : COMMAND_SECONDS) * NS_PER_SECOND;

    for (bool alive = true; monotonic_ns() <= deadline; alive = !has_left(channel)) {
        if (receive(channel, command, &latest.packet, sizeof latest.packet))
            return decode(channel->pid, &latest.packet, reply);
        if (!alive)
            return CHANNEL_ABSENT;
    }
    cli_warn(is_hello ? "%d: no answer, so nothing was done; it may be stopped, or busy with "
                        "another command"
                      : "%d: no answer, but the command may yet be carried out; ask for its status",
             channel->pid);
    return CHANNEL_FAILED;
}

static enum channel_status greet(struct channel *channel, const name_list *names)
{
    struct reply reply;
    bool awaited = false;

    if (!enter_network(channel))
        return CHANNEL_FAILED;
    channel->socket = make_socket();
    for (size_t i = 0; i < names->count; i++)
        awaited |= send_request(channel->socket, names->items[i], SLED_CONTROL_HELLO, "") ||
                   errno == EAGAIN;
    if (!awaited && has_left(channel))
        return CHANNEL_ABSENT;
    if (!awaited) {
        cli_warn("%d: cannot reach its socket; run sledctl as root", channel->pid);
        return CHANNEL_FAILED;
    }

    const enum channel_status status = await(channel, SLED_CONTROL_HELLO, &reply);

    if (status == CHANNEL_READY)
        channel->name = xalloc_string(reply.report);
    return status;
}

enum channel_status channel_open(struct channel *channel, pid_t pid, bool may_attach)
{
    char *folder = process_thread_folder(pid, SLED_CONTROL_THREAD);

    *channel = (struct channel){
        .pid = pid,
        .socket = -1,
        .folder = folder,
        .sees_other_files = process_differs(folder, "ns/mnt") || process_differs(folder, "root"),
    };

    const name_list names = likely_names(channel);
    const enum channel_status status = names.count ? greet(channel, &names)
                                       : may_attach && attach_is_worth_trying(pid) ? CHANNEL_READY
                                                                                   : CHANNEL_ABSENT;

    free_names(&names);
    return status;
}

static enum channel_status ask_by_attaching(pid_t pid, enum sled_control_command command,
                                            const char *text, struct reply *reply)
{
    const struct sled_control_packet request = request_for(command, text);
    const enum attach_outcome outcome = attach_ask(pid, &request, &latest.packet);

    return outcome == ATTACH_ANSWERED ? decode(pid, &latest.packet, reply)
           : outcome == ATTACH_ABSENT ? CHANNEL_ABSENT
                                      : CHANNEL_FAILED;
}

enum channel_status channel_ask(const struct channel *channel, enum sled_control_command command,
                                const char *text, struct reply *reply)
{
    if (!channel->name)
        return ask_by_attaching(channel->pid, command, text, reply);
    if (send_request(channel->socket, channel->name, command, text))
        return await(channel, command, reply);
    if (errno == ECONNREFUSED || errno == EPIPE)
        return CHANNEL_ABSENT;
    cli_warn("%d: cannot send the command: %s; try again", channel->pid, strerror(errno));
    return CHANNEL_FAILED;
}

void channel_close(struct channel *channel)
{
    if (channel->socket >= 0)
        close(channel->socket);
    free(channel->name);
    free(channel->folder);
}

void channel_relay(const struct channel *channel, const struct reply *reply)
{
    char *copy = xalloc_string(reply->messages), *rest = NULL;

    for (const char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        cli_warn("%d: %s", channel->pid, line);
    free(copy);
}
