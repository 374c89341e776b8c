/* Decodes PROFILE chunks. Histograms are handed on as they are read, and nodes once all are known,
   depth first, which shows the recursive ones. */
#include "replay/profile_replay.h"

#include "common/abi/profile.h"
#include "read/sled/chunk_load.h"
#include "read/trace_file.h"
#include "util/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LAST_OCTAVE 58

/* Nodes refer to each other by index. The first two are not in the file. */
enum {
    NODE_TOP, /* also means "none" */
    NODE_OTHER_PATHS,
};

struct node {
    struct call_path path;
    uint64_t min, max; /* in ticks */
    uint32_t parent, first_child, last_child, next_sibling;
    uint32_t tag;
    uint32_t level; /* as in replay/filter.h */
    bool is_hidden;
    bool is_on_path, leads_to_path; /* of --through */
    uint64_t path_time;             /* of its callees that are on such paths */
};

struct profile {
    struct trace *trace;
    const struct filter *filter;
    struct call_sink *sink;
    ARRAY(struct node) nodes;
    struct keymap by_number;
};

static void link_node(struct profile *profile, uint32_t index, uint32_t parent)
{
    struct node *nodes = profile->nodes.items;

    if (nodes[parent].last_child)
        nodes[nodes[parent].last_child].next_sibling = index;
    else
        nodes[parent].first_child = index;
    nodes[parent].last_child = index;
    nodes[index].parent = parent;
}

static bool add_node(struct profile *profile, const char *bytes)
{
    struct trace *trace = profile->trace;
    struct sled_profile_node record;

    memcpy(&record, bytes, sizeof record);

    const uint32_t index = (uint32_t)profile->nodes.count;
    const uint32_t parent = record.parent == SLED_PROFILE_OTHER_PATHS
                                ? NODE_OTHER_PATHS
                                : keymap_get(&profile->by_number, record.parent);
    const struct call_path path = {.function = trace_function(trace, record.function),
                                   .calls = record.calls,
                                   .total = trace_duration_ns(trace, record.total),
                                   .self = trace_duration_ns(trace, record.self)};
    const struct node *caller = &profile->nodes.items[parent];
    const bool is_hidden = filter_hides(profile->filter, path.function);
    const struct node node = {
        path,
        .min = record.min,
        .max = record.max,
        .level = filter_level(profile->filter, caller->level, path.function, is_hidden),
        .is_hidden = is_hidden,
        .is_on_path = caller->is_on_path || filter_opens_path(profile->filter, path.function)};

    if (!record.number || keymap_get(&profile->by_number, record.number) ||
        (record.parent && !parent))
        return false;
    keymap_put(&profile->by_number, record.number, index);
    *ARRAY_PUSH(&profile->nodes) = node;
    link_node(profile, index, parent);
    trace->profiled_calls += record.calls;
    /* These nodes call one another, so their totals overlap. */
    if (parent == NODE_OTHER_PATHS)
        profile->nodes.items[parent].path.total += path.self;
    return path.function != FUNCTION_UNKNOWN || (!record.function && !record.calls);
}

static bool is_kept(const struct profile *profile, const struct node *node)
{
    return !node->is_hidden && (node->is_on_path || node->leads_to_path) &&
           filter_keeps_level(profile->filter, node->level);
}

/* How a trimmed path's time is spread over its calls is not known. */
static void add_durations(const struct profile *profile, const struct node *node, uint64_t ticks,
                          uint64_t count)
{
    if (count && node->is_on_path && is_kept(profile, node))
        profile->sink->add_durations(profile->sink, node->path.function,
                                     trace_duration_ns(profile->trace, ticks), count);
}

/* The node's shortest and longest calls are known exactly; the rest are put in the middle. */
static void add_bucket(const struct profile *profile, const struct node *node, uint64_t first,
                       uint64_t last, uint64_t count)
{
    if (count && node->max >= first && node->max <= last) {
        add_durations(profile, node, last = node->max, 1);
        count--;
    }
    if (count && node->min >= first && node->min <= last) {
        add_durations(profile, node, first = node->min, 1);
        count--;
    }
    add_durations(profile, node, first + (last - first) / 2, count);
}

