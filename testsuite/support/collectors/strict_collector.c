/* An ITT collector that aborts at a client's first mistake, and at exit reports what it saw.
   With -DOLD_STYLE it has no __itt_api_init, and the client finds its functions with dlsym.

   STRICT_OUTPUT=PATH  each process writes PATH.PID, which ends with `open PATH` for each thread
                       that left a task open
   STRICT_REPORT=      paths:  `main;f 3` (the default)
                       counts: `f 3`
                       calls:  `THREAD begin DOMAIN NAME` and `THREAD end DOMAIN`, in order
   STRICT_MANNER=      any of  hostile:    clobber registers, errno and MXCSR in every call
                               allocating: call malloc in every call
                               disabled:   leave the domain disabled

   It takes no lock and does not allocate, so that it works in signal handlers and after fork. */
#include "hostile.h"
#include "itt_layout.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ARENA_SIZE ((size_t)4 << 30)
#define BUCKET_COUNT (1U << 18)

/* An entry of the one hash table: a call path, or under the roots below a name. */
struct node {
    const struct node *parent;
    const char *name;
    struct node *next_in_bucket;
    _Atomic(const void *) handle;
    atomic_ulong calls;
};

struct call {
    const char *name; /* NULL for an end */
    struct call *next;
};

struct thread {
    const struct node *innermost;
    struct call *first_call;
    struct call **next_call;
    struct thread *next;
};

static const struct node path_root, string_root, domain_root;
static _Atomic(struct node *) buckets[BUCKET_COUNT];
static _Atomic(struct thread *) threads;
static char *arena;
static atomic_size_t arena_used;
static const char *output, *report;
static atomic_bool reporting;
static bool hostile, allocating, disabled, keep_calls;

static __thread struct thread *this_thread __attribute__((tls_model("initial-exec")));
static __thread volatile bool inside __attribute__((tls_model("initial-exec")));

static void require(bool holds, const char *mistake, const char *name)
{
    if (holds)
        return;
    fprintf(stderr, "strict collector: %s: %s\n", mistake, name);
    abort();
}

static void *allocate(size_t size)
{
    const size_t start = atomic_fetch_add(&arena_used, (size + 7) & ~(size_t)7);

    require(start + size <= ARENA_SIZE, "out of memory", "arena");
    return arena + start;
}

static _Atomic(struct node *) *bucket_of(const struct node *parent, const char *name)
{
    uint64_t hash = (uintptr_t)parent;

    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x9e3779b97f4a7c15U;
    return &buckets[(hash >> 32) % BUCKET_COUNT];
}

static struct node *find_or_add(const struct node *parent, const char *name)
{
    _Atomic(struct node *) *const bucket = bucket_of(parent, name);

    for (;;) {
        struct node *first = *bucket;

        for (struct node *node = first; node; node = node->next_in_bucket)
            if (node->parent == parent && strcmp(node->name, name) == 0)
                return node;

        struct node *const added = allocate(sizeof *added);
        const size_t size = strlen(name) + 1;

        added->parent = parent;
        added->name = memcpy(allocate(size), name, size);
        added->next_in_bucket = first;
        if (atomic_compare_exchange_strong(bucket, &first, added))
            return added;
    }
}

/* A name has one handle. It may be one that the client made before the collector came. */
static struct node *claim_name(const struct node *root, const char *name, const void *handle)
{
    struct node *const node = find_or_add(root, name);
    const void *owner = NULL;

    atomic_compare_exchange_strong(&node->handle, &owner, handle);
    require(!owner || owner == handle, "duplicate handle", name);
    return node;
}

static void enter(const char *function)
{
    require(!inside, "re-entered", function);
    inside = true;
    if (allocating) {
        void *volatile block = malloc(24);

        free(block);
    }
}

static void leave(void)
{
    inside = false;
    if (hostile)
        clobber_everything();
}

static struct thread *current_thread(void)
{
    if (!this_thread) {
        struct thread *const thread = allocate(sizeof *thread);

        thread->innermost = &path_root;
        thread->next_call = &thread->first_call;
        thread->next = threads;
        while (!atomic_compare_exchange_weak(&threads, &thread->next, thread))
            continue;
        this_thread = thread;
    }
    return this_thread;
}

static void remember_call(struct thread *thread, const char *name)
{
    if (!keep_calls || reporting)
        return;

    struct call *const call = allocate(sizeof *call);

    call->name = name;
    *thread->next_call = call;
    thread->next_call = &call->next;
}

static void check_domain(const struct itt_domain *domain)
{
    require(domain && domain->name, "wrong domain", "(null)");
    require(strcmp(domain->name, "sled") == 0, "wrong domain", domain->name);
    require(domain->flags != 0, "disabled domain", domain->name);
    claim_name(&domain_root, domain->name, domain);
}

static bool is_null(struct itt_id id)
{
    return !(id.parts[0] | id.parts[1] | id.parts[2]);
}

static struct itt_domain *domain_create(const char *name)
{
    struct itt_domain *const domain = allocate(sizeof *domain);

    enter(__func__);
    domain->name = claim_name(&domain_root, name, domain)->name;
    domain->flags = !disabled;
    leave();
    return domain;
}

static struct itt_string *string_handle_create(const char *text)
{
    struct itt_string *const string = allocate(sizeof *string);

    enter(__func__);
    string->text = claim_name(&string_root, text, string)->name;
    leave();
    return string;
}

