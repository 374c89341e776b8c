/* An ITT collector that writes each call it gets as a line, `THREAD CALL ARGUMENT…`, to
   ./recorded.PID. It makes a new handle whenever it is asked, and leaves errno changed.

   -DHANDSHAKE=2  has __itt_api_init, and binds the groups in the mask RECORDING_GROUPS, or all
   -DHANDSHAKE=1  has only __itt_api_version, so the client binds its functions by name
   -DHANDSHAKE=0  has neither

   It disables domains whose names start with `off`. With RECORDING_RAISE=NAME, the begin of a task
   of that name raises SIGUSR1. */
#include "itt_layout.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TYPE_U64 = 1,
    TYPE_S64 = 2,
    TYPE_DOUBLE = 8,
    STATE_OFFSET = 160,
    MAX_EVENTS = 1024,
};

struct counter {
    const char *name;
    int type;
};

static int file;
static atomic_int thread_count, event_count;
static const char *events[MAX_EVENTS];
static __thread int thread __attribute__((tls_model("initial-exec")));

static __attribute__((format(printf, 1, 2))) void record(const char *format, ...)
{
    char line[512];
    va_list arguments;

    if (!thread)
        thread = ++thread_count;

    size_t length = (size_t)snprintf(line, sizeof line, "%d ", thread);

    va_start(arguments, format);
    length += (size_t)vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    if (length >= sizeof line)
        abort();
    line[length++] = '\n';
    if (write(file, line, length) != (ssize_t)length)
        abort();
    errno = EDOM;
}

static const char *shown_id(struct itt_id id)
{
    return id.parts[0] | id.parts[1] | id.parts[2] ? " with-id" : "";
}

static const char *shown_value(char text[static 32], int type, const void *value)
{
    if (type == TYPE_U64)
        sprintf(text, "u64 %" PRIu64, *(const uint64_t *)value);
    else if (type == TYPE_S64)
        sprintf(text, "s64 %" PRId64, *(const int64_t *)value);
    else if (type == TYPE_DOUBLE)
        sprintf(text, "double %.17g", *(const double *)value);
    else
        abort();
    return text;
}

static int is_enabled(const char *domain)
{
    return strncmp(domain, "off", 3) != 0;
}

struct itt_domain *__itt_domain_create(const char *name)
{
    struct itt_domain *domain = calloc(1, sizeof *domain);

    record("domain_create %s", name);
    domain->name = strdup(name);
    domain->flags = is_enabled(name);
    return domain;
}

struct itt_string *__itt_string_handle_create(const char *text)
{
    struct itt_string *string = calloc(1, sizeof *string);

    record("string_handle_create %s", text);
    string->text = strdup(text);
    return string;
}

void __itt_task_begin(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                      const struct itt_string *name)
{
    const char *trigger = getenv("RECORDING_RAISE");

    if (trigger && strcmp(trigger, name->text) == 0)
        raise(SIGUSR1);
    record("task_begin %s %s%s%s", domain->name, name->text, shown_id(id), shown_id(parent));
}

void __itt_task_end(const struct itt_domain *domain)
{
    record("task_end %s", domain->name);
}

void __itt_task_begin_overlapped(const struct itt_domain *domain, struct itt_id id,
                                 struct itt_id parent, const struct itt_string *name)
{
    record("overlapped_begin %s %s%s id=%" PRIx64 ".%" PRIu64, domain->name, name->text,
           shown_id(parent), (uint64_t)id.parts[0], (uint64_t)id.parts[1]);
}

void __itt_task_end_overlapped(const struct itt_domain *domain, struct itt_id id)
{
    record("overlapped_end %s id=%" PRIx64 ".%" PRIu64, domain->name, (uint64_t)id.parts[0],
           (uint64_t)id.parts[1]);
}

void __itt_marker(const struct itt_domain *domain, struct itt_id id, const struct itt_string *name,
                  int scope)
{
    record("marker %s %s scope=%d%s", domain->name, name->text, scope, shown_id(id));
}