static bool add_octave(struct profile *profile, const char *bytes)
{
    struct sled_profile_octave record;

    memcpy(&record, bytes, sizeof record);

    const uint32_t index = keymap_get(&profile->by_number, record.node);
    const unsigned octave = (unsigned)record.octave;

    if (!index || record.octave > LAST_OCTAVE)
        return false;
    for (unsigned i = 0; profile->sink->add_durations && i < SLED_PROFILE_BUCKETS; i++)
        add_bucket(profile, &profile->nodes.items[index], sled_profile_bucket_start(octave, i),
                   sled_profile_bucket_start(octave, i + 1) - 1, record.counts[i]);
    return true;
}

static bool add_lapses(struct profile *profile, const char *bytes)
{
    struct sled_profile_lapses record;

    memcpy(&record, bytes, sizeof record);

    const uint32_t index = keymap_get(&profile->by_number, record.node);

    if (!index)
        return false;

    struct node *node = &profile->nodes.items[index];

    node->path.has_lapsed |= record.calls != 0;
    profile->nodes.items[node->parent].path.doubt.missing +=
        trace_duration_ns(profile->trace, record.ticks);
    return true;
}

/* A kind is written last, so one record without it may follow the others, but no more. */
static bool has_strays(const char *rest, size_t size)
{
    for (size_t at = sizeof(struct sled_profile_octave); at < size; at++)
        if (rest[at])
            return true;
    return false;
}

static size_t record_size(uint32_t kind)
{
    if (kind == SLED_PROFILE_LAPSES)
        return sizeof(struct sled_profile_lapses);
    return kind == SLED_PROFILE_NODE ? sizeof(struct sled_profile_node)
                                     : sizeof(struct sled_profile_octave);
}

/* How many of the bytes belong to records that have their kind. */
static size_t published_size(const char *body, size_t size)
{
    size_t at = 0;

    for (uint32_t kind; at + sizeof kind <= size; at += record_size(kind)) {
        memcpy(&kind, body + at, sizeof kind);
        if (!kind)
            break;
    }
    return at < size ? at : size;
}

static bool add_records(struct profile *profile, const char *body, size_t size)
{
    bool sound = true;

    for (size_t at = 0; at < size;) {
        uint32_t kind;

        memcpy(&kind, body + at, sizeof kind);
        if (!kind)
            return sound && !has_strays(body + at, size - at);

        const size_t length = record_size(kind);

        if (kind > SLED_PROFILE_LAPSES || length > size - at)
            return false;
        if (kind == SLED_PROFILE_NODE)
            sound &= add_node(profile, body + at);
        else
            sound &= (kind == SLED_PROFILE_OCTAVE ? add_octave : add_lapses)(profile, body + at);
        at += length;
    }
    return sound;
}

static void read_packed_chunk(struct profile *profile, const struct trace_chunk *chunk)
{
    size_t size = 0;
    uint64_t *body = chunk_unpack(profile->trace, chunk, &size);

    if (!body || !add_records(profile, (const char *)body, size))
        notice(&profile->trace->notices, TRACE_DAMAGED, "the call paths at byte %" PRIu64 " %s",
               chunk->offset, body ? "are malformed" : "fail their check");
    free(body);
}

static void read_chunk(struct profile *profile, const struct trace_chunk *chunk)
{
    struct trace *trace = profile->trace;
    const size_t size = chunk->size - sizeof(struct sled_chunk);
    char *body = xalloc_resize(NULL, size + 1, 1);
    const uint64_t offset = chunk->offset + sizeof(struct sled_chunk);
    size_t count = trace_read(trace, offset, body, size);

    /* One read may take the bytes in any order, and so have a kind but not the rest of its record.
     */
    if (trace->running)
        count = trace_read(trace, offset, body, published_size(body, count));

    const bool sound = add_records(profile, body, count / 8 * 8);

    /* A running process can have loaded a library since the scan, or add records meanwhile. */
    if ((!sound || count < size) && !trace->running)
        notice(&trace->notices, TRACE_DAMAGED, "the call paths at byte %" PRIu64 " are %s",
               chunk->offset, count < size ? "cut off" : "malformed");
    free(body);
}