static void task_begin(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                       const struct itt_string *name)
{
    enter(__func__);
    check_domain(domain);
    require(name && name->text, "task with no name", domain->name);
    require(is_null(id) && is_null(parent), "task with an id that was never created", name->text);

    struct thread *const thread = current_thread();
    struct node *const string = claim_name(&string_root, name->text, name);
    struct node *const path = find_or_add(thread->innermost, name->text);

    string->calls += !reporting;
    path->calls += !reporting;
    thread->innermost = path;
    remember_call(thread, path->name);
    leave();
}

static void task_end(const struct itt_domain *domain)
{
    enter(__func__);
    check_domain(domain);

    struct thread *const thread = current_thread();

    require(thread->innermost != &path_root, "orphan end", domain->name);
    thread->innermost = thread->innermost->parent;
    remember_call(thread, NULL);
    leave();
}

#ifdef OLD_STYLE
#define EXPORT(function) \
    extern __typeof__(function) __itt_##function __attribute__((alias(#function)))
EXPORT(domain_create);
EXPORT(string_handle_create);
EXPORT(task_begin);
EXPORT(task_end);

/* Without this, Intel's client takes the collector for one from before tasks existed. */
const char *__itt_api_version(void)
{
    return "strict collector";
}
#else
static void *implementation_of(const struct itt_function *function)
{
    if (strcmp(function->name, "__itt_domain_create") == 0)
        return domain_create;
    if (strcmp(function->name, "__itt_string_handle_create") == 0)
        return string_handle_create;
    if (strcmp(function->name, "__itt_task_begin") == 0)
        return task_begin;
    if (strcmp(function->name, "__itt_task_end") == 0)
        return task_end;
    return function->null;
}

void __itt_api_init(struct itt_global *global, int groups)
{
    enter(__func__);
    require(memcmp(global->magic, "\xed\xab\xab\xec\x0d\xee\xda\x30", 8) == 0, "wrong magic",
            __func__);
    require(groups != 0, "no groups", __func__);
    for (const struct itt_function *function = global->functions; function->name; function++)
        *function->slot = implementation_of(function);
    for (struct itt_domain *domain = global->domains; domain; domain = domain->next)
        domain->flags = !disabled;
    inside = false;
}
#endif

static void print_path(FILE *file, const struct node *path)
{
    if (path->parent != &path_root) {
        print_path(file, path->parent);
        fputc(';', file);
    }
    fputs(path->name, file);
}

static void print_counts(FILE *file, bool by_path)
{
    for (unsigned i = 0; i < BUCKET_COUNT; i++)
        for (const struct node *node = buckets[i]; node; node = node->next_in_bucket) {
            if (!node->calls || (node->parent != &string_root) != by_path)
                continue;
            if (by_path)
                print_path(file, node);
            fprintf(file, "%s %lu\n", by_path ? "" : node->name, node->calls + 0);
        }
}

static void print_calls(FILE *file)
{
    unsigned number = 1;

    for (const struct thread *thread = threads; thread; thread = thread->next, number++)
        for (const struct call *call = thread->first_call; call; call = call->next)
            if (call->name)
                fprintf(file, "%u begin sled %s\n", number, call->name);
            else
                fprintf(file, "%u end sled\n", number);
}

static void print_open_tasks(FILE *file)
{
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        const struct node *const innermost = thread->innermost;

        if (innermost == &path_root)
            continue;
        fputs("open ", file);
        print_path(file, innermost);
        fputc('\n', file);
    }
}

static void write_report(int status, void *unused)
{
    char path[4096];

    (void)status;
    (void)unused;
    snprintf(path, sizeof path, "%s.%d", output, getpid());

    /* Opening the file calls malloc, which may be the program's own and have sleds. */
    reporting = true;

    FILE *const file = fopen(path, "w");

    require(file, "cannot write", path);
    if (keep_calls)
        print_calls(file);
    else
        print_counts(file, strcmp(report, "counts") != 0);
    print_open_tasks(file);
    require(fclose(file) == 0, "cannot write", path);
}

/* A child reports only its own calls, under the tasks that were open in the thread that forked. */
static void forget_parent(void)
{
    for (unsigned i = 0; i < BUCKET_COUNT; i++)
        for (struct node *node = buckets[i]; node; node = node->next_in_bucket)
            node->calls = 0;
    threads = this_thread;
    if (this_thread) {
        this_thread->next = NULL;
        this_thread->first_call = NULL;
        this_thread->next_call = &this_thread->first_call;
    }
}

static const char *setting(const char *name, const char *otherwise)
{
    const char *const value = getenv(name);

    return value ? value : otherwise;
}

__attribute__((constructor)) static void start(void)
{
    const char *const manner = setting("STRICT_MANNER", "");

    hostile = strstr(manner, "hostile");
    allocating = strstr(manner, "allocating");
    disabled = strstr(manner, "disabled");
    output = setting("STRICT_OUTPUT", "collected");
    report = setting("STRICT_REPORT", "paths");
    keep_calls = strcmp(report, "calls") == 0;
    arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(arena != MAP_FAILED, "out of memory", "mmap");
    pthread_atfork(NULL, NULL, forget_parent);
}

/* A handler registered now runs after every other library's destructors, and their tasks. */
__attribute__((destructor)) static void finish(void)
{
    on_exit(write_report, NULL);
}
