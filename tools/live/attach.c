/* Borrows a thread just long enough to map the courier and start it, and then waits for its answer.
   All that the process writes in the mailbox is only ever shown as text. */
#include "live/attach.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>

#include "common/abi/module.h"
#include "live/courier.h"
#include "live/process.h"
#include "live/runtime_file.h"
#include "live/shield.h"
#include "live/sights.h"
#include "live/subject.h"
#include "util/cli.h"
#include "util/clock.h"

#define SECOND UINT64_C(1000000000)
#define IN_MAILBOX(errand, field) ((errand)->mailbox + offsetof(struct courier_mailbox, field))

enum {
    COMMAND_SECONDS = 120,
    GLANCE_NS = 200000,
};

/* What passes to the shield's child, and back. */
struct exchange {
    pid_t pid;
    enum attach_outcome outcome;
    struct sled_control_packet request;
    struct sled_control_packet reply;
    char refusal[PATH_MAX];
};

struct errand {
    struct subject subject;
    struct exchange *exchange;
    struct courier_orders orders;
    struct runtime_file runtime;
    uint64_t mmap;
    uint64_t code; /* the courier's, in the process; 0 until it is there */
    uint64_t mailbox;
    bool holds_thread; /* until the courier has ended */
};

static size_t code_size(void)
{
    return (size_t)(courier_code_end - courier_code);
}

static uint64_t start_of(const struct errand *errand)
{
    return errand->code + ((uintptr_t)courier_start - (uintptr_t)courier_code);
}

static void set_code(struct errand *errand, uint64_t code)
{
    errand->code = code;
    errand->mailbox = courier_mailbox_at(start_of(errand));
}

static void find_courier(struct errand *errand)
{
    const struct memory_map *memory = &errand->subject.memory;
    unsigned char *code = xalloc_zeroed(code_size(), 1);

    for (size_t i = 0; i < memory->mappings.count && !errand->code; i++) {
        const struct mapping *mapping = &memory->mappings.items[i];

        if (mapping->executable && !*mapping->path &&
            mapping->high - mapping->low == COURIER_CODE_SIZE &&
            memory_map_read(memory, mapping->low, code, code_size()) &&
            memcmp(code, courier_code, code_size()) == 0)
            set_code(errand, mapping->low);
    }
    free(code);
}

/* COURIER_IDLE also if the process has gone. */
static enum courier_state state_of(const struct errand *errand)
{
    uint32_t state = COURIER_IDLE;

    memory_map_read(&errand->subject.memory, IN_MAILBOX(errand, orders.state), &state,
                    sizeof state);
    return state;
}

static void glance_away(void)
{
    nanosleep(&(const struct timespec){.tv_nsec = GLANCE_NS}, NULL);
}

/* Until the courier's state is not from `first` to `last`, or the time is up. */
static enum courier_state await_other_state(const struct errand *errand, enum courier_state first,
                                            enum courier_state last, unsigned seconds)
{
    const uint64_t deadline = monotonic_ns() + seconds * SECOND;
    enum courier_state state;

    while ((state = state_of(errand)) >= first && state <= last && monotonic_ns() < deadline &&
           !shield_is_abandoned())
        glance_away();
    return state;
}

/* Commands take turns. An earlier one may also have outlived its sledctl. */
static bool take_turn(struct errand *errand)
{
    const uint64_t deadline = monotonic_ns() + SUBJECT_PATIENCE_SECONDS * SECOND;
    bool is_free;

    while (!(is_free = flock(errand->subject.memory.file, LOCK_EX | LOCK_NB) == 0) &&
           monotonic_ns() < deadline)
        glance_away();
    memory_map_refresh(&errand->subject.memory);
    find_courier(errand);
    if (is_free && errand->code) {
        const enum courier_state state =
            await_other_state(errand, COURIER_PROBING, COURIER_RUNNING, SUBJECT_PATIENCE_SECONDS);

        is_free = state < COURIER_PROBING || state > COURIER_RUNNING;
    }
    return is_free ||
           subject_refuse(&errand->subject, "it is still busy with an earlier command, so "
                                            "nothing was done; try again");
}

