/* Deadlocks first, and then each stack once, under the threads that have it. */
#include "live/inspect/show.h"

#include <stdlib.h>
#include <string.h>

#include "common/text/text.h"
#include "live/inspect/wording.h"
#include "util/escape.h"
#include "util/table.h"
#include "util/plural.h"

static const char *const objects[WAIT_KINDS] = {
    [WAIT_MUTEX] = "mutex",
    [WAIT_RWLOCK] = "rwlock",
    [WAIT_LIBC_LOCK] = "the C library's lock",
    [WAIT_CONDITION] = "a condition variable",
    [WAIT_SEMAPHORE] = "semaphore",
    [WAIT_BARRIER] = "a barrier",
    [WAIT_ONCE] = "the initialization of",
    [WAIT_FUTEX] = "futex",
    [WAIT_POLL] = "any of its descriptors",
    [WAIT_SIGNAL] = "a signal",
    [WAIT_CHILD] = "a child process",
};

static void write_thread(FILE *output, const struct scene *scene, pid_t id)
{
    const struct seen_thread *thread = scene_thread(scene, id);

    fprintf(output, "%d", id);
    if (thread)
        fprintf(output, " \"%s\"", thread->name);
}

static void write_holder(FILE *output, const struct scene *scene, const struct seen_thread *thread)
{
    const struct wait *wait = &thread->wait;

    if (wait->holder_kind == HOLDER_READERS) {
        fputs(", held by readers", output);
    } else if (wait->holder_kind == HOLDER_THREAD && wait->holder == thread->id) {
        fputs(", which it holds itself", output);
    } else if (wait->holder_kind == HOLDER_THREAD) {
        fputs(", held by thread ", output);
        write_thread(output, scene, wait->holder);
    } else if (wait->holder_kind != HOLDER_UNKNOWN) {
        fprintf(output, ", held by thread %d, which %s", wait->holder,
                wait->holder_kind == HOLDER_ENDED ? "has ended or was left behind by a fork"
                                                  : "is another process's or has ended");
    }
}

static void write_object(FILE *output, const struct scene *scene, const struct names *names,
                         const struct seen_thread *thread)
{
    const struct wait *wait = &thread->wait;
    char *name = NULL;

    if (wait->kind == WAIT_DESCRIPTOR) {
        fprintf(output, " on fd %d", wait->descriptor);
        name = wording_descriptor(thread);
    } else if (wait->kind == WAIT_JOIN && wait->holder) {
        fputs(" for the end of thread ", output);
        write_thread(output, scene, wait->holder);
    } else if (wait->kind == WAIT_JOIN) {
        fputs(" for the end of a thread", output);
    } else if (objects[wait->kind]) {
        const bool needs_article = wait->kind == WAIT_MUTEX || wait->kind == WAIT_SEMAPHORE;

        fprintf(output, " for %s%s", needs_article && !wait->address ? "a " : "",
                objects[wait->kind]);
    }
    if (wait->address) {
        fprintf(output, " %#jx", (uintmax_t)wait->address);
        name = names_variable(names, wait->address);
    }
    if (name)
        fprintf(output, " (%s)", name);
    if (wait->kind != WAIT_JOIN)
        write_holder(output, scene, thread);
    free(name);
}

/* What follows the thread's name. Free it. */
static char *doing(const struct scene *scene, const struct names *names,
                   const struct seen_thread *thread)
{
    const struct wait *wait = &thread->wait;
    const char *state = wording_state(thread);
    struct xalloc_stream stream;
    FILE *output = xalloc_stream_open(&stream);

    if (wait->kind == WAIT_NONE) {
        fputs(state, output);
        return xalloc_stream_close(&stream);
    }
    if (strcmp(state, "waiting") != 0)
        fprintf(output, "%s, ", state);
    fputs(wait->kind == WAIT_SLEEP ? "sleeping" : "waiting", output);
    write_object(output, scene, names, thread);
    fputs(wait->is_timed ? ", with a time limit, in " : ", in ", output);

    const bool has_function =
        wait->function && !(wait->system_call && strcmp(wait->function, wait->system_call) == 0);

    if (has_function)
        fprintf(output, "%.*s (", (int)strcspn(wait->function, "@"), wait->function);
    if (wait->system_call)
        fputs(wait->system_call, output);
    else
        fprintf(output, "system call %ld", thread->glimpse.sight.call.number);
    fputs(has_function ? ")" : "", output);
    return xalloc_stream_close(&stream);
}

static void print_thread(const struct seen_thread *thread)
{
    printf("%d \"", thread->id);
    escape_terminal(stdout, thread->name);
    putchar('"');
}

static void print_deadlock(const struct scene *scene, const struct names *names, size_t deadlock)
{
    const struct seen_thread *first = scene->threads.items;

    while (first->deadlock != deadlock)
        first++;
    puts("\ndeadlock:");
    for (const struct seen_thread *thread = first; thread;) {
        char *text = doing(scene, names, thread);

        fputs("  thread ", stdout);
        print_thread(thread);
        fputs(": ", stdout);
        escape_terminal(stdout, text);
        putchar('\n');
        free(text);
        thread = thread->wait.holder == first->id ? NULL : scene_thread(scene, thread->wait.holder);
    }
}

