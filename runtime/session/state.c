/* The one session of the process. */
#include "session/state.h"

struct session session;

void session_note(const char *line)
{
    if (session.backend && session.backend->note && !session.backend->note(line))
        session.state = SESSION_FAILING;
}
