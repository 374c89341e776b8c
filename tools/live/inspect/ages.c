/* A time is believed only for a function that has been patched ever since. Three things give a
   lower bound: a frame's date; that a thread has made no traced call in the session; and that a
   caller is older than its callee. */
#include "live/inspect/ages.h"

#include <stdlib.h>
#include <time.h>

#include "common/abi/trace.h"
#include "live/inspect/recording.h"
#include "live/process.h"
#include "util/keymap.h"

enum {
    MOST_THREADS = 1 << 20,
    MOST_FUNCTIONS = 1 << 24,
    WALKS = 8,
    CALIBRATION_NS = 10000000,
    /* A function that is no further on than this may not have been recorded yet. */
    ENTRY_SLED_REACH = 8,
};

/* From each thread's id in the process, to its index in `addresses` plus 1. */
struct records {
    struct keymap by_thread;
    ARRAY(uint64_t) addresses;
};

static uint64_t address_at(const struct scene *scene, uint64_t place)
{
    return recording_number(&scene->memory, place, sizeof(uint64_t));
}

/* False if the list changed underfoot. The newest come first. */
static bool walk_list(const struct scene *scene, uint64_t link, struct records *records)
{
    const struct sled_view *view = &scene->recording.view;
    uint64_t record = address_at(scene, link);

    for (size_t count = 0; record; count++) {
        const uint64_t next = address_at(scene, record + view->thread.next);
        const uint64_t id =
            recording_number(&scene->memory, record + view->log.tid, sizeof(uint32_t));

        if (count == MOST_THREADS || address_at(scene, record + view->thread.link) != link)
            return false;
        if (recording_number(&scene->memory, record + view->thread.session, sizeof view->serial) ==
                view->serial &&
            !keymap_get(&records->by_thread, id)) {
            *ARRAY_PUSH(&records->addresses) = record;
            keymap_put(&records->by_thread, id, (uint32_t)records->addresses.count);
        }
        link = record + view->thread.next;
        record = next;
    }
    return true;
}

/* Those that have made a traced call in this session. False if some may be missing. */
static bool find_records(const struct scene *scene, struct records *records)
{
    const struct sled_view *view = &scene->recording.view;

    for (int walk = 0; walk < WALKS; walk++)
        if (walk_list(scene, view->lists[0], records) && walk_list(scene, view->lists[1], records))
            return true;
    return false;
}

static uint64_t record_of(const struct records *records, const struct seen_thread *thread)
{
    const uint32_t found = keymap_get(&records->by_thread, (uint32_t)thread->inner_id);

    return found && records->addresses.items ? records->addresses.items[found - 1] : 0;
}

static void free_records(struct records *records)
{
    keymap_free(&records->by_thread);
    free(records->addresses.items);
}

static const char *why_no_ages(const struct scene *scene)
{
    const struct sled_view *view = &scene->recording.view;
    char *folder = xalloc_format("/proc/%d", scene->memory.thread);
    const bool has_own_time = process_differs(folder, "ns/time");

    free(folder);
    if (!(view->flags & SLED_VIEW_KEEPS_TIMES))
        return "this mode passes calls on, and does not keep when they began";
    if (!recording_is_own(&scene->recording, scene->pid))
        return "it has made no traced call since it was forked";
    if (view->clock != SLED_CLOCK_COUNTER && has_own_time)
        return "its clock is that of another time namespace; run sledctl in there";
    return NULL;
}

void ages_prepare(struct scene *scene)
{
    struct recording *recording = &scene->recording;
    struct records records = {0};

    if (!recording_find(recording, &scene->loaded))
        recording->no_ages = "its runtime is of another release, which does not tell them";
    if (recording->mode)
        recording->no_ages = why_no_ages(scene);
    if (!recording->mode || recording->no_ages)
        return;
    recording->first_look = moment_now();
    find_records(scene, &records);
    for (size_t i = 0; i < scene->threads.count; i++)
        scene->threads.items[i].record = record_of(&records, &scene->threads.items[i]);
    free_records(&records);
}

static double ns_per_tick(const struct recording *recording)
{
    const struct moment first = recording->first_look;

    if (recording->view.clock != SLED_CLOCK_COUNTER)
        return 1;
    if (moment_now().ns - first.ns < CALIBRATION_NS)
        nanosleep(&(const struct timespec){.tv_nsec = CALIBRATION_NS}, NULL);

    const struct moment now = moment_now();

    return (double)(now.ns - first.ns) / (double)(now.counter - first.counter);
}

