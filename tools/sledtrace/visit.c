/* Starts a family's tracing, watches its files, and stops it. */
#include "sledtrace/visit.h"

#include "common/options/options.h"
#include "live/order.h"
#include "sledtrace/guardian.h"
#include "sledtrace/interruption.h"
#include "sledtrace/staging.h"
#include "util/cli.h"
#include "util/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND UINT64_C(1000000)
#define GLANCE_NS (20 * MILLISECOND)
#define SEARCH_NS (250 * MILLISECOND)
#define TIMERS_APART_NS (250 * MILLISECOND)

enum {
    SEARCH_SHARE = 100, /* searching takes at most this small a share of the time */
    RETRY_SECONDS = 2,
    RETRIES = 1000,
    LEAST_OPTIONS_SHOWN = 4000, /* a status cuts longer ones */
};

static void add_once(pid_list *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == pid)
            return;
    *ARRAY_PUSH(list) = pid;
}

static void relay(struct visit *visit, pid_t speaker, const char *messages)
{
    char *copy = xalloc_string(messages), *rest = NULL;

    for (const char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (strcmp(line, SLED_CONTROL_NOTHING_TO_STOP) == 0)
            continue;
        cli_warn("%d: %s", speaker, line);
        free(visit->remark);
        visit->remark = xalloc_string(line);
    }
    free(copy);
}

/* Whether a status says that the process is tracing with options that this visit has sent. */
static bool is_ours(const struct visit *visit, const char *report)
{
    static const char lead[] = "\noptions    ";
    const char *line = strstr(report, lead);
    const char *shown = line ? line + strlen(lead) : "";
    const size_t length = strcspn(shown, "\n");

    for (size_t i = 0; i < visit->texts.count; i++) {
        const char *text = visit->texts.items[i];
        size_t same = 0;

        while (text[same] && (unsigned char)shown[same] == MAX((unsigned char)text[same], ' '))
            same++;
        if (same >= LEAST_OPTIONS_SHOWN || (same == length && !text[same]))
            return true;
    }
    return false;
}

/* Even a status would load it into a process that has none, such as one that has since exec'd. */
static bool has_runtime(pid_t pid)
{
    FILE *maps = process_open_entry(process_living_thread(pid), "maps");
    char *line = NULL;
    size_t size = 0;
    bool found = false;

    while (maps && !found && getline(&line, &size, maps) > 0)
        found = strstr(line, "libsled") != NULL;
    free(line);
    if (maps)
        fclose(maps);
    return found;
}

/* The file says how the visit's tracing of that process has ended, if it has. */
static uint32_t known_ending(const struct visit *visit, pid_t pid)
{
    for (size_t i = 0; i < visit->files.all.count; i++)
        if (visit->files.all.items[i].writer == pid)
            return visit_file_header(&visit->files.all.items[i]).ending;
    return SLED_ENDING_NONE;
}

static enum channel_status stop_if_ours(struct visit *visit, const struct channel *channel)
{
    struct reply reply;
    enum channel_status status = channel_ask(channel, SLED_CONTROL_STATUS, "", &reply);

    if (status != CHANNEL_READY)
        return status;

    /* Tracing that has failed shows no options, and a stop frees what it held. */
    const bool has_failed = known_ending(visit, channel->pid) != SLED_ENDING_NONE &&
                            strncmp(reply.report, "mode       off", strlen("mode       off")) == 0;

    if (!has_failed && (!is_ours(visit, reply.report) ||
                        visit_files_claim(&visit->files, channel->pid, reply.path) == CLAIM_OLDER))
        return CHANNEL_READY;
    status = channel_ask(channel, SLED_CONTROL_STOP, "", &reply);
    if (status != CHANNEL_READY || has_failed)
        return status;
    relay(visit, channel->pid, reply.messages);
    visit->stops++;
    return reply.result == SLED_CONTROL_DONE ? CHANNEL_READY : CHANNEL_FAILED;
}

static bool stop_one(struct visit *visit, pid_t pid)
{
    struct channel channel;

    if (known_ending(visit, pid) == SLED_ENDING_STOPPED || !process_is_alive(pid))
        return true;

    enum channel_status status = channel_open(&channel, pid, has_runtime(pid));

    if (status == CHANNEL_READY)
        status = stop_if_ours(visit, &channel);
    channel_close(&channel);
    return status != CHANNEL_FAILED;
}

static void note_file(struct visit *visit, const struct visit_file *file)
{
    const pid_t pid = (pid_t)visit_file_header(file).pid;

    /* An orphan is known only by its file. Were the id of another namespace, its status would not
       be this visit's. */
    if (!file->writer && !keymap_get(&visit->files.elders, (uint64_t)pid) &&
        visit_file_is_live(file))
        add_once(&visit->family, pid);
    if (visit->discards)
        visit_files_remove(&visit->files, file);
    else if (!file->is_snapshot)
        lifetimes_add_file(&visit->lifetimes, fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0));
}