void __itt_metadata_add(const struct itt_domain *domain, struct itt_id id,
                        const struct itt_string *key, int type, size_t count, const void *values)
{
    char text[32];

    record("metadata %s %s %zu %s id=%" PRIx64 ".%" PRIu64, domain->name, key->text, count,
           shown_value(text, type, values), (uint64_t)id.parts[0], (uint64_t)id.parts[1]);
}

void __itt_metadata_str_add(const struct itt_domain *domain, struct itt_id id,
                            const struct itt_string *key, const char *text, size_t length)
{
    record("metadata %s %s %zu text %s id=%" PRIx64 ".%" PRIu64, domain->name, key->text, length,
           text, (uint64_t)id.parts[0], (uint64_t)id.parts[1]);
}

void __itt_metadata_add_with_scope(const struct itt_domain *domain, int scope,
                                   const struct itt_string *key, int type, size_t count,
                                   const void *values)
{
    char text[32];

    record("metadata %s %s scope=%d %zu %s", domain->name, key->text, scope, count,
           shown_value(text, type, values));
}

void __itt_metadata_str_add_with_scope(const struct itt_domain *domain, int scope,
                                       const struct itt_string *key, const char *text,
                                       size_t length)
{
    record("metadata %s %s scope=%d %zu text %s", domain->name, key->text, scope, length, text);
}

void __itt_frame_begin_v3(const struct itt_domain *domain, const struct itt_id *id)
{
    record("frame_begin %s%s", domain->name, id ? " with-id" : "");
}

void __itt_frame_end_v3(const struct itt_domain *domain, const struct itt_id *id)
{
    record("frame_end %s%s", domain->name, id ? " with-id" : "");
}

int __itt_event_create(const char *name, int length)
{
    const int event = event_count++; /* 0 is as good as any other */

    if (event >= MAX_EVENTS)
        abort();
    record("event_create %s %d", name, length);
    events[event] = strdup(name);
    return event;
}

int __itt_event_start(int event)
{
    record("event_start %s", events[event]);
    return 0;
}

int __itt_event_end(int event)
{
    record("event_end %s", events[event]);
    return 0;
}

struct counter *__itt_counter_create_typed(const char *name, const char *domain, int type)
{
    struct counter *counter = malloc(sizeof *counter);

    record("counter_create %s %s type=%d", domain, name, type);
    *counter = (struct counter){strdup(name), type};
    return counter;
}

void __itt_counter_set_value(const struct counter *counter, const void *value)
{
    char text[32];

    record("counter_set %s %s", counter->name, shown_value(text, counter->type, value));
}

void __itt_thread_set_name(const char *name)
{
    record("thread_set_name %s", name);
}

#define PLAIN_CALL(name)     \
    void __itt_##name(void)  \
    {                        \
        record("%s", #name); \
    }

PLAIN_CALL(thread_ignore)
PLAIN_CALL(thr_ignore)
PLAIN_CALL(pause)
PLAIN_CALL(resume)

#if HANDSHAKE >= 1
const char *__itt_api_version(void)
{
    return "recording collector";
}
#endif

#if HANDSHAKE >= 2
void __itt_api_init(struct itt_global *global, int groups)
{
    const char *mask = getenv("RECORDING_GROUPS");
    Dl_info self;

    record("api_init groups=%d version=%lu.%lu state=%d", groups, global->version[0],
           global->version[1], *(const int *)((const char *)global + STATE_OFFSET));
    if (mask)
        groups &= (int)strtol(mask, NULL, 0);
    dladdr(&file, &self);

    void *library = dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);

    for (const struct itt_function *function = global->functions; function->name; function++) {
        void *own = function->group & groups ? dlsym(library, function->name) : NULL;

        *function->slot = own ? own : function->null;
    }
    for (struct itt_domain *domain = global->domains; domain; domain = domain->next)
        domain->flags = is_enabled(domain->name);
}
#endif

static void open_file(void)
{
    char path[32];

    snprintf(path, sizeof path, "recorded.%d", getpid());
    file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

__attribute__((constructor)) static void start(void)
{
    open_file();
    pthread_atfork(NULL, NULL, open_file);
}
