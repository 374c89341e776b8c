/* Stands in for live/inspect/ where threads cannot be read. */
#include "live/inspect/inspect.h"

#include "util/cli.h"

void inspect_stacks(pid_t pid, bool as_json)
{
    (void)as_json;
    cli_fail("%d: stacks is not available on this processor; use gdb or eu-stack", pid);
}

void inspect_list(bool as_json)
{
    (void)as_json;
    cli_fail("list is not available on this processor; ask each process with 'sledctl PID status'");
}