static void note_files(struct visit *visit)
{
    while (visit->files_noted < visit->files.all.count)
        note_file(visit, &visit->files.all.items[visit->files_noted++]);
}

static void update_family(struct visit *visit)
{
    const pid_list descendants = process_descendants(visit->pid);
    size_t living = 0;

    for (size_t i = 0; i < visit->family.count; i++)
        if (process_is_alive(visit->family.items[i]))
            visit->family.items[living++] = visit->family.items[i];
    visit->family.count = living;
    for (size_t i = 0; i < descendants.count; i++) {
        add_once(&visit->family, descendants.items[i]);
        visit_files_expect(&visit->files, descendants.items[i]);
    }
    free(descendants.items);
}

void visit_look_around(struct visit *visit)
{
    const clock_t before = clock();

    update_family(visit);
    visit_files_search(&visit->files);
    note_files(visit);

    const uint64_t cost_ns = (uint64_t)(clock() - before) * (1000000000 / CLOCKS_PER_SEC);

    visit->next_search_ns = monotonic_ns() + MAX(SEARCH_NS, cost_ns * SEARCH_SHARE);
}

/* Until a process is stopped it may fork another that is traced, so this looks again after each
   round that stopped any. */
static bool stop_all(struct visit *visit)
{
    struct keymap asked = {0};
    bool all_stopped = true;
    size_t known;

    do {
        known = visit->stops;
        visit_look_around(visit);
        for (size_t i = 0; i < visit->family.count; i++) {
            const pid_t pid = visit->family.items[i];

            if (!keymap_get(&asked, (uint64_t)pid))
                all_stopped &= stop_one(visit, pid);
            keymap_put(&asked, (uint64_t)pid, 1);
        }
    } while (visit->stops > known);
    keymap_free(&asked);
    visit_look_around(visit);
    return all_stopped;
}

static void gather(struct visit *visit)
{
    lifetimes_finish(&visit->lifetimes, 0, 0);
    if (visit->home)
        staging_bring_home(visit->home, &visit->files);
}

/* A process that is suspended, or that a debugger holds, can be reached later. */
static void keep_trying(void *visit)
{
    for (unsigned tries = 0; !stop_all(visit) && tries < RETRIES; tries++)
        sleep(RETRY_SECONDS);
}

static void try_once(void *visit)
{
    stop_all(visit);
    gather(visit);
}

static void take_over(void *argument)
{
    struct visit *visit = argument;

    while (visit->duration_ns && visit_wait(visit, visit_deadline(visit), NULL) == VISIT_WOKEN)
        continue;
    keep_trying(visit);
    gather(visit);
}

/* The guardian must know of a start before any process does. */
static void announce(const char *text, void *argument)
{
    struct visit *visit = argument;

    for (size_t i = 0; i < visit->texts.count; i++)
        if (strcmp(visit->texts.items[i], text) == 0)
            return;
    *ARRAY_PUSH(&visit->texts) = xalloc_string(text);
    guardian_post(take_over, visit);
}

static enum channel_status ask_to_start(struct visit *visit, const struct channel *channel,
                                        bool with_duration, struct reply *reply)
{
    char *output = xalloc_format("output=%s", visit->output);
    char *duration = xalloc_format("duration=%" PRIu64 "ns", visit->duration_ns);
    word_list words = {0};

    /* Or else the process would say where the trace is, on its own standard error. */
    *ARRAY_PUSH(&words) = "quiet=1";
    for (size_t i = 0; i < visit->words.count; i++)
        *ARRAY_PUSH(&words) = visit->words.items[i];
    *ARRAY_PUSH(&words) = output;
    *ARRAY_PUSH(&words) = with_duration ? duration : NULL;
    *ARRAY_PUSH(&words) = NULL;

    const struct order order = {.pid = visit->pid,
                                .command = SLED_CONTROL_START,
                                .words = words.items,
                                .announce = announce,
                                .listener = visit};
    const enum channel_status status = order_ask(&order, channel, reply);

    free(words.items);
    free(duration);
    free(output);
    return status;
}

static enum channel_status take_answer(struct visit *visit, pid_t pid, const struct reply *reply)
{
    /* A worker that was forked just after its parent's start has carried that on. */
    if (reply->result == SLED_CONTROL_ALREADY && pid != visit->pid &&
        visit_files_claim(&visit->files, pid, reply->path) != CLAIM_OLDER)
        return CHANNEL_READY;
    relay(visit, pid, reply->messages);
    if (reply->result != SLED_CONTROL_DONE)
        return CHANNEL_FAILED;
    if (!visit->started++)
        visit->start_ns = monotonic_ns();
    if (visit_files_claim(&visit->files, pid, reply->path) == CLAIM_TAKEN)
        return CHANNEL_READY;
    *ARRAY_PUSH(&visit->unfiled) = pid;
    if (*reply->path) {
        cli_warn("%d: cannot open its trace, %s, with its user's rights", pid, reply->path);
        visit->has_failed = true;
    }
    return CHANNEL_READY;
}

