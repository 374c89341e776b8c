/* Keeps a list of the snapshots that triggers have saved. A new one takes the name of the one that
   gives way. If it needs the space of others too, their places stay vacant for later ones. */
#include "recorder/snapshot/retention.h"

#include "os/array.h"
#include "os/clock.h"
#include "os/fork_page.h"
#include "os/memory.h"
#include "os/message.h"
#include "recorder/file/writer.h"
#include "session/state.h"

#include <errno.h>
#include <inttypes.h>

enum {
    FIRST_CAPACITY = 16,
    ATTEMPTS = 4,
    /* Replacing may go on for ever. So it averages at most a file and so many bytes a second. */
    BYTES_A_SECOND = 4 << 20,
    BURST_SECONDS = 32,
    NS_PER_SECOND = 1000000000,
};

struct kept {
    struct beside_mark mark;
    uint64_t file;
    uint64_t rank;
};

static struct {
    struct kept *all;
    uint32_t count;
    uint32_t capacity;
    uint32_t generation; /* of the process that allocated them */
    uint64_t files;
    uint64_t debt_ns; /* the time at which the replacements so far are paid for */

    /* Other threads read these. */
    uint64_t least_rank;
    bool is_full;
    bool has_refused;
} retention;

void retention_reset(void)
{
    /* A fork may have caught the list changing, so a child leaves its parent's alone. */
    if (retention.generation == process.generation) {
        for (uint32_t i = 0; i < retention.count; i++)
            beside_forget(&retention.all[i].mark);
        memory_free(retention.all, retention.capacity * sizeof *retention.all);
    }
    retention = (typeof(retention)){0};
}

static bool replaces(void)
{
    return session_options()->retain != RETAIN_FIRST;
}

bool retention_is_full(void)
{
    return __atomic_load_n(&retention.is_full, __ATOMIC_ACQUIRE);
}

static uint64_t lasting_rank(const struct standing *standing)
{
    return session_options()->retain == RETAIN_SLOWEST ? standing->weight : standing->time;
}

/* Whoever sends a signal gets a snapshot, though that is then the first to give way. */
uint64_t retention_rank(const struct standing *standing)
{
    return standing->is_signal && session_options()->retain == RETAIN_SLOWEST
               ? UINT64_MAX
               : lasting_rank(standing);
}

bool retention_admits(const struct standing *standing)
{
    return !retention_is_full() ||
           (replaces() &&
            retention_rank(standing) > __atomic_load_n(&retention.least_rank, __ATOMIC_RELAXED));
}

bool retention_refuse(void)
{
    if (!replaces() && !__atomic_exchange_n(&retention.has_refused, true, __ATOMIC_RELAXED))
        message("max_snapshots=%" PRIu64
                " is reached, so slow=%s and signal= save no more; recording goes on",
                session_options()->max_snapshots, session_options()->stuck ? ", stuck=" : "");
    return !replaces();
}

bool retention_rests(void)
{
    return retention.debt_ns > clock_monotonic() + (uint64_t)BURST_SECONDS * NS_PER_SECOND;
}

static void charge(uint64_t bytes)
{
    const uint64_t now = clock_monotonic();

    retention.debt_ns = (retention.debt_ns > now ? retention.debt_ns : now) +
                        (bytes / BYTES_A_SECOND + 1) * NS_PER_SECOND;
}

static struct kept *find_file(uint64_t file)
{
    for (uint32_t i = retention.count; file && i--;)
        if (retention.all[i].file == file)
            return &retention.all[i];
    return NULL;
}

static struct kept *find_least(void)
{
    struct kept *least = retention.all;

    for (uint32_t i = 1; i < retention.count; i++)
        if (retention.all[i].rank < least->rank)
            least = &retention.all[i];
    return least;
}

static void publish(bool is_full)
{
    if (!is_full && !retention.is_full)
        return;
    __atomic_store_n(&retention.least_rank, find_least()->rank, __ATOMIC_RELAXED);
    __atomic_store_n(&retention.is_full, true, __ATOMIC_RELEASE);
}

