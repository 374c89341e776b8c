/* A thread that is asleep is unwound where it lies. Only if that is not enough, or it is running,
   is it stopped: by a shielded child, which hands back what it saw through a file in memory. */
#include "live/inspect/capture.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "live/inspect/locks.h"
#include "live/inspect/open_calls.h"
#include "live/inspect/stillness.h"
#include "live/process.h"
#include "live/shield.h"
#include "util/cli.h"

enum {
    TRIES = 40,
    PAUSE_NS = 200000,
};

struct errand {
    struct scene *scene;
    FILE *results;
    size_t next; /* the thread to begin with */
};

char *capture_name(pid_t thread)
{
    FILE *file = process_open_entry(thread, "comm");
    char name[80];
    const size_t size = file ? fread(name, 1, sizeof name, file) : 0;

    if (file)
        fclose(file);
    return xalloc_format("%.*s", size ? (int)size - 1 : 0, name);
}

static bool has_ended(char state)
{
    return !state || state == 'Z' || state == 'X';
}

static enum stack_gap gap_of(const struct machine_stack *stack, enum stack_gap otherwise)
{
    return stack->is_whole                            ? GAP_NONE
           : stack->frames.count == SCENE_MOST_FRAMES ? GAP_TOO_DEEP
                                                      : otherwise;
}

/* False if it is running, or has run meanwhile; then it has no frames. */
static bool take_asleep(const struct scene *scene, struct seen_thread *thread)
{
    const struct stillness still = stillness_begin(thread->id);

    thread->glimpse = (struct glimpse){.sight = still.sight, .gap = GAP_MINDS_STOP};
    if (still.sight.is_blocked) {
        unwind_blocked(&scene->loaded, &still.sight, SCENE_MOST_FRAMES, &thread->stack);
        open_calls_read(scene, thread);
        if (stillness_holds(thread->id, &still)) {
            thread->glimpse.gap = gap_of(&thread->stack, GAP_MINDS_STOP);
            return true;
        }
    }
    thread->stack.frames.count = 0;
    return false;
}

/* Unless the call was cut short by the stop, it had ended, and the thread was running. */
static struct thread_sight sight_of_stopped(const struct tracee *tracee, char state)
{
    const struct cpu_syscall call = cpu_syscall_of(&tracee->registers);
    struct thread_sight sight = {.state = state == 'T' ? 'T' : 'R', .call.number = -1};

    if (call.number < 0 || call.result < RESTART_FOR_THE_REST || call.result > RESTART_IF_ASKED)
        return sight;
    return (struct thread_sight){state == 'T' ? 'T' : 'S', true, call, cpu_sp(&tracee->registers),
                                 cpu_pc(&tracee->registers)};
}

static void take_stopped(const struct scene *scene, struct seen_thread *thread)
{
    struct glimpse *glimpse = &thread->glimpse;
    struct tracee tracee;

    glimpse->error = tracee_stop(&tracee, &scene->memory, thread->id);
    if (glimpse->error) {
        glimpse->gap = glimpse->gap == GAP_NONE ? GAP_NONE : GAP_NOT_STOPPED;
        glimpse->sight.state = process_state(thread->id);
        return;
    }
    unwind_stopped(&scene->loaded, &tracee.registers, SCENE_MOST_FRAMES, &thread->stack);
    open_calls_read(scene, thread);
    tracee_release(&tracee);
    /* SIGSTOP has already cut its call short, which /proc shows as it was. */
    if (glimpse->sight.state != 'T' || !glimpse->sight.is_blocked)
        glimpse->sight = sight_of_stopped(&tracee, glimpse->sight.state);
    glimpse->gap = gap_of(&thread->stack, GAP_NO_TABLES);
    glimpse->register_count = cpu_dwarf_registers(&tracee.registers, glimpse->registers);
}

