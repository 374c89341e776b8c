/* A datagram socket, since a thread asleep in accept reserves the program's lowest free descriptor.
   One asleep in recvmsg takes none, and keeps the socket working even if the program closes it. */
#include "control/socket.h"

#include "os/clock.h"
#include "os/file_identity.h"
#include "os/message.h"
#include "os/system.h"
#include "common/text/text.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/stat.h>

enum {
    /* How the kernel shows a user who has no id in this user namespace. */
    UNMAPPED_USER = 65534,
};

static struct {
    int descriptor;
    struct file_identity identity;
    struct sockaddr_un address;
    socklen_t address_size;
} control = {.descriptor = -1};

static bool is_ours(void)
{
    return file_is(control.descriptor, control.identity);
}

static int new_socket(void)
{
    const int file = sys_socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    return file < 0 ? file : system_raise_descriptor(file);
}

static long bind_to_new_name(int file)
{
    struct text name = text_in(control.address.sun_path + 1, sizeof control.address.sun_path - 1);
    uint64_t random = clock_read(CLOCK_MONOTONIC);

    sys_getrandom(&random, sizeof random, GRND_NONBLOCK);
    text_format(&name, SLED_CONTROL_PREFIX "%d.%lx", sys_getpid(), random);
    control.address.sun_family = AF_UNIX;
    control.address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + name.length);
    return sys_bind(file, &control.address, control.address_size);
}

bool control_socket_keep(void)
{
    if (is_ours())
        return true;

    const int on = 1;
    const int file = new_socket();
    long error = file < 0 ? file : sys_setsockopt(file, SOL_SOCKET, SO_PASSCRED, &on, sizeof on);

    if (!error)
        error = bind_to_new_name(file);
    if (!error)
        error = file_identify(file, &control.identity);
    if (error && file >= 0)
        sys_close(file);
    if (error)
        message("control=1: cannot make a Unix socket (%s); sledctl will not reach this process",
                system_error(error));
    control.descriptor = error ? -1 : file;
    return !error;
}

void control_socket_close(void)
{
    if (is_ours())
        sys_close(control.descriptor);
    control.descriptor = -1;
}

const char *control_socket_name(void)
{
    return control.address.sun_path + 1;
}

static bool every_user_is_mapped(void)
{
    static const char all[] = " 4294967295\n";
    char map[64];
    const long length = system_read_file("/proc/thread-self/uid_map", map, sizeof map);

    return length >= (long)strlen(all) && strcmp(map + length - strlen(all), all) == 0;
}

/* Asked anew each time, since a process may drop its privileges. One that could take them back, or
   that got some from its file, is not its user's to command. */
static bool admits(uid_t user)
{
    uid_t real = 0, effective = 0, saved = 0;

    sys_getresuid(&real, &effective, &saved);
    return user == 0 ||
           (user == real && user == effective && user == saved && !getauxval(AT_SECURE) &&
            (user != UNMAPPED_USER || every_user_is_mapped()));
}

long control_socket_receive(struct sled_control_packet *packet, struct control_client *client,
                            bool briefly)
{
    /* With a time limit, an interrupted call is not restarted on what may by then be the program's
       descriptor. */
    const struct timeval limit = {briefly ? 0 : 365 * 86400, briefly ? 100000 : 0};
    /* It has no space for descriptors, so the kernel drops any that were sent. */
    struct {
        _Alignas(struct cmsghdr) char header[CMSG_LEN(0)];
        struct ucred sender;
    } extra = {.sender.uid = (uid_t)-1};
    struct iovec bytes = {packet, sizeof *packet};
    struct msghdr received = {.msg_name = &client->address,
                              .msg_namelen = sizeof client->address,
                              .msg_iov = &bytes,
                              .msg_iovlen = 1,
                              .msg_control = &extra,
                              .msg_controllen = sizeof extra};

    sys_setsockopt(control.descriptor, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);

    const long size = sys_recvmsg(control.descriptor, &received, MSG_TRUNC);

    client->address_size = received.msg_namelen;
    client->admitted = size >= 0 && admits(extra.sender.uid);
    return size;
}

/* Unread datagrams count against the socket that sent them. So each gets a socket of its own, if it
   `matters`, and no client can use up another's buffer space. */
static void send_to(const struct sockaddr_un *address, socklen_t address_size, const void *bytes,
                    size_t size, bool matters)
{
    const int own = matters ? new_socket() : -1;

    if (own >= 0 || is_ours())
        sys_sendto(own >= 0 ? own : control.descriptor, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL,
                   address, address_size);
    if (own >= 0)
        sys_close(own);
}

void control_socket_reply(const struct control_client *client, const void *bytes, size_t size)
{
    if (client->address_size > sizeof client->address.sun_family)
        send_to(&client->address, client->address_size, bytes, size, client->admitted);
}

void control_socket_wake(void)
{
    send_to(&control.address, control.address_size, "", 0, true);
}
