/* What the command lines of sledtrace's commands share. */
#include "command/command.h"

#include <stdlib.h>

void command_help(const struct command *command)
{
    fputs(command->help, stdout);
    cli_finish_output(stdout);
    exit(CLI_SUCCESS);
}

enum table_format command_table_format(const char *name)
{
    return (enum table_format)cli_choice("format", name, table_format_names, TABLE_FORMATS);
}

void command_open_traces(struct traces *traces, int argc, char **argv)
{
    if (optind == argc)
        cli_usage_error("name a trace, as in 'sledtrace %s app.sled'", argv[0]);
    traces_open(traces, argv + optind, (size_t)(argc - optind));
}
