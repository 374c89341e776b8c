/* Names each module that the wishes match, and gathers the pieces of its plan. */
#include "plans/offers.h"

#include "common/text/plan_text.h"
#include "os/lock.h"
#include "os/memory.h"
#include "os/message.h"
#include "plans/kept.h"
#include "session/job.h"
#include "session/select.h"
#include "session/state.h"

#include <stdlib.h>
#include <string.h>

struct offer {
    struct offer *next;
    const struct module *module;
    const struct sled_value_plan *plan; /* NULL if sledctl found nothing */
};

struct step {
    bool (*take)(const char *text);
    const char *text;
    struct wanted_plan *wanted;
    bool is_done;
};

/* Under LOCK_CONTROL. */
static struct {
    char *wishes;
    struct glob_list globs;
    struct offer *offers;
    const struct module *awaited;
    unsigned long ticket; /* so that a piece from another sledctl is refused */
    unsigned char *bytes;
    size_t size, filled;
} state;

static pid_t starting_thread;

static void drop_pieces(void)
{
    if (state.bytes)
        memory_unmap(state.bytes, state.size);
    state.bytes = NULL;
    state.size = state.filled = 0;
}

static void await_from(const struct module *module)
{
    while (module && !(module->loaded && select_matches_module(&state.globs, module)))
        module = module->next;
    drop_pieces();
    state.awaited = module;
    state.ticket++;
}

static bool refuse(const char *reason)
{
    message("%s", reason);
    return false;
}

static bool take_wishes(const char *wishes)
{
    for (struct offer *offer; (offer = state.offers);) {
        state.offers = offer->next;
        memory_free(offer, sizeof *offer);
    }
    memory_free(state.wishes, state.wishes ? strlen(state.wishes) + 1 : 0);
    state.wishes = memory_copy_string(wishes, strlen(wishes));

    const bool has_globs = glob_list_init_valued(&state.globs, NULL, state.wishes);

    /* A start will be refused, in its own words. */
    await_from(session_backend() ? NULL : modules);
    return (state.wishes && has_globs) || refuse("out of memory");
}

static bool complete_offer(void)
{
    const struct module *module = state.awaited;
    const struct sled_value_plan *plan = plan_keep(module, state.bytes, state.size);
    struct offer *offer = plan || !state.size ? memory_allocate(sizeof *offer) : NULL;

    if (!offer)
        return refuse("the values' plan cannot be used: memory has run out, or sledctl is of "
                      "another version");
    *offer = (struct offer){state.offers, module, plan};
    state.offers = offer;
    await_from(module->next);
    return true;
}

static bool take_piece(const char *piece)
{
    char *rest;
    const unsigned long ticket = strtoul(piece, &rest, 10), size = strtoul(rest, &rest, 10);

    if (!state.awaited || ticket != state.ticket || size > SLED_VALUE_PLAN_MAX_SIZE || *rest != ' ')
        return refuse("another sledctl is starting too; try again");
    if (size && !state.bytes) {
        state.bytes = memory_map(size);
        state.size = size;
    }
    if (size && !state.bytes)
        return refuse("out of memory");
    if (!sled_plan_decode(rest + 1, state.bytes, state.size, &state.filled))
        return refuse("the values' plan is garbled; use the sledctl that came with this runtime");
    return state.filled < state.size || complete_offer();
}

static void step_job(void *argument)
{
    struct step *step = argument;

    lock(LOCK_CONTROL);
    step->is_done = step->take(step->text);
    if (state.awaited) {
        step->wanted->path = state.awaited->path;
        text_format(step->wanted->report, "%lu ", state.ticket);
        plan_identify_module(state.awaited, step->wanted->report);
    }
    unlock(LOCK_CONTROL);
}

static bool take_step(struct step step)
{
    return job_run(step_job, &step) && step.is_done;
}

bool offers_begin(const char *wishes, struct wanted_plan *wanted)
{
    return take_step((struct step){take_wishes, wishes, wanted, false});
}

bool offers_add(const char *piece, struct wanted_plan *wanted)
{
    return take_step((struct step){take_piece, piece, wanted, false});
}

void offers_apply(bool do_apply)
{
    __atomic_store_n(&starting_thread, do_apply ? sys_gettid() : 0, __ATOMIC_RELAXED);
}

bool offers_do_apply(void)
{
    return __atomic_load_n(&starting_thread, __ATOMIC_RELAXED) == sys_gettid();
}

static bool has_sessions_wishes(void)
{
    const char *values = session_options()->values, *follow = session_options()->follow;
    const size_t length = values ? strlen(values) : 0;

    /* A mode may have ignored `follow`. */
    return state.wishes && strncmp(state.wishes, values ? values : "", length) == 0 &&
           state.wishes[length] == '\n' &&
           (!follow || strcmp(state.wishes + length + 1, follow) == 0);
}

const struct sled_value_plan *offers_find_plan(const struct module *module)
{
    for (const struct offer *offer = state.offers; offer; offer = offer->next)
        if (offer->module == module && has_sessions_wishes())
            return offer->plan;
    plan_warn_of_lack(module, "it was loaded after sledctl had read the debug information; stop "
                              "tracing, and start again");
    return NULL;
}