/* A sanitizer must see the thread start, and it also replaces malloc. */
static bool find_functions(struct errand *errand)
{
    static const char *const names[] = {
        "calloc",         "free",           "__errno_location",  "syscall",
        "pthread_create", "pthread_detach", "__register_atfork", "dlopen",
        "dlsym",          "dlerror"};
    const struct subject *subject = &errand->subject;
    const struct loaded_module *const sources[] = {
        subject->hazards.allocator, subject->hazards.libc,
        loaded_module_named(&subject->loaded, "libpthread"),
        loaded_module_named(&subject->loaded, "libdl")};
    uintptr_t addresses[SLED_COUNT(names)] = {0};

    _Static_assert(sizeof addresses == sizeof errand->orders.libc, "one name for each, in order");
    for (size_t i = 0; i < SLED_COUNT(names); i++) {
        for (size_t source = 0; source < SLED_COUNT(sources) && !addresses[i]; source++)
            addresses[i] = exports_address(sources[source], names[i]);
        if (!addresses[i])
            return subject_refuse(&errand->subject,
                                  "it has no %s, since its glibc is older than 2.34; link it with "
                                  "-pthread -ldl, or start it with SLED_OPTIONS=control=1",
                                  names[i]);
    }
    memcpy(&errand->orders.libc, addresses, sizeof addresses);
    errand->mmap = exports_address(subject->hazards.libc, "mmap");
    return errand->mmap != 0;
}

static bool write_orders(struct errand *errand)
{
    static const char *const folders[COURIER_SPARE_PATHS] = {"/dev/shm", "/tmp", "/var/tmp", ".",
                                                             ""};
    struct courier_orders *orders = &errand->orders;

    /* The loader remembers the path, so it is not spelled as the program would spell its own. */
    *orders =
        (struct courier_orders){.awaits_sights = sights_are_needed(errand->subject.memory.thread),
                                .thread_name = SLED_COURIER_THREAD,
                                .soname = SLED_RUNTIME_SONAME,
                                .entry_name = SLED_CONTROL_ENTRY_NAME,
                                .descriptor_path = "/proc/thread-self/./fd/./"};
    if (!runtime_file_read(&errand->runtime) ||
        errand->runtime.size >
            COURIER_DATA_SIZE - COURIER_CODE_SIZE - sizeof(struct courier_mailbox))
        return subject_refuse(&errand->subject,
                              "cannot read " SLED_RUNTIME_SONAME
                              ", which belongs beside this tool; install Sled again");
    if (runtime_file_is_seen_by(&errand->runtime, errand->subject.memory.thread))
        snprintf(orders->path, sizeof orders->path, "%s", errand->runtime.path);
    for (size_t i = 0; i < COURIER_SPARE_PATHS; i++)
        snprintf(orders->spare_paths[i], sizeof orders->spare_paths[i],
                 "%s/.%jx." SLED_RUNTIME_SONAME, folders[i], (uintmax_t)monotonic_ns());
    return find_functions(errand);
}

static bool has_runtime(const struct errand *errand)
{
    const struct loaded *loaded = &errand->subject.loaded;

    for (size_t i = 0; i < loaded->modules.count; i++)
        if (loaded_is_runtime(&loaded->modules.items[i]))
            return true;
    return false;
}

static bool fill_mailbox(struct errand *errand)
{
    const struct memory_map *memory = &errand->subject.memory;
    const struct sled_control_packet *request = &errand->exchange->request;

    errand->orders.library_size = has_runtime(errand) ? 0 : errand->runtime.size;
    return memory_map_write(memory, IN_MAILBOX(errand, library), errand->runtime.bytes,
                            errand->orders.library_size) &&
           memory_map_write(memory, IN_MAILBOX(errand, request), request,
                            sizeof request->header + strlen(request->text) + 1) &&
           memory_map_write(memory, IN_MAILBOX(errand, orders), &errand->orders,
                            sizeof errand->orders);
}

/* The code is never writable, which a hardening policy might forbid: /proc writes it all the same.
 */
static enum call_outcome map_courier(struct errand *errand, struct borrowed_thread *borrowed)
{
    const uint64_t flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    const uint64_t all[] = {
        0, COURIER_CODE_SIZE + COURIER_DATA_SIZE, PROT_READ | PROT_WRITE, flags, UINT64_MAX, 0};
    int64_t address = -1;
    enum call_outcome outcome = remote_call(borrowed, errand->mmap, all, &address);

    if (outcome == CALL_RETURNED && address > 0) {
        const uint64_t code[] = {(uint64_t)address, COURIER_CODE_SIZE, PROT_READ | PROT_EXEC,
                                 flags | MAP_FIXED, UINT64_MAX,        0};

        outcome = remote_call(borrowed, errand->mmap, code, &address);
    }
    if (outcome != CALL_RETURNED)
        return outcome;
    if (address > 0 &&
        memory_map_write(&errand->subject.memory, (uint64_t)address, courier_code, code_size()))
        set_code(errand, (uint64_t)address);
    else
        subject_refuse(&errand->subject,
                       "cannot put code in it (%s); a memory limit, or a policy such as "
                       "MemoryDenyWriteExecute or SELinux's execmem, may forbid it",
                       address < 0 ? strerror((int)-address) : "its memory cannot be written");
    return outcome;
}