static uint64_t note_saved(struct kept *kept, const struct standing *standing)
{
    kept->file = ++retention.files;
    kept->rank = lasting_rank(standing);
    return kept->file;
}

static bool would_yield(const struct kept *other, const struct kept *kept, uint64_t rank)
{
    return other != kept && other->mark.path && other->mark.header.end_size && other->rank < rank;
}

/* Removes lesser snapshots until one of `size` fits in place of `kept`; but none if it never would.
 */
static bool make_room(const struct kept *kept, uint64_t rank, uint64_t size)
{
    struct kept *const end = retention.all + retention.count;
    uint64_t within_reach = writer_room() + kept->mark.header.end_size;

    for (const struct kept *other = retention.all; other < end; other++)
        within_reach += would_yield(other, kept, rank) ? other->mark.header.end_size : 0;
    while (within_reach >= size && writer_room() + kept->mark.header.end_size < size) {
        struct kept *least = NULL;

        for (struct kept *other = retention.all; other < end; other++)
            if (would_yield(other, kept, rank) && (!least || other->rank < least->rank))
                least = other;
        if (least)
            beside_vacate(&least->mark);
        if (!least || least->mark.header.end_size)
            return false;
        least->file = least->rank = 0;
    }
    return within_reach >= size;
}

static bool is_outranked(const struct kept *kept, uint64_t rank)
{
    for (const struct kept *other = retention.all; other < retention.all + retention.count; other++)
        if (other != kept && other->rank >= rank)
            return true;
    return false;
}

static uint64_t replace(struct kept *kept, struct snapshot_request *request,
                        const struct standing *standing)
{
    const uint64_t rank = lasting_rank(standing);
    int error = EFBIG;

    request->mark = &kept->mark;
    request->has_other_way = true;
    /* The rings grow meanwhile, so the room that was made may not be enough. */
    for (int attempt = 1; error == EFBIG && attempt <= ATTEMPTS; attempt++) {
        error = snapshot_save(request, NULL);
        if (error == EFBIG && !(replaces() && make_room(kept, rank, request->size)))
            break;
    }
    /* To lose to greater ones is what retain= asks for. */
    if (error == EFBIG && (!replaces() || standing->is_signal || !is_outranked(kept, rank)))
        message("no snapshot was saved: it would pass max_size; raise that");
    charge(request->size);
    return error ? 0 : note_saved(kept, standing);
}

static bool reserve(void)
{
    struct kept *grown =
        retention.count < retention.capacity
            ? retention.all
            : array_grow(retention.all, &retention.capacity, sizeof *grown, FIRST_CAPACITY);

    if (!grown) {
        message("no snapshot was saved: out of memory");
        return false;
    }
    retention.all = grown;
    retention.generation = process.generation;
    return true;
}

/* One that fails takes a place too, so that failures do not go on at any rate. But if max_size has
   no room for another, the list is as long as it gets. */
static uint64_t add(struct snapshot_request *request, const struct standing *standing)
{
    if (!reserve())
        return 0;

    struct kept *kept = &retention.all[retention.count];

    *kept = (struct kept){0};
    request->mark = &kept->mark;
    request->has_other_way = replaces() && retention.files;

    const int error = snapshot_save(request, NULL);
    const bool lacks_room = error == EFBIG && request->has_other_way;
    const uint64_t file = error ? 0 : note_saved(kept, standing);

    retention.count += !lacks_room;
    publish(lacks_room || retention.count >= session_options()->max_snapshots);
    return file;
}

uint64_t retention_save(struct snapshot_request *request, const struct standing *standing)
{
    struct kept *own = find_file(standing->file);
    uint64_t file = 0;

    if (own) {
        file = replace(own, request, standing) ?: standing->file;
    } else if (!retention_admits(standing)) {
        retention_refuse();
    } else {
        const uint32_t count = retention.count;

        file = retention.is_full ? 0 : add(request, standing);
        if (retention.is_full && retention.count == count && retention_admits(standing))
            file = replace(find_least(), request, standing);
    }
    publish(false);
    return file;
}