/* False if another try may show more. */
static bool take_once(const struct scene *scene, struct seen_thread *thread)
{
    const struct glimpse *glimpse = &thread->glimpse;
    const bool is_asleep = take_asleep(scene, thread);
    const char state = glimpse->sight.state;

    if (has_ended(state) ||
        (is_asleep && glimpse->gap != GAP_MINDS_STOP && !locks_need_registers(thread)))
        return true;
    if (state != 'T' && state != 't' && thread_minds_stop(&glimpse->sight))
        return is_asleep;
    take_stopped(scene, thread);
    /* A running thread may have been in a stub, which has no tables, or at work for the recorder.
     */
    return glimpse->error || glimpse->sight.state != 'R' ||
           (glimpse->gap != GAP_NO_TABLES && glimpse->calls != CALLS_IN_FLUX);
}

static void send_thread(const struct seen_thread *thread, FILE *results)
{
    const size_t count = thread->stack.frames.count;

    fwrite(&thread->glimpse, sizeof thread->glimpse, 1, results);
    fwrite(&count, sizeof count, 1, results);
    if (!count)
        return;
    fwrite(thread->stack.frames.items, sizeof(struct stack_frame), count, results);
    fwrite(thread->calls, sizeof(struct open_call), count, results);
}

static bool receive_thread(struct seen_thread *thread, FILE *results)
{
    size_t count = 0;

    if (fread(&thread->glimpse, sizeof thread->glimpse, 1, results) != 1 ||
        fread(&count, sizeof count, 1, results) != 1 || count > SCENE_MOST_FRAMES)
        return false;
    thread->stack.frames.items = xalloc_zeroed(count, sizeof(struct stack_frame));
    thread->stack.frames.count = thread->stack.frames.capacity = count;
    thread->stack.is_whole = thread->glimpse.gap == GAP_NONE;
    thread->calls = xalloc_zeroed(count, sizeof(struct open_call));
    return fread(thread->stack.frames.items, sizeof(struct stack_frame), count, results) == count &&
           fread(thread->calls, sizeof(struct open_call), count, results) == count;
}

/* A thread that could not be woken is let go only as this child ends, so another takes the rest. */
static void run_errand(void *state)
{
    static struct open_call calls[SCENE_MOST_FRAMES];
    struct errand *errand = state;
    const struct scene *scene = errand->scene;
    struct seen_thread thread = {.calls = calls};

    while (errand->next < scene->threads.count && thread.glimpse.error != ETIMEDOUT &&
           !shield_is_abandoned()) {
        thread.id = scene->threads.items[errand->next].id;
        thread.record = scene->threads.items[errand->next++].record;
        for (int try = 1; !take_once(scene, &thread) && try < TRIES; try++)
            nanosleep(&(const struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        send_thread(&thread, errand->results);
    }
    fflush(errand->results);
}

void capture_list_threads(struct scene *scene)
{
    const pid_list ids = process_threads(scene->pid);

    for (size_t i = 0; i < ids.count; i++) {
        const long inner_id = process_number(ids.items[i], "NSpid");

        *ARRAY_PUSH(&scene->threads) =
            (struct seen_thread){.id = ids.items[i],
                                 .inner_id = inner_id > 0 ? (pid_t)inner_id : ids.items[i],
                                 .name = capture_name(ids.items[i])};
    }
    free(ids.items);
}

void capture_threads(struct scene *scene)
{
    struct errand errand = {scene, fdopen(memfd_create("stacks", MFD_CLOEXEC), "w+"), 0};
    size_t kept = 0;

    if (!errand.results)
        cli_fail("cannot make a file in memory: %s", strerror(errno));
    while (errand.next < scene->threads.count)
        if (!shield_run(run_errand, &errand, sizeof errand))
            cli_fail("%d: the process that was reading its stacks has died; try again", scene->pid);
    rewind(errand.results);
    for (size_t i = 0; i < scene->threads.count; i++) {
        struct seen_thread *thread = &scene->threads.items[i];

        if (!receive_thread(thread, errand.results))
            cli_fail("out of memory");
        if (!has_ended(thread->glimpse.sight.state))
            scene->threads.items[kept++] = *thread;
    }
    scene->threads.count = kept;
    fclose(errand.results);
}
