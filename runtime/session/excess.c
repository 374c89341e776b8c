/* A moment's excess, such as one snapshot's, is made up for later. Only one that adds up is told.
 */
#include "session/excess.h"

#include "os/extremes.h"
#include "session/patch_plan.h"
#include "session/state.h"

enum {
    TOLERATED_NS = 20000000,
    /* The figure is for so much processor time. Buffers cost more the first time round. */
    LEAST_SPAN_NS = 250000000,
    FIGURE_SPAN_NS = 2000000000,
    /* A cause is named if it costs this part of what the dearest does. */
    NAMED_PART = 3,
    TENTH_PERCENT = ACCOUNT_WHOLE / 1000,
    /* An event misses the cache only if the program has had time to evict what it needs. So misses
       add no more than this share, however many events there are. */
    MOST_MISSES = 5 * TENTH_PERCENT,
    /* Past this, the program's own time is too little known to say more than "over half". */
    MOST_TOLD = 650 * TENTH_PERCENT,
};

static struct excess {
    uint64_t ns;          /* over the budget, less what has been made up since */
    struct account since; /* the excess began */
    uint64_t cost_ns;     /* in that account, of what will go on */
    bool has_warned;
} excess;

void excess_start(void)
{
    excess = (struct excess){0};
}

/* The budget may be finer than a tenth, and must be shown as it was given. */
static void add_percentage(struct text *text, uint64_t share)
{
    uint64_t rest = share % (ACCOUNT_WHOLE / 100);

    text_format(text, "%lu%s", share / (ACCOUNT_WHOLE / 100), rest ? "." : "");
    for (uint64_t unit = TENTH_PERCENT; rest; rest %= unit, unit /= 10)
        text_format(text, "%lu", rest / unit);
    text_format(text, "%%");
}

/* Those of the options that were given, as in "slow= and stuck=". */
static void add_keys(struct text *text, const char *first, const char *second, const char *third)
{
    const char *const keys[] = {first, second, third};
    const char *joint = "";

    for (size_t i = 0; i < SLED_COUNT(keys); i++) {
        if (keys[i]) {
            text_format(text, "%s%s=", joint, keys[i]);
            joint = " or ";
        }
    }
}

#define IF_GIVEN(key) (session.options.key ? #key : NULL)

static void add_cause(struct text *text, enum cost cost)
{
    static const char *const causes[COSTS] = {
        [COST_OTHER] = "Sled's own bookkeeping",
        [COST_WATCHED] = "calls named in ",
        [COST_ARGS] = "calls named in args=, values= or follow=",
        [COST_UNDER] = "calls named in under=",
        [COST_KEEP] = "calls named in keep=",
        [COST_LIBRARY] = "library calls for ",
        [COST_ANNOTATIONS] = "annotations",
        [COST_WATCHDOG] = "watching the times in ",
        [COST_SAMPLES] = "samples of stacks",
        [COST_SNAPSHOTS] = "snapshots",
        [COST_THREADS] = "setting up each new thread",
    };

    text_format(text, "%s", causes[cost]);
    if (cost == COST_WATCHED || cost == COST_WATCHDOG)
        add_keys(text, IF_GIVEN(slow), IF_GIVEN(stuck),
                 cost == COST_WATCHED ? IF_GIVEN(idle) : NULL);
    else if (cost == COST_LIBRARY)
        add_keys(text, IF_GIVEN(waits), IF_GIVEN(libcalls), NULL);
}

static enum cost dearest_in(const struct account *account)
{
    enum cost dearest = COST_FIRST_KEPT;

    for (enum cost cost = COST_FIRST_KEPT; cost < COSTS; cost++)
        if (account->cost_ns[cost] > account->cost_ns[dearest])
            dearest = cost;
    return dearest;
}

static void add_causes(struct text *text)
{
    struct account rest = excess.since;
    const uint64_t least_ns = rest.cost_ns[dearest_in(&rest)] / NAMED_PART;
    const char *joint = "";

    for (enum cost cost; rest.cost_ns[cost = dearest_in(&rest)] > least_ns; joint = ", and ") {
        text_format(text, "%s", joint);
        add_cause(text, cost);
        rest.cost_ns[cost] = 0;
    }
}

