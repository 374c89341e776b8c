/* The parameters and results that values= and follow= recorded of a call. */
#ifndef SLED_TOOLS_CALL_VALUES_H
#define SLED_TOOLS_CALL_VALUES_H

#include "replay/calls.h"

/* The first four are those of enum sled_value_state. */
enum value_state {
    VALUE_WHOLE = SLED_VALUE_WHOLE,
    VALUE_CUT = SLED_VALUE_CUT,
    VALUE_UNREADABLE = SLED_VALUE_UNREADABLE,
    VALUE_NULL = SLED_VALUE_NULL,
    VALUE_UNSEEN, /* the trace lacks that end of the call */
    VALUE_REMOVED,
    VALUE_UNSUPPORTED,
};

struct call_value {
    const struct sled_value_plan *plan;     /* these three last as long as the trace */
    const struct sled_value_recipe *recipe; /* it has the form and the uses */
    const char *name;                       /* untrusted */
    enum value_state state;
    uint64_t word;    /* a number's bits, with its sign extended; or a text's length */
    const char *text; /* of a known text: any bytes, with no NUL after them; else NULL */
};

/* In the order in which they were asked for. Only the first `count` are set. */
struct value_list {
    size_t count;
    struct call_value items[SLED_MOST_VALUES];
};

static inline bool value_is_known(const struct call_value *value)
{
    return value->state <= VALUE_CUT;
}

static inline bool value_is_negative(const struct call_value *value)
{
    return value->recipe->route.is_signed && (int64_t)value->word < 0;
}

/* Of a known number: its bits, without the extension of its sign. */
static inline uint64_t value_bits(const struct call_value *value)
{
    return value->word & UINT64_MAX >> (64 - value->recipe->route.bit_size);
}

/* Of a known value of SLED_FORM_FLOAT. */
double value_real(const struct call_value *value);

/* Orders numbers by size and texts by their bytes, before those that are not known. */
int value_compare(const struct call_value *a, const struct call_value *b);

/* Lists those with any of `uses`, an enum sled_value_use, and returns how many there are. Call it
   on leaving the call, or on entering one of its callees, when its results are still unseen. The
   texts last until the sink returns. */
size_t call_values_list(struct value_list *list, const struct trace *trace, const struct call *call,
                        unsigned uses);

/* A copy with its own texts, to be freed; or NULL for an empty list. Never copy it by assignment,
   since it has room for only `count` items. */
struct value_list *value_list_keep(const struct value_list *list);

/* The payloads of a call's events, for the replay to fill. A zeroed one is empty. */
struct value_record {
    const struct valued_function *function;
    struct value_payload {
        ARRAY(uint64_t) words;
        bool is_seen;
    } ends[2]; /* the entry's and the exit's */
};

/* Returns false, and leaves that end unseen, if the words do not fit the function's recipes. */
bool value_record_fill(struct value_record *record, bool at_exit, const uint64_t *words,
                       size_t count);
void value_record_free(struct value_record *record);

#endif
