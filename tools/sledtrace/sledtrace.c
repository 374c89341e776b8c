/* sledtrace: records traces, and turns them into reports and exports. */
#include "sledtrace/command.h"

#include "read/sled/sled_reader.h"

#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &record_command,      &top_command,     &info_command,     &report_command,
    &tree_command,        &slowest_command, &requests_command, &diff_command,
    &annotations_command, &export_command,  &pack_command,
};

static const struct option options[] = {
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

static _Noreturn void help(void)
{
    puts("Usage: sledtrace COMMAND [OPTION...] TRACE...\n"
         "Records and reads traces of programs compiled with -fplugin=sled.so.\n"
         "Several traces, such as those of a process tree, are taken as one.\n"
         "A folder stands for the traces in it.\n"
         "\n"
         "Commands:");
    for (size_t i = 0; i < SLED_COUNT(commands); i++)
        printf("  %-13s%s\n", commands[i]->name, commands[i]->summary);
    puts(
        "\n"
        "Examples:\n"
        "  sledtrace record -o app.sled -- ./app input.txt\n"
        "  sledtrace tree app.sled\n"
        "  sledtrace export --format=chrome -o app.json app.sled\n"
        "\n"
        "'sledtrace COMMAND --help' describes a command; 'sledtrace --version' gives the version.");
    cli_finish_output(stdout);
    exit(CLI_SUCCESS);
}

static const struct command *find_command(const char *name)
{
    const char *names[SLED_COUNT(commands)];
    struct sled_trace_header header;

    for (size_t i = 0; i < SLED_COUNT(commands); i++) {
        names[i] = commands[i]->name;
        if (strcmp(name, names[i]) == 0)
            return commands[i];
    }
    if (trace_peek(name, &header))
        cli_usage_error("name a command first, as in 'sledtrace report %s'", name);
    return commands[cli_choice("command", name, names, SLED_COUNT(names))];
}

int main(int argc, char **argv)
{
    cli_start("sledtrace");
    if (argc > 1 && argv[1][0] == '-') {
        const int option = cli_next_option(2, argv, "h", options);

        if (option == 'h')
            help();
        if (option == 'V')
            cli_version();
    }
    if (argc < 2)
        cli_usage_error("name a command, such as record or report");

    if (strcmp(argv[1], "help") == 0) {
        if (argc == 2)
            help();
        return find_command(argv[2])->run(2, (char *[]){argv[2], "--help", NULL});
    }

    const struct command *command = find_command(argv[1]);

    return command->run(argc - 1, argv + 1);
}
