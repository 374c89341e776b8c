/* Sled's interface for programs: annotations, and control of tracing. Link with -lsled.

   Annotations go to the ITT collector if one is named, and otherwise to the trace that is being
   recorded. With neither, each costs a load and a branch. With -DSLED_DISABLE they compile to
   nothing, their arguments are not evaluated, and no library is needed.

   Every function is thread-safe, keeps errno unless it says otherwise, and may be called from a
   static constructor. */
#ifndef SLED_SLED_H
#define SLED_SLED_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Never a function of its own, so never a call in a trace. */
#define SLED_INLINE __inline__ __attribute__((always_inline, artificial, no_instrument_function))
#define SLED_API __attribute__((visibility("default")))

/* These three are unique by name, and live for ever. */
typedef struct sled_domain sled_domain;
typedef struct sled_string sled_string;
typedef struct sled_counter sled_counter;

/* What a marker or metadata belongs to. */
enum sled_scope {
    SLED_SCOPE_GLOBAL = 1,
    SLED_SCOPE_PROCESS,
    SLED_SCOPE_THREAD,
    SLED_SCOPE_TASK,  /* the thread's innermost task */
    SLED_SCOPE_MARKER /* for metadata: the thread's latest marker */
};

enum sled_call_kind {
    SLED_CALL_ENTRY,
    SLED_CALL_EXIT,
    SLED_CALL_TAIL_EXIT,
    /* The call was left another way: by longjmp, an exception, a switch of stacks or the end of
       the thread; or it lost its exit to unpatching. */
    SLED_CALL_UNWOUND
};

struct sled_call {
    size_t size; /* of this struct, which may grow */
    uint32_t id;
    enum sled_call_kind kind;
    /* At an entry: the register of the first declared integer or pointer parameter. Cast it to that
       parameter's type, since the bits above are arbitrary. */
    int has_argument;
    uintptr_t argument;
};

typedef void sled_handler(const struct sled_call *call, void *data);

struct sled_function_info {
    size_t size;        /* set it to the size of this struct before the call */
    const char *name;   /* demangled; the three strings live for ever */
    const char *symbol; /* the linker's name; empty with names=no */
    const char *module; /* the file's path */
    const void *address;
    size_t code_size;
    uint32_t module_id; /* its id in that file, as sledmap shows it */
    int patched;
};

#ifndef SLED_DISABLE

/* ---- Control. Those that return int or long return -1 on failure, with errno set and one line
   on standard error. They are not for signal handlers. ---- */

/* Starts tracing; `options` is as SLED_OPTIONS, and may be NULL. EBUSY if it has already started.
 */
SLED_API int sled_start(const char *options);

/* Restores the sleds and completes the trace. Does nothing if tracing has not started. */
SLED_API int sled_stop(void);

/* With mode=flight: saves the threads' latest calls at `path`, or if that is NULL as the next
   PATH.snapN, and returns once that is done. Other threads run on. ENOTSUP in any other mode. */
SLED_API int sled_snapshot(const char *path);

/* Starts tracing into `handler`, with nothing patched yet; NULL stops it. Each entry gets exactly
   one end, on the same thread. The handler may change any register, and its own calls are not
   reported. */
SLED_API int sled_set_handler(sled_handler *handler, void *data);

/* These change which functions are traced once tracing has started; ENOTCONN before that. The
   first two take comma-separated globs, and return how many loaded functions matched. */
SLED_API long sled_patch(const char *globs);
SLED_API long sled_unpatch(const char *globs);
SLED_API int sled_patch_id(uint32_t id);
SLED_API int sled_unpatch_id(uint32_t id);

/* Ids run from 1 to this, across the executable and its libraries, and are never given to another
   function. Those of an unloaded library are invalid until it is loaded again. */
SLED_API uint32_t sled_max_function_id(void);

/* The function that holds `address`; the first after id `after` (0 at first) that `globs` matches.
   Both return 0 if there is none. */
SLED_API uint32_t sled_function_at(const void *address);
SLED_API uint32_t sled_function_matching(const char *globs, uint32_t after);

/* Fails quietly, with ENOENT, for an invalid id. */
SLED_API int sled_describe_function(uint32_t id, struct sled_function_info *info);

/* ---- Annotations ---- */

/* Both are optional and repeatable. Annotations are on from the start, off after sled_shutdown, and
   on again after sled_init, which also looks again for a collector. */
SLED_API void sled_init(void);
SLED_API void sled_shutdown(void);

/* These return NULL if `name` is NULL or memory has run out. Every function takes a NULL domain as
   the default one, and does nothing for a NULL name or counter. */
