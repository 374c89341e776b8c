/* The message for each way that a trace can fail. */
#include "recorder/file/failure.h"

#include "os/message.h"
#include "os/system.h"

#include <errno.h>

void failure_report(const char *path, const struct sled_trace_header *header,
                    enum sled_trace_ending ending, long error)
{
    const char *outcome = header ? "Tracing stops here." : "Running untraced.";

    if (ending == SLED_ENDING_MAX_SIZE)
        message("%s has reached max_size; raise it, or %s. %s", path,
                header && header->mode == SLED_TRACE_MODE_FLIGHT
                    ? "lower buffer=, which each thread takes"
                    : "trace less with only= or skip=",
                outcome);
    else if (!error)
        message("%s: under 256M of disk is left; free some, or choose another output. %s", path,
                outcome);
    else if (error == -EACCES && header)
        message("the program closed the descriptor of %s, and has no right to open it again; start "
                "it as the user that it becomes. %s",
                path, outcome);
    else
        message("cannot write %s: %s. %s", path, system_error(error), outcome);
}