/* Up to two digits, and never so as to look within the budget. */
static uint64_t rounded_up(uint64_t share)
{
    uint64_t unit = 1;

    while (share / unit >= 100)
        unit *= 10;
    return (share + unit - 1) / unit * unit;
}

void excess_describe(struct text *text)
{
    const uint64_t share = excess.cost_ns * ACCOUNT_WHOLE / (account_own_ns(&excess.since) + 1);

    if (!session.options.budget || excess.ns <= TOLERATED_NS ||
        excess.since.spent_ns < LEAST_SPAN_NS || share <= session.options.budget)
        return;
    text_format(text, "budget=");
    add_percentage(text, session.options.budget);
    text_format(text, " is exceeded: tracing adds %s ", share > MOST_TOLD ? "over" : "about");
    add_percentage(text, share > MOST_TOLD ? most(ACCOUNT_WHOLE / 2, session.options.budget)
                                           : rounded_up(share));
    text_format(text, " to the processor time, mostly by what cannot be dropped: ");
    add_causes(text);
}

static void warn(void)
{
    char line[512];
    struct text text = text_in(line, sizeof line);

    excess_describe(&text);
    if (!text.length)
        return;
    text_format(&text, "; ask for less, or raise the budget");
    excess.has_warned = true;
    patch_plan_warn(line);
}

/* The meter errs high, so that enough is dropped. A figure that is told must not. */
static struct account likely(const struct account *charged, const uint64_t margin_ns[COSTS])
{
    struct account account = *charged;
    uint64_t kept_margin_ns = 0;

    for (enum cost cost = COST_FIRST_KEPT; cost < COSTS; cost++) {
        account.cost_ns[cost] -= least(account.cost_ns[cost], margin_ns[cost]);
        kept_margin_ns += charged->cost_ns[cost] - account.cost_ns[cost];
    }

    const uint64_t misses_ns = account_share_of(account_own_ns(&account), MOST_MISSES);
    const uint64_t share = least(misses_ns, kept_margin_ns) * ACCOUNT_WHOLE / (kept_margin_ns ?: 1);

    for (enum cost cost = COST_FIRST_KEPT; cost < COSTS; cost++)
        account.cost_ns[cost] +=
            account_share_of(charged->cost_ns[cost] - account.cost_ns[cost], share);
    return account;
}

/* While there is much to drop, the program's own time is little known, and jobs are many. */
static bool is_passing(const struct account *account)
{
    const uint64_t passing_ns = account->cost_ns[COST_CALLS] + account->cost_ns[COST_CHANGES];

    return passing_ns > account->spent_ns / 2 &&
           passing_ns > account_cost_ns(account, COST_FIRST_KEPT);
}

static void review(const struct account *latest, uint64_t least_share)
{
    const uint64_t own_ns = account_own_ns(latest), calls_ns = latest->cost_ns[COST_CALLS];
    const uint64_t left_ns = account_share_of(own_ns, least_share);
    const uint64_t cost_ns = account_cost_ns(latest, COST_FIRST_KEPT) + least(calls_ns, left_ns);
    const uint64_t allowed_ns = account_share_of(own_ns, session.options.budget);

    if (excess.ns + cost_ns <= allowed_ns) {
        excess = (struct excess){.has_warned = excess.has_warned};
        return;
    }
    excess.ns += cost_ns - allowed_ns;
    if (excess.ns > 2ULL * TOLERATED_NS)
        excess.ns = 2ULL * TOLERATED_NS;
    account_add(&excess.since, latest);
    excess.cost_ns = (excess.cost_ns + cost_ns) >> account_fade(&excess.since, FIGURE_SPAN_NS);
    if (!excess.has_warned)
        warn();
}

void excess_review(const struct account *charged, const uint64_t margin_ns[COSTS],
                   uint64_t least_share)
{
    const struct account latest = likely(charged, margin_ns);

    if (!is_passing(&latest))
        review(&latest, least_share);
}
