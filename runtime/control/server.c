/* The server's life. It is a thread of libc's, so that it changes user with the program, and can
   load a collector. */
#include "control/server.h"

#include "control/commands.h"
#include "control/socket.h"
#include "os/environment.h"
#include "os/loader.h"
#include "os/message.h"
#include "os/process_status.h"
#include "session/job.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>

typedef int thread_maker(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                         void *argument);

/* Every sanitizer has the first, and ThreadSanitizer the second. */
extern void any_sanitizer(void) __asm__("__sanitizer_set_report_path")
    __attribute__((weak, visibility("default")));
extern void thread_sanitizer(void) __asm__("__tsan_init")
    __attribute__((weak, visibility("default")));

/* Sanitizers are not told of the server. To them it would make every fork that of a program with
   threads, after which they forbid new ones, or cannot look for leaks. */
static thread_maker *make_unseen_thread;

static pthread_key_t starter_key;
static sigset_t starter_mask;
/* While the thread that started the server lives, the server is not the last. */
static bool starter_has_ended;

static void starter_ends(void *unused)
{
    (void)unused;
    __atomic_store_n(&starter_has_ended, true, __ATOMIC_RELEASE);
    control_socket_wake();
}

/* True also if there is no telling. A main thread that has ended is counted still, as a zombie. */
static bool is_last_thread(void)
{
    struct process_status status;

    return !process_status_read(&status) || status.state == '0' ||
           (status.state == 'Z' && status.threads == 2);
}

static bool is_understood(const struct sled_control_packet *request, size_t size)
{
    return size > sizeof request->header && size <= sizeof *request &&
           request->text[size - sizeof request->header - 1] == '\0' &&
           request->header.version == SLED_CONTROL_VERSION &&
           request->header.command < SLED_CONTROL_COMMANDS;
}

static void ignore_job(void *ignored)
{
    hot.thread->ignored = *(const bool *)ignored;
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
        job_run(ignore_job, &(bool){true});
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

static void *serve(void *unused)
{
    sys_prctl(PR_SET_NAME, SLED_CONTROL_THREAD);
    environment_use_copy(true);
    for (bool going = true; going;) {
        const bool may_be_last = __atomic_load_n(&starter_has_ended, __ATOMIC_ACQUIRE);

        if (may_be_last && is_last_thread()) {
            /* libc now runs the program's exit handlers here. */
            if (hot.thread)
                job_run(ignore_job, &(bool){false});
            pthread_sigmask(SIG_SETMASK, &starter_mask, NULL);
            break;
        }
        going = control_socket_keep() && serve_one(may_be_last);
    }
    environment_use_copy(false);
    control_socket_close();
    return unused;
}

static int make_server_thread(void)
{
    pthread_attr_t attributes;
    pthread_t server;
    int error = pthread_attr_init(&attributes);

    if (error)
        return error;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    error = (make_unseen_thread ? make_unseen_thread : pthread_create)(&server, &attributes, serve,
                                                                       NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

static void start_server(void)
{
    sigset_t all;

    starter_has_ended = false;
    if (!control_socket_keep())
        return;
    /* Unlike signals_block, this lets in the signal by which libc makes every thread change user.
     */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &starter_mask);

    int error = pthread_setspecific(starter_key, &starter_key);

    if (!error)
        error = make_server_thread();
    pthread_sigmask(SIG_SETMASK, &starter_mask, NULL);
    if (!error)
        return;
    message("control=1: cannot start a thread (%s); sledctl will not reach this process",
            system_error(-error));
    control_socket_close();
}

static void start_in_child(void)
{
    const int error_number = errno;
    const bool was_busy = hot.busy;

    control_socket_close();
    /* libc's calls to the program's allocator are not the program's, so they stay untraced. */
    hot.busy = true;
    start_server();
    hot.busy = was_busy;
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
    if (any_sanitizer)
        make_unseen_thread = (thread_maker *)loader_libc_symbol("pthread_create");
    if (pthread_key_create(&starter_key, starter_ends) != 0 ||
        pthread_atfork(NULL, NULL, in_forked_children ? start_in_child : control_socket_close) != 0)
        message("control=1: out of memory or thread keys; sledctl will not reach this process");
    else
        start_server();
}

bool control_may_allocate(void)
{
    return !(thread_sanitizer && make_unseen_thread && environment_uses_copy());
}