static enum channel_status start_one(const struct channel *channel, void *argument)
{
    struct visit *visit = argument;
    struct reply reply;

    add_once(&visit->family, channel->pid);

    enum channel_status status = ask_to_start(visit, channel, visit->duration_ns, &reply);

    /* The runtime of Sled 0.1.0 cannot stop by itself. The guardian does it instead. */
    if (status == CHANNEL_READY && reply.result == SLED_CONTROL_FAILED && visit->duration_ns &&
        strstr(reply.messages, "'duration'"))
        status = ask_to_start(visit, channel, false, &reply);
    visit->is_in_doubt |= status == CHANNEL_FAILED;
    return status == CHANNEL_READY ? take_answer(visit, channel->pid, &reply) : status;
}

/* A family can have more files than a tool is at first allowed to hold. */
static void allow_many_files(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void visit_begin(struct visit *visit)
{
    const struct order order = {.pid = visit->pid, .command = SLED_CONTROL_START, .children = true};
    const char *name = basename(visit->output);

    allow_many_files();
    interruption_defer();
    visit_files_start(&visit->files, *name ? name : SLED_DEFAULT_OUTPUT);
    visit->start_ns = monotonic_ns();
    if (!order_visit_family(&order, start_one, visit))
        visit->has_failed = true;
    note_files(visit);
    if (visit->started) {
        guardian_post(take_over, visit);
        return;
    }
    if (!visit->has_failed)
        cli_warn("%d: it ended before tracing could start", visit->pid);
    if (visit->is_in_doubt)
        guardian_post(try_once, visit);
    else
        guardian_dismiss();
    exit(CLI_FAILURE);
}

uint64_t visit_deadline(const struct visit *visit)
{
    return visit->duration_ns && visit->duration_ns < UINT64_MAX - visit->start_ns
               ? visit->start_ns + visit->duration_ns
               : UINT64_MAX;
}

/* The runtime's timer starts a moment before this tool's. */
bool visit_is_due(const struct visit *visit)
{
    return monotonic_ns() + TIMERS_APART_NS >= visit_deadline(visit);
}

static bool is_live(const struct visit *visit)
{
    for (size_t i = 0; i < visit->files.all.count; i++)
        if (visit_file_is_live(&visit->files.all.items[i]))
            return true;
    for (size_t i = 0; i < visit->unfiled.count; i++)
        if (process_is_alive(visit->unfiled.items[i]))
            return true;
    return false;
}

enum visit_news visit_wait(struct visit *visit, uint64_t until_ns, struct pollfd *watched)
{
    for (uint64_t now; (now = monotonic_ns()) < until_ns;) {
        const bool is_woken = interruption_wait(watched, MIN(until_ns - now, GLANCE_NS));

        if (interruption_signal())
            return VISIT_SIGNALLED;
        lifetimes_check(&visit->lifetimes);
        if (now >= visit->next_search_ns || !is_live(visit))
            visit_look_around(visit);
        if (!is_live(visit))
            return VISIT_OVER;
        if (is_woken)
            return VISIT_WOKEN;
    }
    return VISIT_TIME;
}

const char *visit_why_over(const struct visit *visit)
{
    const uint32_t ending = known_ending(visit, visit->pid);

    if (ending == SLED_ENDING_STOPPED)
        return "something else stopped the tracing";
    if (ending != SLED_ENDING_NONE && ending != SLED_ENDING_EXIT)
        return "the tracing failed, or reached a limit";
    /* An ending process lets go of its files a moment before it counts as ended. */
    return ending == SLED_ENDING_NONE && process_number(visit->pid, "VmPeak") != -1
               ? "the process ran another program"
               : "the process ended";
}

void visit_end(struct visit *visit)
{
    const bool all_stopped = stop_all(visit);

    gather(visit);
    if (all_stopped) {
        guardian_dismiss();
    } else {
        cli_warn("tracing could not be stopped yet; a background process will keep trying");
        visit->has_failed = true;
        guardian_post(keep_trying, visit);
    }
    interruption_allow();
}

static void free_words(const word_list *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
}

void visit_free(struct visit *visit)
{
    free_words(&visit->words);
    free_words(&visit->texts);
    free(visit->family.items);
    free(visit->unfiled.items);
    free(visit->remark);
    visit_files_free(&visit->files);
}
