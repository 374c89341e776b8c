/* How each export begins, by which an earlier one is told from a file that must be kept. */
#ifndef SLED_TOOLS_SIGNATURES_H
#define SLED_TOOLS_SIGNATURES_H

#define CHROME_SIGNATURE "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["
#define SPEEDSCOPE_SIGNATURE                     \
    "{\"$schema\":\"https://www.speedscope.app/" \
    "file-format-schema.json\",\"exporter\":\"sledtrace\""

/* A packet that starts sequence 1 with nothing interned. */
#define PERFETTO_SIGNATURE "\x0a\x04\x50\x01\x68\x01"

/* The whole header: version 3, a basic log, a steady clock of 10^9 ticks a second, 16 spare bytes.
 */
#define XRAY_SIGNATURE "\3\0\0\0\3\0\0\0\0\xca\x9a\x3b\0\0\0\0sledtrace export"
#define XRAY_MAP_SIGNATURE "---\n# The map of a log from sledtrace export.\n"

#define CALLGRIND_SIGNATURE "# callgrind format\nversion: 1\ncreator: sledtrace\n"
#define DOT_SIGNATURE "// A call graph from sledtrace export.\ndigraph calls {\n"

/* The first two strings of its table: the empty one, and one that nothing refers to. */
#define PPROF_SIGNATURE "\x32\0\x32\x09sledtrace"
#define PPROF_SIGNATURE_STRINGS 2

#endif
