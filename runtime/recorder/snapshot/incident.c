/* A call's start is taken to be shifted by its idle time, so that an event loop which has slept
   through an incident does not belong to it. */
#include "recorder/snapshot/incident.h"

#include "os/clock.h"
#include "os/extremes.h"
#include "recorder/stores/history.h"
#include "session/state.h"

#include <string.h>

enum {
    /* A stuck call may never end, so it waits only for those that got stuck with it. */
    STUCK_GRACE_NS = 10000000,
    /* In an overload, calls overlap for ever. So an incident takes in new ones only until it has
       set aside this share of the large parts, and only for so long. */
    HEAVY_SHARE = 4,
};

#define LONGEST_NS UINT64_C(5000000000)

struct incident {
    bool is_used;
    bool is_waiting; /* it has calls that its snapshot, if any, lacks */
    bool is_saving;
    bool has_news;
    struct hold hold;
    uint64_t opened; /* these three are in ticks */
    uint64_t earliest;
    uint64_t due;
    struct standing standing;
    struct cause worst; /* slow call, or the signal; its reason is 0 if there is none */
    struct cause stuck; /* the first that is not known to have ended; likewise */
    uint64_t slow_calls;
    uint64_t stuck_calls;
    uint64_t shortfall;
};

static const struct cause no_cause;
static struct incident incidents[INCIDENTS_MOST];

static struct incident *next_used(struct incident *at)
{
    while (at < incidents + INCIDENTS_MOST && !at->is_used)
        at++;
    return at < incidents + INCIDENTS_MOST ? at : NULL;
}

void incidents_reset(void)
{
    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        at->is_used = false;
}

static bool is_signal(const struct cause *cause)
{
    return cause->trigger.reason == SLED_TRIGGER_SIGNAL;
}

static uint64_t start_of(const struct cause *cause)
{
    return is_signal(cause) ? cause->trigger.ticks : cause->trigger.begin_ticks + cause->idle_ticks;
}

static uint64_t weight_of(const struct cause *cause)
{
    return cause->trigger.ticks - least(start_of(cause), cause->trigger.ticks);
}

struct standing incident_standing_of(const struct cause *cause)
{
    return (struct standing){0, weight_of(cause), cause->trigger.ticks, is_signal(cause)};
}

static bool is_heavy(const struct incident *incident)
{
    return incident->hold.bytes > parts_large()->limit * parts_large()->size / HEAVY_SHARE;
}

static bool has_been_taken(const struct incident *incident)
{
    return incident->is_saving || incident->standing.file;
}

/* Saving it again must not lose what its snapshot has. */
static bool may_grow(const struct incident *incident)
{
    return !incident->standing.is_signal && !(has_been_taken(incident) && incident->hold.has_loss);
}

static bool is_open_at(const struct incident *incident, uint64_t start)
{
    return start <= incident->opened ||
           (!is_heavy(incident) && start - incident->opened <= clock_ns_to_ticks(LONGEST_NS));
}

static bool takes_in(const struct incident *incident, uint64_t start)
{
    return may_grow(incident) && start <= incident->hold.until && is_open_at(incident, start);
}

struct incident *incident_find(const struct cause *cause, bool may_rewrite)
{
    struct incident *first = NULL;

    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        if (!is_signal(cause) && takes_in(at, start_of(cause)) && (may_rewrite || at->is_waiting) &&
            (!first || at->opened < first->opened))
            first = at;
    return first;
}

static void discard(struct incident *incident)
{
    hold_end(&incident->hold);
    incident->is_used = false;
    histories_review_holds();
}

static bool is_same_call(const struct sled_trace_trigger *one,
                         const struct sled_trace_trigger *other)
{
    return one->begin_ticks == other->begin_ticks && one->function == other->function;
}

static void absorb(struct incident *into, const struct incident *from)
{
    if (from->worst.trigger.reason &&
        (!into->worst.trigger.reason || weight_of(&from->worst) > weight_of(&into->worst))) {
        into->worst = from->worst;
        into->has_news = true;
    }
    if (into->stuck.trigger.reason && is_same_call(&into->stuck.trigger, &from->worst.trigger)) {
        into->stuck = no_cause;
        into->has_news = true;
    }
    if (!into->stuck.trigger.reason)
        into->stuck = from->stuck;
    into->has_news |= from->stuck_calls != 0;
    into->slow_calls += from->slow_calls;
    into->stuck_calls += from->stuck_calls;
    into->shortfall = most(into->shortfall, from->shortfall);
    into->standing.weight = most(into->standing.weight, from->standing.weight);
    into->standing.time = most(into->standing.time, from->standing.time);
    into->hold.from = least(into->hold.from, from->hold.from);
    into->hold.until = most(into->hold.until, from->hold.until);
    into->hold.bytes += from->hold.bytes;
    into->hold.has_loss |= from->hold.has_loss;
    into->hold.is_firm = true;
    into->earliest = into->is_waiting ? into->earliest : from->earliest;
    into->due = into->is_waiting ? least(into->due, from->due) : from->due;
    into->is_waiting = true;
}

static void merge(struct incident *into, struct incident *from)
{
    absorb(into, from);
    discard(from);
}

static struct incident incident_of(const struct cause *cause, uint64_t shortfall)
{
    const uint64_t now = cause->trigger.ticks;
    const bool is_stuck = cause->trigger.reason == SLED_TRIGGER_STUCK;
    const uint64_t earliest = now + (is_stuck ? clock_ns_to_ticks(STUCK_GRACE_NS) : 0);
    const bool is_slow = cause->trigger.reason == SLED_TRIGGER_SLOW;

