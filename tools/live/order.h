/* A user's command for a running process and its descendants. */
#ifndef SLED_TOOLS_LIVE_ORDER_H
#define SLED_TOOLS_LIVE_ORDER_H

#include "live/channel.h"

struct order {
    pid_t pid;
    enum sled_control_command command;
    char **words;  /* a start's OPTION=VALUE, or a snapshot's path; ends with NULL */
    bool children; /* it is for the descendants too */
    /* Unless it is NULL, this is told each request's text just before that is sent. */
    void (*announce)(const char *text, void *listener);
    void *listener;
};

/* Sends it to one member of the family, with the user's paths as that process must be given them.
 */
enum channel_status order_ask(const struct order *order, const struct channel *channel,
                              struct reply *reply);

typedef enum channel_status order_visitor(const struct channel *channel, void *argument);

/* Opens a channel to each member that has sleds, parents first. Returns false if any failed. Ends
   the tool, saying why, if there is none. */
bool order_visit_family(const struct order *order, order_visitor *visit, void *argument);

#endif
