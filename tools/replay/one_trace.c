/* Narrows the traces to one for the length of a replay. */
#include "replay/one_trace.h"

void one_trace_replay(struct traces *traces, const struct trace *trace, struct call_sink *sink)
{
    struct trace *const all = traces->all;
    const size_t count = traces->count;
    const struct filter filter = traces->filter;

    traces->all += trace - all;
    traces->count = 1;
    traces->filter = (struct filter)FILTER_KEEPING_ALL;
    traces_replay_again(traces, sink);
    traces->all = all;
    traces->count = count;
    traces->filter = filter;
}