SLED_API sled_domain *sled_domain_create(const char *name);
SLED_API sled_domain *sled_default_domain(void);
SLED_API sled_string *sled_string_create(const char *text);
SLED_API sled_counter *sled_counter_create(sled_domain *domain, const char *name);
SLED_API const char *sled_string_text(const sled_string *string);

/* Nothing is reported for a disabled domain, except the end of a scoped task that has begun. */
SLED_API void sled_domain_set_enabled(sled_domain *domain, int enabled);
SLED_API int sled_domain_is_enabled(const sled_domain *domain);

SLED_API void sled_thread_set_name(const char *name);
/* Leaves the calling thread out from now on, its sleds too. */
SLED_API void sled_thread_ignore(void);

/* Nothing is recorded in between, in any thread, from sleds either. These do not nest. */
SLED_API void sled_pause(void);
SLED_API void sled_resume(void);

/* For the inline functions below, which are the interface. */
extern SLED_API volatile int sled_listening;
/* Not an atomic load, past which GCC would not move the loads of a call's arguments. */
#define SLED_LISTENING() __builtin_expect(sled_listening, 0)
/* As a tail call, it would come after the exit of the function that makes it. */
#define SLED_EMIT(call)           \
    __extension__({               \
        call;                     \
        __asm__ __volatile__(""); \
    })
enum sled_emission {
    SLED_EMIT_EVENT,
    SLED_EMIT_EVENT_START,
    SLED_EMIT_EVENT_END,
    SLED_EMIT_FRAME_BEGIN,
    SLED_EMIT_FRAME_END,
    SLED_EMIT_INTEGER,
    SLED_EMIT_UNSIGNED,
    SLED_EMIT_DOUBLE,
    SLED_EMIT_STRING,
    SLED_EMIT_COUNTER_SET,
    SLED_EMIT_COUNTER_ADD
};
struct sled_begun {
    int told;       /* who, for sled_emit_scope_end; 0 for nobody */
    uint64_t order; /* among the thread's scopes */
};
SLED_API struct sled_begun sled_emit_scope_begin(sled_domain *domain, sled_string *name);
SLED_API void sled_emit_scope_end(sled_domain *domain, int told);
/* For a scope that lies at `place`. Unless that is on the stack, `told` gets this bit, and `order`
   is a key by which any thread may end it, in any order. */
#define SLED_TOLD_KEY 0x100
SLED_API struct sled_begun sled_emit_scope_begin_at(sled_domain *domain, sled_string *name,
                                                    const void *place);
SLED_API void sled_emit_keyed_end(sled_domain *domain, sled_string *name, uint64_t key, int told);
SLED_API void sled_emit_keyed_metadata(enum sled_emission what, sled_domain *domain,
                                       sled_string *task, uint64_t task_key, sled_string *key,
                                       const void *value);
SLED_API void sled_emit_task_begin(sled_domain *domain, sled_string *name);
SLED_API void sled_emit_task_end(sled_domain *domain);
/* The begin returns who was told, or 0. The end goes to them, or with 0 to whoever listens. */
SLED_API int sled_emit_span_begin(sled_domain *domain, sled_string *name, uint64_t key);
SLED_API void sled_emit_span_end(sled_domain *domain, sled_string *name, uint64_t key, int told);
SLED_API void sled_emit_marker(sled_domain *domain, sled_string *name, enum sled_scope scope);
/* Returns a copy of `name` that lives for ever, or NULL. */
SLED_API const char *sled_emit_event(enum sled_emission what, const char *name);
SLED_API void sled_emit_frame(enum sled_emission what, sled_domain *domain);
SLED_API void sled_emit_counter(enum sled_emission what, sled_counter *counter, int64_t value);
SLED_API void sled_emit_metadata(enum sled_emission what, sled_domain *domain,
                                 enum sled_scope scope, sled_string *key, const void *value);

/* Tasks nest on each thread; an end closes its domain's innermost one. */
static SLED_INLINE void sled_task_begin(sled_domain *domain, sled_string *name)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_task_begin(domain, name));
}

static SLED_INLINE void sled_task_end(sled_domain *domain)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_task_end(domain));
}

/* A span is work that may begin on one thread and end on another, such as a request. An end closes
   the latest span with the same domain, name and key. Spans need not nest. */
static SLED_INLINE void sled_span_begin(sled_domain *domain, sled_string *name, uint64_t key)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_span_begin(domain, name, key));
}

static SLED_INLINE void sled_span_end(sled_domain *domain, sled_string *name, uint64_t key)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_span_end(domain, name, key, 0));
}