/* One line for all those that do the same. */
static void print_members(const struct scene *scene, const struct names *names,
                          const struct seen_thread *const *members, size_t count)
{
    char **texts = xalloc_zeroed(count, sizeof *texts);

    for (size_t i = 0; i < count; i++)
        texts[i] = doing(scene, names, members[i]);
    for (size_t i = 0; i < count; i++) {
        size_t alike = 0;

        if (!texts[i])
            continue;
        for (size_t k = i; k < count; k++)
            alike += texts[k] && strcmp(texts[k], texts[i]) == 0;
        if (alike > 1)
            printf("%zu ", alike);
        fputs(alike > 1 ? "threads " : "thread ", stdout);
        print_thread(members[i]);
        for (size_t k = i + 1; k < count; k++) {
            if (!texts[k] || strcmp(texts[k], texts[i]) != 0)
                continue;
            fputs(", ", stdout);
            print_thread(members[k]);
            free(texts[k]);
            texts[k] = NULL;
        }
        fputs(": ", stdout);
        escape_terminal(stdout, texts[i]);
        putchar('\n');
        free(texts[i]);
    }
    free(texts);
}

static void print_place(const struct scene *scene, const struct stack_frame *frame,
                        const struct source_place *place, bool is_inlined)
{
    const struct loaded_module *module = loaded_module_at(&scene->loaded, frame_address(frame));

    if (place->function)
        escape_terminal(stdout, place->function);
    else
        fputs("??", stdout);
    fputs(is_inlined ? " [inlined]" : "", stdout);
    if (place->file) {
        fputs("  at ", stdout);
        escape_terminal(stdout, place->file);
        printf(":%d", place->line);
    } else if (module) {
        fputs("  in ", stdout);
        escape_terminal(stdout, path_name(module->path));
        printf("+%#jx", (uintmax_t)(frame->pc - module->bias));
    } else {
        printf("  at %#jx", (uintmax_t)frame->pc);
    }
}

/* For a group, the range of those that are known. */
static void print_age(const struct seen_thread *const *members, size_t count, size_t frame)
{
    uint64_t least = UINT64_MAX, most = 0;
    bool is_least = false;
    size_t known = 0;
    char low[TABLE_CELL_SIZE], high[TABLE_CELL_SIZE];

    for (size_t i = 0; i < count; i++) {
        const struct age age = members[i]->ages[frame];

        if (!age.ns)
            continue;
        known++;
        is_least |= age.is_least;
        least = age.ns < least ? age.ns : least;
        most = age.ns > most ? age.ns : most;
    }
    if (!known)
        return;
    printf("  open %s%s", is_least ? "at least " : "", table_format_time(low, least));
    if (strcmp(low, table_format_time(high, most)) != 0)
        printf(" to %s", high);
    if (known < count)
        printf(" in %zu of them", known);
}

static void print_notes(const struct seen_thread *const *members, size_t count)
{
    char *gap = wording_gap(members[0]);

    if (gap)
        printf("  the stack is incomplete: %s\n", gap);
    free(gap);
    if (members[0]->glimpse.gap == GAP_GUESSED)
        puts("  the callers were found by searching the stack, and may be wrong: a stop could have "
             "cut its system call short");
    for (size_t i = 0; i < count; i++)
        if (wording_no_ages(members[i]))
            printf("  thread %d has no times: %s\n", members[i]->id, wording_no_ages(members[i]));
}

static void print_heading(const struct scene *scene)
{
    printf("process %d \"", scene->pid);
    escape_terminal(stdout, scene->name);
    printf("\": %zu thread%s", scene->threads.count, plural(scene->threads.count));
    if (scene->recording.mode) {
        fputs(", traced in mode ", stdout);
        escape_terminal(stdout, scene->recording.mode);
    }
    putchar('\n');
    if (scene->recording.no_ages)
        printf("no times are shown: %s\n", scene->recording.no_ages);
}

static void print_stack(const struct scene *scene, struct names *names,
                        const struct seen_thread *const *members, size_t count)
{
    const struct machine_stack *stack = &members[0]->stack;
    size_t number = 0;

    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct stack_frame *frame = &stack->frames.items[i];
        const source_places places = names_places(names, frame_address(frame));

        for (size_t k = 0; k < places.count; k++) {
            printf("  #%-2zu ", number++);
            print_place(scene, frame, &places.items[k], k + 1 < places.count);
            if (k + 1 == places.count)
                print_age(members, count, i);
            putchar('\n');
        }
    }
    print_notes(members, count);
}

void show_text(const struct scene *scene, struct names *names)
{
    const struct seen_thread **members =
        xalloc_zeroed(scene->threads.count, sizeof(const struct seen_thread *));

    print_heading(scene);
    for (size_t deadlock = 1; deadlock <= scene->deadlocks; deadlock++)
        print_deadlock(scene, names, deadlock);
    for (size_t group = 1; group <= scene->groups; group++) {
        size_t count = 0;

        for (size_t i = 0; i < scene->threads.count; i++)
            if (scene->threads.items[i].group == group)
                members[count++] = &scene->threads.items[i];
        putchar('\n');
        print_members(scene, names, members, count);
        if (count)
            print_stack(scene, names, members, count);
    }
    free(members);
}
