/* What sledctl and a process say to each other. A request and its reply are one datagram each, so
   the process never waits for a client. The kernel adds the sender's credentials to both. */
#ifndef SLED_COMMON_ABI_CONTROL_H
#define SLED_COMMON_ABI_CONTROL_H

#include "common/abi/portable.h"

/* The socket's name is abstract: this, the process's id as it knows it, a dot, and a random part,
   so that nobody can take the name first. */
#define SLED_CONTROL_PREFIX "sled-control."
#define SLED_CONTROL_THREAD "sled-control"
#define SLED_CONTROL_MAGIC "SLEDCTL"

/* Messages that sledctl gives itself for a process that has not loaded the runtime. */
#define SLED_CONTROL_NOTHING_TO_STOP "there was no tracing to stop"
#define SLED_CONTROL_NO_FLIGHT "there is no flight recording; start one with 'start mode=flight'"

enum {
    SLED_CONTROL_VERSION = 1,
    SLED_CONTROL_TEXT_SIZE = 32 << 10,
};

/* Each with what its request's text is. */
enum sled_control_command {
    SLED_CONTROL_HELLO,    /* empty; the reply's report is the socket's present name */
    SLED_CONTROL_STATUS,   /* empty */
    SLED_CONTROL_START,    /* options */
    SLED_CONTROL_STOP,     /* empty */
    SLED_CONTROL_SNAPSHOT, /* a path, or empty */
    /* These two go before a start that needs value plans. Each reply names the module whose plan
       is wanted next, unless its path is empty; its report is a ticket, a space, and MODULE of
       common/abi/plan_transfer.h. */
    SLED_CONTROL_WISH, /* the text of `values`, a line's end, and that of `follow` */
    SLED_CONTROL_PLAN, /* the ticket, the plan's size or 0, and its next bytes, between spaces */
    SLED_CONTROL_COMMANDS,
};

enum sled_control_result {
    SLED_CONTROL_DONE,
    SLED_CONTROL_FAILED,  /* the messages say why */
    SLED_CONTROL_ALREADY, /* a start, of a process that is tracing with those very options */
    /* These two replies are a header alone. */
    SLED_CONTROL_REFUSED,
    SLED_CONTROL_NOT_UNDERSTOOD,
};

/* The same in every version. */
struct sled_control_header {
    char magic[8];
    uint16_t version;
    uint16_t command; /* enum sled_control_command */
    uint32_t result;  /* enum sled_control_result; 0 in a request */
};
SLED_ASSERT_SIZE(struct sled_control_header, 16);

/* The datagram ends with its last string's NUL. A request has one string. A reply has three: the
   path of the file concerned, lines of report, and lines of messages. */
struct sled_control_packet {
    struct sled_control_header header;
    char text[SLED_CONTROL_TEXT_SIZE];
};

/* A process that has no socket is given its requests by ptrace, through this function. */
#define SLED_CONTROL_ENTRY_NAME "libsled_private_command"

/* The thread that calls it, and that loads the runtime. */
#define SLED_COURIER_THREAD "sled-courier"

#define SLED_MOST_SIGHTS 4096

/* Where a thread slept, seen from outside, when it had used `run_ns` of processor time. */
struct sled_sight {
    uint64_t tid;
    uint64_t run_ns;
    uint64_t sp;
    uint64_t pc;
};

struct sled_sights {
    uint64_t count;
    struct sled_sight items[SLED_MOST_SIGHTS];
};

/* `sights` stays mapped, and is written again before each later request. */
typedef void sled_control_entry(const struct sled_control_packet *request,
                                struct sled_control_packet *reply,
                                const struct sled_sights *sights);

#endif
