/* The control socket, and who may use it. */
#ifndef SLED_CONTROL_SOCKET_H
#define SLED_CONTROL_SOCKET_H

#include "common/abi/control.h"

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

struct control_client {
    struct sockaddr_un address;
    socklen_t address_size;
    bool admitted;
};

/* Makes the socket, unless it is still there. False after a message. */
bool control_socket_keep(void);
void control_socket_close(void);
const char *control_socket_name(void);

/* Sleeps until a datagram comes or, if `briefly`, for a moment at most. Returns its whole size,
   which may be more than fits, or minus the error. */
long control_socket_receive(struct sled_control_packet *packet, struct control_client *client,
                            bool briefly);

/* Never waits: a client that does not read loses its reply. */
void control_socket_reply(const struct control_client *client, const void *bytes, size_t size);

/* From another thread: ends the sleep. */
void control_socket_wake(void);

#endif