static uint64_t page_of(const struct scene *scene, uint64_t id)
{
    const struct sled_view_functions *table = &scene->recording.view.functions;

    return table->per_page
               ? address_at(scene, table->pages + id / table->per_page * sizeof(uint64_t))
               : 0;
}

/* From the address of each function's record to its id. */
static struct keymap read_ids(const struct scene *scene)
{
    const struct sled_view_functions *table = &scene->recording.view.functions;
    struct keymap ids = {0};

    if (!table->per_page || table->per_page > MOST_FUNCTIONS)
        return ids;

    uint64_t *records = xalloc_zeroed(table->per_page, sizeof *records);

    for (uint32_t first = 0; first < MOST_FUNCTIONS && page_of(scene, first) &&
                             memory_map_read(&scene->memory, page_of(scene, first) + table->records,
                                             records, table->per_page * sizeof *records);
         first += table->per_page)
        for (uint32_t i = 0; i < table->per_page; i++)
            if (records[i] && first + i)
                keymap_put(&ids, records[i], first + i);
    free(records);
    return ids;
}

/* While a function is unpatched, one call may end and another begin in its place, both unseen. */
static struct open_call allow_for_patching(const struct scene *scene, struct open_call call)
{
    const struct sled_view_functions *table = &scene->recording.view.functions;
    const uint64_t page = page_of(scene, call.function), index = call.function % table->per_page;
    const uint64_t state = recording_number(&scene->memory, page + table->states + index, 1);
    const uint64_t changes =
        address_at(scene, table->changes + call.function / table->per_page * sizeof changes);
    const uint64_t change = changes ? address_at(scene, changes + index * sizeof change) : 0;

    if ((state & table->patched_bits) != table->patched_bits)
        return (struct open_call){0};
    return change > call.start ? (struct open_call){call.function, false, change} : call;
}

static void settle_thread(const struct scene *scene, struct names *names, const struct keymap *ids,
                          struct seen_thread *thread, bool is_unseen, double rate)
{
    uint64_t callee_start = UINT64_MAX;

    for (size_t i = 0; i < thread->stack.frames.count; i++) {
        const struct stack_frame *frame = &thread->stack.frames.items[i];
        const struct mapped_code *code = names_mapped(names, frame_address(frame));
        const uint32_t id = code ? keymap_get(ids, code->record) : 0;
        struct open_call call = thread->calls[i];

        if (!code || !id)
            continue;
        if (is_unseen && !frame->is_interrupted && frame->pc - code->entry_sled > ENTRY_SLED_REACH)
            call = (struct open_call){id, false, scene->recording.view.since};
        call = call.function == id && call.start ? allow_for_patching(scene, call)
                                                 : (struct open_call){0};
        if (!call.start || (!call.is_exact && call.start > callee_start))
            call = (struct open_call){id, false, callee_start};
        if (call.start >= thread->glimpse.time)
            continue;
        callee_start = call.start;
        thread->ages[i] = (struct age){
            (uint64_t)((double)(thread->glimpse.time - call.start) * rate), !call.is_exact};
    }
}

void ages_settle(struct scene *scene, struct names *names)
{
    struct recording *recording = &scene->recording;
    struct records records = {0};

    for (size_t i = 0; i < scene->threads.count; i++)
        scene->threads.items[i].ages =
            xalloc_zeroed(scene->threads.items[i].stack.frames.count, sizeof(struct age));
    if (!recording->mode || recording->no_ages)
        return;
    if (!recording_goes_on(recording, &scene->memory)) {
        recording->no_ages = "the recording ended meanwhile";
        return;
    }

    const bool knows_all = find_records(scene, &records);
    const double rate = ns_per_tick(recording);
    struct keymap ids = read_ids(scene);

    for (size_t i = 0; i < scene->threads.count; i++) {
        struct seen_thread *thread = &scene->threads.items[i];
        /* The state of one that has ended may have been freed. */
        const bool is_unseen = knows_all && !thread->record && !record_of(&records, thread) &&
                               process_state(thread->id);

        settle_thread(scene, names, &ids, thread, is_unseen, rate);
    }
    keymap_free(&ids);
    free_records(&records);
}
