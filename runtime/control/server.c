/* The server's life. It is a thread of libc's, so that it changes user with the program, and can
   load a collector. */
#include "control/server.h"

#include "control/commands.h"
#include "control/socket.h"
#include "lifecycle/own_thread.h"
#include "os/environment.h"
#include "os/message.h"
#include "os/signals.h"

#include <errno.h>
#include <string.h>

static void serve(void);

static struct own_thread server = {
    .name = SLED_CONTROL_THREAD, .body = serve, .wake = control_socket_wake};

static bool is_understood(const struct sled_control_packet *request, size_t size)
{
    return size > sizeof request->header && size <= sizeof *request &&
           request->text[size - sizeof request->header - 1] == '\0' &&
           request->header.version == SLED_CONTROL_VERSION &&
           request->header.command < SLED_CONTROL_COMMANDS;
}

static void answer(const struct sled_control_packet *request, size_t size,
                   const struct control_client *client)
{
    static struct sled_control_packet reply;
    size_t text_size = 0;

    if (size < sizeof request->header ||
        memcmp(request->header.magic, SLED_CONTROL_MAGIC, sizeof request->header.magic) != 0)
        return;
    reply.header = (struct sled_control_header){
        SLED_CONTROL_MAGIC, SLED_CONTROL_VERSION, request->header.command,
        client->admitted ? SLED_CONTROL_NOT_UNDERSTOOD : SLED_CONTROL_REFUSED};
    if (client->admitted && is_understood(request, size)) {
        /* A command may call the program's own malloc, through the loader. */
        own_thread_ignore_calls();
        text_size = control_command_run(request, control_socket_name(), &reply);
    }
    control_socket_reply(client, &reply, sizeof reply.header + text_size);
}

/* False if it cannot go on. */
static bool serve_one(bool briefly)
{
    static struct sled_control_packet request;
    struct control_client client = {0};
    const long size = control_socket_receive(&request, &client, briefly);

    if (size == -EPERM || size == -EACCES || size == -ENOSYS) {
        message("control=1: cannot read the socket (%s); sledctl will not reach this process",
                system_error(size));
        return false;
    }
    if (size < 0)
        return true;
    if (!control_socket_keep())
        return false;
    answer(&request, (size_t)size, &client);
    return true;
}

static void serve(void)
{
    environment_use_copy(true);
    for (bool going = true; going;) {
        const bool may_be_last = own_thread_may_be_last(&server);

        going = !own_thread_is_last(&server) && control_socket_keep() && serve_one(may_be_last);
    }
    environment_use_copy(false);
    control_socket_close();
}

static bool start_server(void)
{
    if (!control_socket_keep())
        return false;

    const int error = own_thread_start(&server);

    if (error) {
        message("control=1: cannot start a thread (%s); sledctl will not reach this process",
                system_error(-error));
        control_socket_close();
    }
    return !error;
}

static void start_in_child(void)
{
    const int error_number = errno;

    control_socket_close();
    start_server();
    errno = error_number;
}

void control_serve(bool in_forked_children)
{
    static bool begun;

    if (__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        return;

    const signal_mask mask = signals_block();

    environment_copy();
    signals_restore(mask);
    own_threads_prepare();
    if (pthread_atfork(NULL, NULL, in_forked_children ? start_in_child : control_socket_close) != 0)
        message("control=1: out of memory; sledctl will not reach this process");
    else if (start_server())
        own_thread_await(&server);
}

bool control_may_allocate(void)
{
    return !(own_threads_are_unseen_by_tsan() && environment_uses_copy());
}