static SLED_INLINE void sled_marker_scoped(sled_domain *domain, sled_string *name,
                                           enum sled_scope scope)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_marker(domain, name, scope));
}

static SLED_INLINE void sled_marker(sled_domain *domain, sled_string *name)
{
    sled_marker_scoped(domain, name, SLED_SCOPE_GLOBAL);
}

static SLED_INLINE void sled_metadata_integer(sled_domain *domain, enum sled_scope scope,
                                              sled_string *key, int64_t value)
{
    if (SLED_LISTENING()) {
        const int64_t copy = value;

        SLED_EMIT(sled_emit_metadata(SLED_EMIT_INTEGER, domain, scope, key, &copy));
    }
}

static SLED_INLINE void sled_metadata_unsigned(sled_domain *domain, enum sled_scope scope,
                                               sled_string *key, uint64_t value)
{
    if (SLED_LISTENING()) {
        const uint64_t copy = value;

        SLED_EMIT(sled_emit_metadata(SLED_EMIT_UNSIGNED, domain, scope, key, &copy));
    }
}

static SLED_INLINE void sled_metadata_double(sled_domain *domain, enum sled_scope scope,
                                             sled_string *key, double value)
{
    if (SLED_LISTENING()) {
        const double copy = value;

        SLED_EMIT(sled_emit_metadata(SLED_EMIT_DOUBLE, domain, scope, key, &copy));
    }
}

/* A trace keeps the first 2,048 bytes. */
static SLED_INLINE void sled_metadata_string(sled_domain *domain, enum sled_scope scope,
                                             sled_string *key, const char *value)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_metadata(SLED_EMIT_STRING, domain, scope, key, value));
}

/* Events go by name, and need not nest: an instant; an interval's start, and its end on the same
   thread. */
static SLED_INLINE void sled_event_instant(const char *name)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_event(SLED_EMIT_EVENT, name));
}

static SLED_INLINE void sled_event_start(const char *name)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_event(SLED_EMIT_EVENT_START, name));
}

static SLED_INLINE void sled_event_end(const char *name)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_event(SLED_EMIT_EVENT_END, name));
}

/* A domain has one frame at a time, which any thread may end. */
static SLED_INLINE void sled_frame_begin(sled_domain *domain)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_frame(SLED_EMIT_FRAME_BEGIN, domain));
}

static SLED_INLINE void sled_frame_end(sled_domain *domain)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_frame(SLED_EMIT_FRAME_END, domain));
}

/* A counter starts at 0, and changes only while something listens. */
static SLED_INLINE void sled_counter_set(sled_counter *counter, int64_t value)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_counter(SLED_EMIT_COUNTER_SET, counter, value));
}

static SLED_INLINE void sled_counter_add(sled_counter *counter, int64_t delta)
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_counter(SLED_EMIT_COUNTER_ADD, counter, delta));
}

static SLED_INLINE void sled_end_scope(const int *told)
{
    if (__builtin_expect(*told, 0))
        SLED_EMIT(sled_emit_scope_end(NULL, *told));
}

#define SLED_JOIN_AS_IS(a, b) a##b
#define SLED_JOIN(a, b) SLED_JOIN_AS_IS(a, b)
#define SLED_IF_LISTENING(call) (SLED_LISTENING() ? (call) : (void)0)

/* A task in the default domain, from here to the end of the block. */
#ifdef __cpp_impl_coroutine
/* It may be held across co_await. */
class sled_block
{
  public:
    SLED_INLINE explicit sled_block(sled_string *name) noexcept : name_(name), begun_()
    {
        if (__builtin_expect(name != nullptr, 0))
            begun_ = sled_emit_scope_begin_at(nullptr, name, this);
    }
    sled_block(const sled_block &) = delete;
    sled_block &operator=(const sled_block &) = delete;
    SLED_INLINE ~sled_block()
    {
        if (__builtin_expect(begun_.told, 0))
            SLED_EMIT(begun_.told & SLED_TOLD_KEY
                          ? sled_emit_keyed_end(nullptr, name_, begun_.order, begun_.told)
                          : sled_emit_scope_end(nullptr, begun_.told));
    }

  private:
    sled_string *name_;
    sled_begun begun_;
};

#define SLED_SCOPE(name)              \
    sled_block SLED_JOIN(sled_scope_, \
                         __COUNTER__)(SLED_LISTENING() ? sled_string_create(name) : nullptr)
#else
#define SLED_SCOPE(name)                                                                \
    __attribute__((cleanup(sled_end_scope), unused)) const int SLED_JOIN(sled_scope_,   \
                                                                         __COUNTER__) = \
        SLED_LISTENING() ? sled_emit_scope_begin(NULL, sled_string_create(name)).told : 0