static bool is_only_probing(const void *errand)
{
    return ((const struct errand *)errand)->code && state_of(errand) == COURIER_PROBING;
}

static void await_thread_end(pid_t pid)
{
    const uint64_t deadline = monotonic_ns() + SECOND;

    while (process_named_thread(pid, SLED_COURIER_THREAD) && monotonic_ns() < deadline)
        glance_away();
}

/* A program with one thread may have a malloc that takes no lock, and the loader calls malloc. */
static bool needs_solitude(const struct subject *subject)
{
    const pid_list threads = process_threads(subject->memory.pid);
    size_t own = 0;

    for (size_t i = 0; i < threads.count; i++) {
        char *name = process_status(threads.items[i], "Name");

        own += name && strncmp(name, "\tsled-", strlen("\tsled-")) != 0;
        free(name);
    }
    free(threads.items);
    return own <= 1 && subject->hazards.is_allocator_unknown;
}

static void pass_sights(const struct errand *errand, pid_t borrowed)
{
    static struct sled_sights sights;
    const struct memory_map *memory = &errand->subject.memory;

    if (!errand->orders.awaits_sights)
        return;
    sights_take(memory->pid, borrowed, &sights);
    memory_map_write(memory, IN_MAILBOX(errand, sights), &sights,
                     sizeof sights.count + sights.count * sizeof *sights.items);
    memory_map_write(memory, IN_MAILBOX(errand, orders.awaits_sights), &(const uint32_t){false},
                     sizeof(uint32_t));
}

/* False if another moment has to be tried. */
static bool use_thread(struct errand *errand, struct borrowed_thread *borrowed)
{
    enum call_outcome outcome = errand->code ? CALL_RETURNED : map_courier(errand, borrowed);
    int64_t unused;

    if (outcome == CALL_RETURNED && errand->code && fill_mailbox(errand))
        outcome =
            remote_call(borrowed, start_of(errand),
                        (const uint64_t[CPU_ARGUMENTS]){errand->code + COURIER_CODE_SIZE}, &unused);
    if (outcome == CALL_RETURNED && errand->code && errand->holds_thread) {
        pass_sights(errand, borrowed->tracee->thread);
        await_other_state(errand, COURIER_STARTING, COURIER_RUNNING, SUBJECT_PATIENCE_SECONDS);
        await_thread_end(errand->subject.memory.pid);
    }
    if (outcome != CALL_NO_THREAD)
        tracee_release(borrowed->tracee);
    if (outcome == CALL_RETURNED && errand->code && !errand->holds_thread)
        pass_sights(errand, borrowed->tracee->thread);
    if (outcome == CALL_DROPPED && is_only_probing(errand)) {
        fill_mailbox(errand);
        subject_refuse(&errand->subject,
                       "its allocator stays locked, so nothing was done; see where "
                       "its threads are with 'sledctl PID stacks'");
    }
    return errand->subject.refusal || outcome == CALL_RETURNED || outcome == CALL_NO_THREAD ||
           (outcome == CALL_LEFT && errand->code);
}

static bool send_courier(struct errand *errand)
{
    const bool needs_loader =
        !errand->code || errand->exchange->request.header.command == SLED_CONTROL_START;
    static struct borrowed_thread borrowed;
    struct tracee tracee;

    errand->holds_thread = needs_solitude(&errand->subject);
    borrowed =
        (struct borrowed_thread){.tracee = &tracee, .may_drop = is_only_probing, .context = errand};
    while (subject_borrow(&errand->subject, needs_loader, &borrowed))
        if (use_thread(errand, &borrowed))
            return errand->code && !errand->subject.refusal;
    return false;
}

static enum courier_state await_answer(const struct errand *errand)
{
    const uint32_t yes = true;
    enum courier_state state =
        await_other_state(errand, COURIER_PROBING, COURIER_STARTING, SUBJECT_PATIENCE_SECONDS);

    if (state == COURIER_PROBING || state == COURIER_STARTING) {
        memory_map_write(&errand->subject.memory, IN_MAILBOX(errand, orders.is_cancelled), &yes,
                         sizeof yes);
        state = state_of(errand);
    }
    return state == COURIER_RUNNING
               ? await_other_state(errand, COURIER_RUNNING, COURIER_RUNNING, COMMAND_SECONDS)
               : state;
}

