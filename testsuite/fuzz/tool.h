/* The surroundings of a tool that is being fuzzed: its files, its output and its way out. */
#ifndef TESTSUITE_FUZZ_TOOL_H
#define TESTSUITE_FUZZ_TOOL_H

#include "fuzz.h"

#include <setjmp.h>
#include <stdio.h>

/* Where cli_fail goes. While this is NULL, a refusal is a fault. */
extern jmp_buf *tool_refusal;

/* Makes the bytes the only file that file_bytes_open finds, whatever path an input names. */
void tool_set_file(const uint8_t *data, size_t size);

FILE *tool_open_output(void);
/* Requires that it was UTF-8, with no control character but newlines. */
void tool_close_output(FILE *output);

#endif