#endif

#else

#define SLED_UNUSED(a) ((void)sizeof(((void)(a), 0)))
#define SLED_UNUSED2(a, b) (SLED_UNUSED(a), SLED_UNUSED(b))
#define SLED_IF_LISTENING(call) (0 ? (call) : (void)0)
#define SLED_SCOPE(name) SLED_UNUSED(name)

/* A result that may be left unused without a warning. */
#define SLED_RESULT(ignored, value)                                     \
    __extension__({                                                     \
        int sled_result __attribute__((__unused__)) = (ignored, value); \
        sled_result++;                                                  \
    })
#define sled_start(options) SLED_RESULT(SLED_UNUSED(options), -1)
#define sled_stop() SLED_RESULT((void)0, 0)
#define sled_set_handler(handler, data) SLED_RESULT(SLED_UNUSED2(handler, data), -1)
#define sled_snapshot(path) sled_start(path)
#define sled_patch(globs) sled_start(globs)
#define sled_unpatch(globs) sled_start(globs)
#define sled_patch_id(id) sled_start(id)
#define sled_unpatch_id(id) sled_start(id)
#define sled_max_function_id() 0U
#define sled_function_at(address) (SLED_UNUSED(address), 0U)
#define sled_function_matching(globs, after) (SLED_UNUSED2(globs, after), 0U)
#define sled_describe_function(id, info) sled_set_handler(id, info)

#define sled_init() ((void)0)
#define sled_shutdown() ((void)0)
#define sled_domain_create(name) (SLED_UNUSED(name), (sled_domain *)0)
#define sled_default_domain() ((sled_domain *)0)
#define sled_string_create(text) (SLED_UNUSED(text), (sled_string *)0)
#define sled_counter_create(domain, name) (SLED_UNUSED2(domain, name), (sled_counter *)0)
#define sled_string_text(string) (SLED_UNUSED(string), (const char *)0)
#define sled_domain_set_enabled(domain, enabled) SLED_UNUSED2(domain, enabled)
#define sled_domain_is_enabled(domain) (SLED_UNUSED(domain), 0)
#define sled_thread_set_name(name) SLED_UNUSED(name)
#define sled_thread_ignore() ((void)0)
#define sled_pause() ((void)0)
#define sled_resume() ((void)0)
#define sled_task_begin(domain, name) SLED_UNUSED2(domain, name)
#define sled_task_end(domain) SLED_UNUSED(domain)
#define sled_span_begin(domain, name, key) (SLED_UNUSED2(domain, name), SLED_UNUSED(key))
#define sled_span_end sled_span_begin
#define sled_marker_scoped(domain, name, scope) (SLED_UNUSED2(domain, name), SLED_UNUSED(scope))
#define sled_marker(domain, name) SLED_UNUSED2(domain, name)
#define sled_metadata_integer(domain, scope, key, value) \
    (SLED_UNUSED2(domain, scope), SLED_UNUSED2(key, value))
#define sled_metadata_unsigned sled_metadata_integer
#define sled_metadata_double sled_metadata_integer
#define sled_metadata_string sled_metadata_integer
#define sled_event_instant(name) SLED_UNUSED(name)
#define sled_event_start(name) SLED_UNUSED(name)
#define sled_event_end(name) SLED_UNUSED(name)
#define sled_frame_begin(domain) SLED_UNUSED(domain)
#define sled_frame_end(domain) SLED_UNUSED(domain)
#define sled_counter_set(counter, value) SLED_UNUSED2(counter, value)
#define sled_counter_add(counter, delta) SLED_UNUSED2(counter, delta)

#endif

/* One line each, in the default domain. `name` is any C string, evaluated only if something
   listens. */
#define SLED_INIT() sled_init()
#define SLED_SHUTDOWN() sled_shutdown()
#define SLED_TASK_BEGIN(name) SLED_IF_LISTENING(sled_task_begin(NULL, sled_string_create(name)))
#define SLED_TASK_END() sled_task_end(NULL)
#define SLED_MARKER(name) SLED_IF_LISTENING(sled_marker(NULL, sled_string_create(name)))
#define SLED_EVENT(name) SLED_IF_LISTENING(sled_event_instant(name))
#define SLED_EVENT_START(name) SLED_IF_LISTENING(sled_event_start(name))
#define SLED_EVENT_END(name) SLED_IF_LISTENING(sled_event_end(name))
#define SLED_COUNTER(name, value) \
    SLED_IF_LISTENING(sled_counter_set(sled_counter_create(NULL, name), value))

#ifdef __cplusplus
}
#endif

#endif
