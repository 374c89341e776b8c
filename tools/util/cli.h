/* What makes the tools behave alike: messages, exit statuses, options and output. */
#ifndef SLED_TOOLS_CLI_H
#define SLED_TOOLS_CLI_H

#include <getopt.h>
#include <stdint.h>
#include <stdio.h>

#define CLI_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))

enum cli_status {
    CLI_SUCCESS,
    CLI_FAILURE, /* bad input or a failed check */
    CLI_USAGE,
};

/* Names the tool for its messages, and makes a closed pipe end it quietly. Child programs inherit
   nothing from this. */
void cli_start(const char *tool);

/* The status with which a closed pipe ends the tool, so that it cannot hide a failed check. */
void cli_keep_status(enum cli_status status);

/* Each prints "TOOL: message" on standard error, as one line that is safe for a terminal. */
void cli_warn(const char *format, ...) CLI_PRINTF(1);
_Noreturn void cli_fail(const char *format, ...) CLI_PRINTF(1);
_Noreturn void cli_usage_error(const char *format, ...) CLI_PRINTF(1);

/* getopt_long, but an unknown option or a missing value is a usage error. `letters` is as for
   getopt, with no leading colon. Give an option that has no letter a `val` above 255. */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The index of `word` in `choices`, or a usage error such as "unknown format 'jsn'; did you mean
   'json'?", where `what` is "format". */
size_t cli_choice(const char *what, const char *word, const char *const *choices, size_t count);

/* A decimal or 0x number in the range, or a usage error that names `option` ("--id"). */
uint64_t cli_number(const char *option, const char *text, uint64_t least, uint64_t most);

_Noreturn void cli_version(void);

/* Standard output if `path` is NULL or "-". A tool has one output at a time. */
FILE *cli_open_output(const char *path);

/* For the messages about an output that was opened some other way. */
void cli_name_output(const char *name);

/* Ends the tool if a write has failed. Cheap, so that long outputs can call it as they go. */
void cli_check_output(FILE *output);

/* Flushes, checks, and closes any file but standard output. */
void cli_finish_output(FILE *output);

#endif
