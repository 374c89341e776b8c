/* Stands in for live/attach.c where threads cannot be steered. */
#include "live/attach.h"

/* Of a family, only the members that listen are of interest. */
bool attach_is_worth_trying(pid_t pid)
{
    (void)pid;
    return false;
}

const char *attach_why_not(void)
{
    return "it does not accept sledctl, and attaching is not available on this processor; start it "
           "with SLED_OPTIONS=control=1 in its environment, or add control=1 to the options there";
}

enum attach_outcome attach_ask(pid_t pid, const struct sled_control_packet *request,
                               struct sled_control_packet *reply)
{
    (void)pid, (void)request, (void)reply;
    return ATTACH_ABSENT;
}