static void trim(struct node *node)
{
    struct call_path *path = &node->path;

    path->doubt = (struct self_doubt){.trimmed = path->total - MIN(node->path_time, path->total)};
    path->total = node->path_time;
}

/* Gives hidden paths' self times to their callers, and takes from callers what is not on a path of
   --through. Callees come after their callers. */
static void reshape(struct profile *profile)
{
    struct node *nodes = profile->nodes.items;

    for (size_t i = NODE_OTHER_PATHS; i < profile->nodes.count; i++)
        if (!nodes[i].is_on_path)
            nodes[i].path.self = 0;
    for (size_t i = profile->nodes.count - 1; i != NODE_TOP; i--) {
        struct node *node = &nodes[i], *caller = &nodes[node->parent];

        if (!node->is_on_path)
            trim(node);
        caller->leads_to_path |= node->is_on_path || node->leads_to_path;
        caller->path_time += node->parent == NODE_OTHER_PATHS ? node->path.self : node->path.total;
        if (node->is_hidden) {
            caller->path.self += node->path.self;
            caller->path.doubt.missing += node->path.doubt.missing;
        }
    }
}

/* Returns false if it is cut away. */
static bool hand_on_path(struct profile *profile, struct node *node)
{
    node->tag = node->path.caller;
    if (!is_kept(profile, node))
        return false;
    /* The callees of one of the other paths are beside it, and keep their time. */
    if (filter_is_too_deep(profile->filter, node->level + 1) && node->parent != NODE_OTHER_PATHS) {
        node->path.self = node->path.total;
        node->path.doubt = (struct self_doubt){.trimmed = node->path.doubt.trimmed};
    }
    node->tag = profile->sink->add_path(profile->sink, &node->path);
    return true;
}

static void hand_on_paths(struct profile *profile)
{
    struct node *nodes = profile->nodes.items;
    struct keymap open = {0};

    for (uint32_t at = nodes[NODE_TOP].first_child; at;) {
        struct call_path *path = &nodes[at].path;

        path->caller = nodes[nodes[at].parent].tag;
        path->recursive = keymap_get(&open, path->function);
        if (hand_on_path(profile, &nodes[at]) && nodes[at].first_child)
            keymap_put(&open, path->function, 1);
        if (nodes[at].first_child) {
            at = nodes[at].first_child;
            continue;
        }
        while (!nodes[at].next_sibling && (at = nodes[at].parent))
            if (!nodes[at].path.recursive)
                keymap_remove(&open, nodes[at].path.function);
        at = nodes[at].next_sibling;
    }
    keymap_free(&open);
}

void profile_replay(struct trace *trace, const struct filter *filter, struct call_sink *sink)
{
    struct profile profile = {.trace = trace, .filter = filter, .sink = sink};

    *ARRAY_PUSH(&profile.nodes) = (struct node){0};
    *ARRAY_PUSH(&profile.nodes) =
        (struct node){.path.function = FUNCTION_OTHER_PATHS,
                      .level = filter_level(filter, FILTER_OUTSIDE, FUNCTION_OTHER_PATHS, false),
                      .is_on_path = !filter->through};
    for (size_t i = 0; i < trace->profile_chunks.count; i++) {
        const struct trace_chunk *chunk = &trace->profile_chunks.items[i];

        progress_add(chunk->size);
        (chunk->stored_kind == SLED_CHUNK_PACKED ? read_packed_chunk : read_chunk)(&profile, chunk);
    }
    if (profile.nodes.items[NODE_OTHER_PATHS].first_child) {
        link_node(&profile, NODE_OTHER_PATHS, NODE_TOP);
        notice(&trace->notices, TRACE_INCOMPLETE,
               "the profile was full, so later paths are under [other paths]; "
               "trace less with only=, skip= or depth=");
    }
    if (trace->labels.count)
        notice(&trace->notices, TRACE_WHOLE,
               "a profile keeps no annotations; use mode=trace or mode=flight for those");
    if (filter_changes_paths(filter))
        reshape(&profile);
    if (sink->add_path)
        hand_on_paths(&profile);
    keymap_free(&profile.by_number);
    free(profile.nodes.items);
}