    return (struct incident){
        .is_used = true,
        .is_waiting = true,
        .has_news = true,
        .hold = {.from = is_signal(cause) ? now : cause->trigger.begin_ticks, .until = now},
        .opened = now,
        .earliest = earliest,
        .due = is_slow ? now + clock_ns_to_ticks(INCIDENT_PATIENCE_NS) : earliest,
        .standing = incident_standing_of(cause),
        .worst = is_stuck ? no_cause : *cause,
        .stuck = is_stuck ? *cause : no_cause,
        .slow_calls = is_slow,
        .stuck_calls = is_stuck,
        .shortfall = shortfall,
    };
}

static struct incident *find_unused(void)
{
    for (size_t i = 0; i < INCIDENTS_MOST; i++)
        if (!incidents[i].is_used)
            return &incidents[i];
    return NULL;
}

bool incidents_have_room(void)
{
    return find_unused() || session_options()->retain != RETAIN_FIRST;
}

/* Of more than can stay, the least need not be saved at all. The newcomer takes over its turn, or a
   stream of them would put off saving for ever. False if the newcomer is the least. */
static bool thin_out(struct incident *newcomer)
{
    struct incident *lowest = newcomer;
    uint64_t count = 1;

    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1)) {
        count += !has_been_taken(at);
        if (!has_been_taken(at) &&
            retention_rank(&at->standing) < retention_rank(&lowest->standing))
            lowest = at;
    }
    if (count <= session_options()->max_snapshots && find_unused())
        return true;
    if (lowest == newcomer)
        return false;
    newcomer->due = least(newcomer->due, lowest->due);
    discard(lowest);
    return true;
}

static bool begin(struct incident *newcomer)
{
    if (session_options()->retain != RETAIN_FIRST && !thin_out(newcomer))
        return true;

    struct incident *incident = find_unused();

    if (incident) {
        *incident = *newcomer;
        hold_begin(&incident->hold, newcomer->hold.from, newcomer->hold.until);
    }
    return incident != NULL;
}

bool incident_add(struct incident *incident, const struct cause *cause, uint64_t shortfall)
{
    struct incident newcomer = incident_of(cause, shortfall);

    if (!incident)
        return begin(&newcomer);
    absorb(incident, &newcomer);
    /* A long call joins up the shorter ones that it spans. */
    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        if (at != incident && !has_been_taken(at) && takes_in(at, start_of(cause)) &&
            is_open_at(incident, at->hold.from))
            merge(incident, at);
    return true;
}

bool incidents_are_waiting(void)
{
    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        if (at->is_waiting)
            return true;
    return false;
}

static bool may_go(const struct incident *incident)
{
    const bool replaces =
        incident->standing.file || (retention_is_full() && retention_admits(&incident->standing));

    return incident->is_waiting && !(replaces && retention_rests());
}

bool incidents_may_go(void)
{
    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        if (may_go(at))
            return true;
    return false;
}

/* A call that is overdue, and still open, joins up the incidents that it spans without ending.
   Calls that pile up behind a deadlock are one incident however long that takes. */
static void join_under(uint64_t overdue, uint64_t seen)
{
    struct incident *first = NULL;

    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        if (may_grow(at) && !is_heavy(at) && overdue <= at->hold.until &&
            (!first || at->opened < first->opened))
            first = at;
    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        if (first && at != first && !has_been_taken(at) && may_grow(at) &&
            overdue <= at->hold.until && at->opened <= seen &&
            (is_open_at(first, at->hold.from) || (at->stuck_calls && first->stuck.trigger.reason)))
            merge(first, at);
}

static bool is_complete(const struct incident *incident, const struct overrun *overrun)
{
    return overrun->seen >= incident->earliest &&
           (overrun->seen >= incident->due || is_heavy(incident) ||
            (overrun->seen >= incident->hold.until && overrun->awaited > incident->hold.until));
}

static bool goes_before(const struct incident *one, const struct incident *other)
{
    return retention_is_full() && session_options()->retain != RETAIN_FIRST
               ? retention_rank(&one->standing) > retention_rank(&other->standing)
               : one->opened < other->opened;
}

struct incident *incident_take(const struct overrun *overrun, struct snapshot_request *request,
                               struct standing *standing)
{
    struct incident *next = NULL;

    if (overrun)
        join_under(overrun->overdue, overrun->seen);
    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        if ((overrun ? may_go(at) && is_complete(at, overrun) : at->is_waiting) &&
            (!next || goes_before(at, next)))
            next = at;
    if (!next)
        return NULL;

    const bool is_stuck = next->stuck.trigger.reason;

    *request = (struct snapshot_request){.cause = is_stuck ? next->stuck : next->worst,
                                         .calls = is_stuck ? next->stuck_calls : next->slow_calls,
                                         .shortfall = next->shortfall,
                                         .hold = next->hold,
                                         .announce = next->has_news && !session_options()->quiet};
    *standing = next->standing;
    next->is_saving = true;
    next->is_waiting = next->has_news = false;
    return next;
}

/* Only the latest that was saved is kept for late calls, and the latest that is still stuck. */
static void retire_earlier(const struct incident *latest)
{
    for (struct incident *at = next_used(incidents); at; at = next_used(at + 1))
        if (at != latest && !at->is_waiting &&
            (!at->stuck.trigger.reason || latest->stuck.trigger.reason))
            discard(at);
}

void incident_give_back(struct incident *incident, uint64_t file)
{
    incident->is_saving = false;
    incident->standing.file = file;
    if (!incident->is_waiting && (!file || incident->standing.is_signal)) {
        discard(incident);
        return;
    }
    incident->hold.is_firm = incident->is_waiting;
    retire_earlier(incident);
    histories_review_holds();
}