static bool collect(struct errand *errand)
{
    struct subject *subject = &errand->subject;
    struct sled_control_packet *reply = &errand->exchange->reply;
    const enum courier_state state = await_answer(errand);
    int error = 0;

    if (state == COURIER_IDLE ||
        !memory_map_read(&subject->memory, IN_MAILBOX(errand, reply), reply, sizeof *reply))
        return false;
    if (state >= COURIER_DONE)
        await_thread_end(subject->memory.pid);
    memory_map_read(&subject->memory, IN_MAILBOX(errand, orders.error), &error, sizeof error);
    if (state == COURIER_NO_THREAD)
        return subject_refuse(
            subject, "it cannot start a thread (%s); raise its limit on processes or memory",
            strerror(error));
    if (state == COURIER_NO_RUNTIME)
        return subject_refuse(
            subject,
            "it cannot load the runtime (%.*s); it needs a free descriptor, and a glibc as new as "
            "the one that Sled was built for",
            PATH_MAX / 2, reply->text);
    if (state == COURIER_OLD_RUNTIME)
        return subject_refuse(
            subject,
            "it has loaded an older runtime, which cannot be attached to; start it with this one");
    if (state == COURIER_RUNNING)
        return subject_refuse(
            subject, "no answer, but the command may yet be carried out; ask for its status");
    return state == COURIER_DONE ||
           subject_refuse(subject,
                          "its dynamic loader or allocator stays locked, so nothing was done; see "
                          "where its threads are with 'sledctl PID stacks'");
}

/* With no runtime there is nothing to stop or save, and no need to load one to hear that. */
static bool answer_from_outside(struct errand *errand)
{
    const enum sled_control_command command = errand->exchange->request.header.command;
    const bool stops = command == SLED_CONTROL_STOP;
    struct sled_control_packet *reply = &errand->exchange->reply;

    if (has_runtime(errand) || (!stops && command != SLED_CONTROL_SNAPSHOT))
        return false;
    reply->header = errand->exchange->request.header;
    reply->header.result = stops ? SLED_CONTROL_DONE : SLED_CONTROL_FAILED;
    /* After an empty path and an empty report. */
    snprintf(reply->text + 2, sizeof reply->text - 2, "%s\n",
             stops ? SLED_CONTROL_NOTHING_TO_STOP : SLED_CONTROL_NO_FLIGHT);
    return true;
}

static void run_errand(void *argument)
{
    struct errand *errand = xalloc_zeroed(1, sizeof *errand);
    struct exchange *exchange = errand->exchange = argument;

    if (subject_open(&errand->subject, exchange->pid) &&
        (answer_from_outside(errand) ||
         (take_turn(errand) && write_orders(errand) && send_courier(errand) && collect(errand)))) {
        exchange->outcome = ATTACH_ANSWERED;
    } else if (errand->subject.refusal) {
        exchange->outcome = ATTACH_FAILED;
        snprintf(exchange->refusal, sizeof exchange->refusal, "%s", errand->subject.refusal);
    }
    subject_close(&errand->subject);
    free(errand->runtime.path);
    free(errand->runtime.bytes);
    free(errand);
}

bool attach_is_worth_trying(pid_t pid)
{
    struct memory_map memory;
    struct loaded loaded;
    const int error = memory_map_open(&memory, pid, false);

    loaded_find(&loaded, &memory);

    const bool is_worth = error ? error == EACCES || error == EPERM : loaded_has_sleds(&loaded);

    loaded_free(&loaded);
    memory_map_close(&memory);
    return is_worth && process_is_alive(pid);
}

const char *attach_why_not(void)
{
    return "it has no sleds; compile it with -fplugin=sled.so";
}

enum attach_outcome attach_ask(pid_t pid, const struct sled_control_packet *request,
                               struct sled_control_packet *reply)
{
    static struct exchange exchange;

    exchange = (struct exchange){.pid = pid, .request = *request};
    if (!shield_run(run_errand, &exchange, sizeof exchange)) {
        cli_warn("%d: attaching was cut short, but the command may have been carried out; ask for "
                 "its status",
                 pid);
        return ATTACH_FAILED;
    }
    if (exchange.outcome == ATTACH_FAILED)
        cli_warn("%d: %s", pid, exchange.refusal);
    *reply = exchange.reply;
    return exchange.outcome;
}
