/* A collector and JIT profiler that, like Intel's reference collector, finds its functions with
   dlsym, and for each client registers an exit handler that frees its handles. It prints each call,
   and a use of a freed handle faults. CLOSING=destructor|on_exit|late picks another way to clean
   up; with GREETING_WAITS, the handshake lets `while_greeting` of the program run first. */
#include "itt_layout.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ARENA_SIZE = 1 << 20
};

static char *arena;
static size_t used;
static bool released;

static void say(const char *what, const char *name)
{
    printf("%s%s %s\n", released ? "TOO LATE: " : "", what, name);
}

static void release(void)
{
    if (!released)
        say("closed", "now");
    released = true;
    mprotect(arena, ARENA_SIZE, PROT_NONE);
}

static void release_on_exit(int status, void *unused)
{
    (void)status, (void)unused;
    release();
}

static bool closes_by(const char *way)
{
    const char *chosen = getenv("CLOSING");

    return strcmp(chosen ? chosen : "atexit", way) == 0;
}

static __attribute__((constructor)) void load(void)
{
    arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static __attribute__((destructor)) void unload(void)
{
    if (closes_by("destructor"))
        release();
}

static void *allocate(size_t size)
{
    return arena + __atomic_fetch_add(&used, size, __ATOMIC_RELAXED);
}

struct itt_domain *__itt_domain_create(const char *name)
{
    struct itt_domain *domain = allocate(sizeof *domain);

    *domain = (struct itt_domain){.flags = 1, .name = name};
    return domain;
}

struct itt_string *__itt_string_handle_create(const char *text)
{
    struct itt_string *string = allocate(sizeof *string);

    *string = (struct itt_string){.text = text};
    return string;
}

static void report(const char *what, const char *name)
{
    if (closes_by("late"))
        atexit(release);
    say(what, name);
}

void __itt_task_begin(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                      const struct itt_string *name)
{
    (void)domain, (void)id, (void)parent;
    report("begin", name->text);
}

void __itt_task_end(const struct itt_domain *domain)
{
    say("end", domain->name);
}

void __itt_pause(void)
{
    say("pause", "all");
}

unsigned NotifyEvent(unsigned event, void *data)
{
    (void)event;
    report("method", ((const char **)data)[1]);
    return 1;
}

unsigned Initialize(void)
{
    void (*meanwhile)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "while_greeting");

    if (meanwhile && getenv("GREETING_WAITS"))
        meanwhile();
    if (closes_by("atexit"))
        atexit(release);
    if (closes_by("on_exit"))
        on_exit(release_on_exit, NULL);
    return dlsym(RTLD_DEFAULT, "puts") != NULL;
}

void __itt_api_init(struct itt_global *client, int groups)
{
    (void)groups;
    Initialize();
    for (const struct itt_function *function = client->functions; function->name; function++) {
        void *own = dlsym(client->library[0], function->name);

        *function->slot = own ? own : function->null;
    }
}

#ifdef UNRESOLVED
void provided_by_no_one(void);

void seldom_used(void)
{
    provided_by_no_one();
}
#endif
