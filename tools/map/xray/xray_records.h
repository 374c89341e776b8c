/* The layout of XRay's basic log: a header, then records of the same size. Little-endian. */
#ifndef SLED_TOOLS_XRAY_RECORDS_H
#define SLED_TOOLS_XRAY_RECORDS_H

#include "common/abi/portable.h"
#include "util/file_bytes.h"

enum xray_log_type {
    XRAY_BASIC_LOG,
    XRAY_FDR_LOG,
    XRAY_NO_LOG,
};

enum {
    XRAY_BASIC_VERSION = 3, /* the first with pids */
    XRAY_FDR_VERSION = 5,
};

struct xray_header {
    uint16_t version;
    uint16_t type;  /* enum xray_log_type */
    uint32_t flags; /* bit 0: the counter's rate is constant; bit 1: it never stops */
    uint64_t ticks_per_second;
    uint64_t spare[2];
};
SLED_ASSERT_SIZE(struct xray_header, 32);

enum xray_record_type {
    XRAY_CALL_RECORD,
    XRAY_ARGUMENT_RECORD,
};

enum xray_call_kind {
    XRAY_ENTRY,
    XRAY_EXIT,
    XRAY_TAIL,
    XRAY_ENTRY_WITH_ARGUMENT,
    XRAY_CALL_KINDS,
};

struct xray_record {
    uint16_t type; /* enum xray_record_type */
    uint8_t cpu;   /* this and `kind` are spare in an argument record */
    uint8_t kind;  /* enum xray_call_kind */
    uint32_t id;
    union {
        struct {
            uint64_t ticks;
            uint32_t tid, pid;
        } call;
        struct {
            uint32_t tid, pid;
            uint64_t value;
        } argument;
    };
    uint64_t spare;
};
SLED_ASSERT_SIZE(struct xray_record, 32);

/* The format has no magic number, so this goes by the version and the type. */
static inline enum xray_log_type xray_log_type(struct bytes start)
{
    uint16_t words[2];

    if (start.size < sizeof words)
        return XRAY_NO_LOG;
    memcpy(words, start.start, sizeof words);
    if (words[0] == 0 || words[0] > XRAY_FDR_VERSION || words[1] >= XRAY_NO_LOG)
        return XRAY_NO_LOG;
    return (enum xray_log_type)words[1];
}

#endif
