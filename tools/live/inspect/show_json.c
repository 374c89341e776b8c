/* One object, in which each thread has its whole stack. What is not known is null. */
#include "live/inspect/show.h"

#include <stdlib.h>
#include <string.h>

#include "live/inspect/wording.h"
#include "util/json.h"

static const char *const wait_names[WAIT_KINDS] = {
    [WAIT_OTHER] = "other",         [WAIT_MUTEX] = "mutex",     [WAIT_RWLOCK] = "rwlock",
    [WAIT_LIBC_LOCK] = "libc_lock", [WAIT_JOIN] = "join",       [WAIT_CONDITION] = "condition",
    [WAIT_SEMAPHORE] = "semaphore", [WAIT_BARRIER] = "barrier", [WAIT_ONCE] = "once",
    [WAIT_FUTEX] = "futex",         [WAIT_DESCRIPTOR] = "fd",   [WAIT_POLL] = "poll",
    [WAIT_SLEEP] = "sleep",         [WAIT_SIGNAL] = "signal",   [WAIT_CHILD] = "child",
};

static const char *const holder_names[HOLDER_KINDS] = {
    [HOLDER_THREAD] = "thread",
    [HOLDER_ENDED] = "ended",
    [HOLDER_ELSEWHERE] = "elsewhere",
    [HOLDER_READERS] = "readers",
};

static void write_text(struct json *json, const char *key, const char *text)
{
    if (text)
        json_string(json, key, text);
    else
        json_null(json, key);
}

static void write_and_free(struct json *json, const char *key, char *text)
{
    write_text(json, key, text);
    free(text);
}

static void write_number(struct json *json, const char *key, bool is_known, int64_t number)
{
    if (is_known)
        json_signed(json, key, number);
    else
        json_null(json, key);
}

static void write_flag(struct json *json, const char *key, bool flag)
{
    json_verbatim(json, key, flag ? "true" : "false");
}

/* As a string, since readers round large numbers. */
static void write_address(struct json *json, const char *key, bool is_known, uint64_t address)
{
    write_and_free(json, key, is_known ? xalloc_format("0x%jx", (uintmax_t)address) : NULL);
}

static void write_wait(struct json *json, const struct names *names,
                       const struct seen_thread *thread)
{
    const struct wait *wait = &thread->wait;
    const bool has_descriptor = wait->kind == WAIT_DESCRIPTOR;

    if (wait->kind == WAIT_NONE) {
        json_null(json, "wait");
        return;
    }
    json_open_object(json, "wait");
    json_string(json, "kind", wait_names[wait->kind]);
    write_text(json, "syscall", wait->system_call);
    json_signed(json, "syscall_number", thread->glimpse.sight.call.number);
    write_and_free(json, "function",
                   wait->function
                       ? xalloc_format("%.*s", (int)strcspn(wait->function, "@"), wait->function)
                       : NULL);
    write_address(json, "address", wait->address, wait->address);
    write_and_free(json, "variable", names_variable(names, wait->address));
    write_number(json, "fd", has_descriptor, wait->descriptor);
    write_and_free(json, "file", has_descriptor ? wording_descriptor(thread) : NULL);
    write_flag(json, "timed", wait->is_timed);
    write_text(json, "held_by", holder_names[wait->holder_kind]);
    write_number(json, "holder", wait->holder, wait->holder);
    json_close_object(json);
}

static void write_frame(struct json *json, const struct scene *scene, struct names *names,
                        const struct seen_thread *thread, size_t index)
{
    const struct stack_frame *frame = &thread->stack.frames.items[index];
    const struct loaded_module *module = loaded_module_at(&scene->loaded, frame_address(frame));
    const source_places places = names_places(names, frame_address(frame));

    for (size_t i = 0; i < places.count; i++) {
        const struct source_place *place = &places.items[i];
        const struct age age = thread->ages[index];
        const bool has_age = age.ns && i + 1 == places.count;

        json_break(json, "\n    ");
        json_open_object(json, NULL);
        write_text(json, "function", place->function);
        write_flag(json, "inlined", i + 1 < places.count);
        write_text(json, "file", place->file);
        write_number(json, "line", place->file, place->line);
        write_address(json, "address", true, frame->pc);
        write_text(json, "module", module ? module->path : NULL);
        write_address(json, "offset", module, module ? frame->pc - module->bias : 0);
        write_number(json, "open_ns", has_age, (int64_t)age.ns);
        write_flag(json, "at_least", has_age && age.is_least);
        json_close_object(json);
    }
}

static void write_thread(struct json *json, const struct scene *scene, struct names *names,
                         const struct seen_thread *thread)
{
    json_break(json, "\n  ");
    json_open_object(json, NULL);
    json_signed(json, "tid", thread->id);
    json_string(json, "name", thread->name);
    json_string(json, "state", wording_state(thread));
    json_number(json, "group", thread->group);
    write_wait(json, names, thread);
    write_and_free(json, "incomplete", wording_gap(thread));
    write_flag(json, "guessed", thread->glimpse.gap == GAP_GUESSED);
    write_text(json, "no_times", wording_no_ages(thread));
    json_open_array(json, "frames");
    for (size_t i = 0; i < thread->stack.frames.count; i++)
        write_frame(json, scene, names, thread, i);
    json_close_array(json);
    json_close_object(json);
}

static void write_deadlock(struct json *json, const struct scene *scene, size_t deadlock)
{
    const struct seen_thread *first = scene->threads.items;

    while (first->deadlock != deadlock)
        first++;
    json_open_array(json, NULL);
    for (const struct seen_thread *thread = first; thread;) {
        json_signed(json, NULL, thread->id);
        thread = thread->wait.holder == first->id ? NULL : scene_thread(scene, thread->wait.holder);
    }
    json_close_array(json);
}

void show_json(const struct scene *scene, struct names *names)
{
    struct json json = {.output = stdout, .is_spaced = true};

    json_open_object(&json, NULL);
    json_signed(&json, "pid", scene->pid);
    json_string(&json, "name", scene->name);
    write_text(&json, "mode", scene->recording.mode);
    write_text(&json, "no_times", scene->recording.no_ages);
    json_open_array(&json, "deadlocks");
    for (size_t deadlock = 1; deadlock <= scene->deadlocks; deadlock++)
        write_deadlock(&json, scene, deadlock);
    json_close_array(&json);
    json_open_array(&json, "threads");
    for (size_t i = 0; i < scene->threads.count; i++)
        write_thread(&json, scene, names, &scene->threads.items[i]);
    json_close_array(&json);
    json_close_object(&json);
    putchar('\n');
}
