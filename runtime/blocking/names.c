/* Names descriptors through /proc, and sockets by their addresses. */
#include "blocking/names.h"

#include "common/text/text.h"
#include "os/system.h"

#include <errno.h>
#include <limits.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/un.h>

enum {
    IPV6_GROUPS = 8,
};

union address {
    sa_family_t family;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
    struct sockaddr_un local;
};

static void keep_end(char name[NAME_SIZE], const char *bytes, size_t length)
{
    static const char cut[] = "...";
    struct text text = text_in(name, NAME_SIZE);
    const size_t kept = length < NAME_SIZE ? length : NAME_SIZE - sizeof cut;

    if (kept < length)
        text_format(&text, cut);
    text_add(&text, bytes + length - kept, kept);
}

static unsigned big_endian_16(const void *number)
{
    const uint8_t *bytes = number;

    return (unsigned)bytes[0] << 8 | bytes[1];
}

static void add_ipv4(struct text *text, const uint8_t *bytes)
{
    text_format(text, "%u.%u.%u.%u", bytes[0], bytes[1], bytes[2], bytes[3]);
}

/* The longest run of two or more zero groups becomes "::". */
static void add_ipv6(struct text *text, const uint8_t *bytes)
{
    size_t gap = IPV6_GROUPS, gap_length = 1, run = 0;

    for (size_t i = 0; i < IPV6_GROUPS; i++) {
        run = big_endian_16(bytes + 2 * i) ? 0 : run + 1;
        if (run > gap_length) {
            gap = i + 1 - run;
            gap_length = run;
        }
    }
    text_format(text, "[");
    for (size_t i = 0; i < IPV6_GROUPS; i++) {
        if (i == gap)
            text_format(text, "::");
        else if (i < gap || i >= gap + gap_length)
            text_format(text, "%s%x", i && i != gap + gap_length ? ":" : "",
                        big_endian_16(bytes + 2 * i));
    }
    text_format(text, "]");
}

/* False, and adds nothing, for an unnamed socket or another family. `address` is zero past `size`.
 */
static bool add_address(struct text *text, const union address *address, size_t size)
{
    const size_t path_offset = offsetof(struct sockaddr_un, sun_path);
    const uint8_t *ipv6 = address->ipv6.sin6_addr.s6_addr;

    if (address->family == AF_UNIX && size > path_offset) {
        const char *path = address->local.sun_path;
        const int is_abstract = !path[0];

        text_format(text, "unix:%s%.*s", is_abstract ? "@" : "",
                    (int)sizeof address->local.sun_path - is_abstract, path + is_abstract);
        return true;
    }
    if (address->family == AF_INET)
        add_ipv4(text, (const uint8_t *)&address->ipv4.sin_addr);
    else if (address->family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address->ipv6.sin6_addr))
        add_ipv4(text, ipv6 + sizeof(struct in6_addr) - sizeof(struct in_addr));
    else if (address->family == AF_INET6)
        add_ipv6(text, ipv6);
    else
        return false;
    text_format(text, ":%u", big_endian_16(&address->ipv4.sin_port));
    return true;
}

/* By its peer, or if that has no name, by its own address. False if it is no socket. */
static bool name_socket(char name[NAME_SIZE], int socket)
{
    struct text text = text_in(name, NAME_SIZE);
    union address own, peer;
    socklen_t own_size = sizeof own, peer_size = sizeof peer;

    memset(&own, 0, sizeof own);
    memset(&peer, 0, sizeof peer);

    const int error = sys_getpeername(socket, &peer, &peer_size);

    if (!error && add_address(&text, &peer, peer_size))
        return true;
    if (error == -ENOTSOCK || error == -EBADF || sys_getsockname(socket, &own, &own_size))
        return false;
    /* This still answers once a connection has been reset, but only for the exact size. */
    peer_size = own_size < sizeof peer ? own_size : sizeof peer;
    if (own.family != AF_UNIX &&
        !sys_getsockopt(socket, SOL_SOCKET, SO_PEERNAME, &peer, &peer_size) &&
        add_address(&text, &peer, peer_size))
        return true;
    text_format(&text, "local ");
    return add_address(&text, &own, own_size);
}

void name_descriptor(char name[NAME_SIZE], int descriptor)
{
    char link[48], target[PATH_MAX];
    struct text text = text_in(link, sizeof link);

    /* First, since /proc takes several times as long. */
    if (name_socket(name, descriptor))
        return;
    /* A thread may have descriptors of its own, and may outlive the main one. */
    text_format(&text, "/proc/thread-self/fd/%d", descriptor);

    const ssize_t length = sys_readlink(link, target, sizeof target);

    keep_end(name, target, length > 0 ? (size_t)length : 0);
}

void name_text(char name[NAME_SIZE], const char *text, bool is_trusted)
{
    name[0] = '\0';
    for (size_t length = 0; text && length < PATH_MAX; length++) {
        const uintptr_t next = (uintptr_t)(text + length);
        const bool is_new_page = !length || next == round_down(next, page_size);

        if (!is_trusted && is_new_page && !system_readable(next))
            return;
        if (!text[length]) {
            keep_end(name, text, length);
            return;
        }
    }
}

void name_address(char name[NAME_SIZE], const void *address, size_t size, bool is_trusted)
{
    struct text text = text_in(name, NAME_SIZE);
    const uintptr_t start = (uintptr_t)address;
    union address copy;

    size = size < sizeof copy ? size : sizeof copy;
    if (!address || !size ||
        (!is_trusted && !(system_readable(start) && system_readable(start + size - 1))))
        return;
    memset(&copy, 0, sizeof copy);
    memcpy(&copy, address, size);
    add_address(&text, &copy, size);
}
