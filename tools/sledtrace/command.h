/* The commands of sledtrace, and what their command lines share. */
#ifndef SLED_TOOLS_COMMAND_H
#define SLED_TOOLS_COMMAND_H

#include "replay/traces.h"
#include "util/cli.h"
#include "util/table.h"

/* Which options it has besides its own, for its help to list. */
enum command_options {
    OPTIONS_OF_CUTTING, /* those that cut traces down, and --map */
    OPTIONS_OF_READING, /* only --map */
    OPTIONS_OF_RUNTIME,
    OPTIONS_OF_NONE,
};

struct command {
    const char *name;
    const char *summary;
    const char *help;
    enum command_options shared_options;
    /* argv[0] is the command's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

/* Each is in NAME_command.c, and sledtrace.c lists them. */
extern const struct command record_command, top_command, info_command, report_command, tree_command,
    slowest_command, requests_command, diff_command, annotations_command, export_command,
    pack_command;

/* For the options that have no letter. */
enum {
    OPTION_FORMAT = 256,
    OPTION_OWN, /* the first of a command's own */
};

/* Prints its help, with the options that it shares. command_help then ends the tool. */
void command_write_help(const struct command *command);
_Noreturn void command_help(const struct command *command);
enum table_format command_table_format(const char *name);
enum table_format command_text_or_json(const char *name);
enum trace_state command_allowed_state(const char *name);

/* The value of the option just read, with its unit, which may be the next word. */
uint64_t command_time(const char *option, char **argv);

/* Returns `text`, a list with commas, unless it is empty or the option had an `earlier` one. */
const char *command_list(const char *option, const char *earlier, const char *text);

/* Whether --binary was given, and no option that is shared has a use for it. */
bool command_has_spare_binary(void);

/* As cli_next_option, but it takes for itself the options that all readers of traces share. */
int command_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Whether any of them cuts traces down. */
bool command_cuts(void);

/* Whether the first operand, which must be there, is a trace or a folder of them, and no glob. */
bool command_names_traces(int argc, char **argv);

/* Opens the traces and folders that follow the options. */
void command_open_traces(struct traces *traces, enum folder_taking taking, int argc, char **argv);

/* The same for a command that takes each file by itself: whole, and even if it is a copy. */
void command_open_files(struct traces *traces, int argc, char **argv);

/* As command_open_traces, for one side of a comparison. */
void command_open_side(struct traces *traces, char *const *paths, size_t count);

/* The whole of a command whose one option is --format. */
int command_run_table(const struct command *command,
                      void (*report)(struct traces *traces, enum table_format format, FILE *output),
                      int argc, char **argv);

#endif
