/* The functions of sled/jit.h. */
#include "api/init.h"
#include "lifecycle/jit_changes.h"
#include "lifecycle/lifecycle.h"
#include "arch/context.h"
#include "os/message.h"
#include "jit/profiler.h"
#include "jit/wire.h"

#include <errno.h>
#include <pthread.h>

/* One call from the program. */
struct request {
    const char *function;
    struct sled_jit_error *error; /* the program's, or NULL */
    struct sled_jit_error report;
    struct text cause;
    signal_mask mask;
    int error_number;
    int cancel_state;
};

struct registration {
    const struct sled_jit_batch *batch;
    struct batch_order order;
    struct method *methods; /* in that order */
    uint32_t first_id;
};

struct removal {
    const struct sled_jit_range *ranges;
    size_t count;
    struct method *removed;
};

/* Blocks signals, as the runtime's memory asks. */
static void begin(struct request *request, const char *function, struct sled_jit_error *error)
{
    request->function = function;
    request->error = error;
    request->error_number = errno;
    request->cause = text_in(request->report.text, sizeof request->report.text);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &request->cancel_state);
    runtime_init();
    request->mask = signals_block();
}

/* `result` is minus an error number on failure. */
static long finish(const struct request *request, long result)
{
    signals_restore(request->mask);
    if (result < 0 && request->error) {
        struct text copy = text_in(request->error->text, sizeof request->error->text);

        text_add(&copy, request->cause.bytes, request->cause.length);
    } else if (result < 0) {
        message("%s: %s", request->function, request->cause.bytes);
    }
    pthread_setcancelstate(request->cancel_state, NULL);
    errno = result < 0 ? (int)-result : request->error_number;
    return result < 0 ? -1 : result;
}

static void call_profiler(const struct request *request, context_job *job, void *argument)
{
    signals_restore(request->mask);
    context_call_preserving(job, argument);
    signals_block();
}

static struct code code_of(const struct sled_jit_batch *batch, const struct sled_jit_method *method)
{
    const char *name = batch_string(batch, method->name);

    return (struct code){.address = method->address,
                         .size = method->code_size,
                         .lines = method->lines,
                         .line_count = method->line_count,
                         .name = name && *name ? name : METHOD_UNNAMED,
                         .class_file = batch_string(batch, method->class_file),
                         .source_file = batch_string(batch, method->source_file)};
}

static int check_limits(const struct sled_jit_batch *batch, struct text *cause)
{
    size_t bytes = 0;

    if (batch->method_count > SLED_JIT_MAX_METHODS)
        return batch_refuse(cause, E2BIG, "the batch has %zu methods; split it into at most %u",
                            batch->method_count, SLED_JIT_MAX_METHODS);
    for (size_t i = 0; i < batch->method_count; i++) {
        const struct code code = code_of(batch, sled_jit_method_at(batch, i));

        if (code.line_count > SLED_JIT_MAX_LINES)
            return batch_refuse(cause, E2BIG, "method %zu has %zu lines; the limit is %u", i + 1,
                                code.line_count, SLED_JIT_MAX_LINES);
        if (code.size > SLED_JIT_MAX_CODE_SIZE)
            return batch_refuse(cause, E2BIG, "method %zu has %lu bytes of code; the limit is %u",
                                i + 1, code.size, SLED_JIT_MAX_CODE_SIZE);
        if (code.size > UINT64_MAX - code.address)
            return batch_refuse(cause, EINVAL, "method %zu runs past the last address", i + 1);
        bytes += code_size_of_copy(&code);
        if (bytes > SLED_JIT_MAX_BYTES)
            return batch_refuse(cause, E2BIG,
                                "the methods' lines and names pass 256M; split the batch");
    }
    return 0;
}

static const struct sled_jit_method *method_in_place(const struct registration *registration,
                                                     size_t place)
{
    return sled_jit_method_at(registration->batch, registration->order.method_at[place]);
}

static uint32_t parent_id(const struct registration *registration, size_t place)
{
    const uint32_t parent = method_in_place(registration, place)->parent;

    return parent ? registration->first_id + registration->order.place_of[parent - 1] - 1 : 0;
}

static bool copy_methods(struct registration *registration)
{
    struct method **end = &registration->methods;

    for (size_t place = 0; place < registration->order.count; place++) {
        const struct sled_jit_method *given = method_in_place(registration, place);
        const struct code code = code_of(registration->batch, given);

        *end = method_create(ORIGIN_PROGRAM, given->id, &code);
        if (!*end)
            return false;
        end = &(*end)->next;
    }
    return true;
}

static void register_job(void *argument)
{
    struct registration *registration = argument;
    uint32_t place = 0;

    registration->first_id = methods_take_ids(registration->order.count);
    if (!registration->first_id)
        return;
    for (struct method *method = registration->methods; method; method = method->next, place++) {
        method->record.id = registration->first_id + place;
        method->record.parent = parent_id(registration, place);
        jit_load(method);
    }
    registration->methods = NULL;
}

static void connect_profiler(void *unused)
{
    (void)unused;
    if (profiler_connect())
        lifecycle_for_collector();
}

/* From the program's batch, since another thread may already have unregistered the copies. */
static void announce_loads(void *argument)
{
    const struct registration *registration = argument;

    for (uint32_t place = 0; place < registration->order.count; place++) {
        const struct code code = code_of(registration->batch, method_in_place(registration, place));

        profiler_load(registration->first_id + place, parent_id(registration, place), &code);
    }
}

static int register_checked(struct request *request, struct registration *registration)
{
    const int error = check_limits(registration->batch, &request->cause);

    if (error)
        return error;
    call_profiler(request, connect_profiler, NULL);
    if (!copy_methods(registration) || !jit_change(register_job, registration))
        return batch_refuse(&request->cause, ENOMEM, "out of memory");
    if (!registration->first_id)
        return batch_refuse(&request->cause, EOVERFLOW, "the 32-bit method ids have run out");
    call_profiler(request, announce_loads, registration);
    return 0;
}

int sled_jit_register(const struct sled_jit_batch *batch, struct sled_jit_error *error)
{
    struct registration registration = {.batch = batch};
    struct request request;

    begin(&request, __func__, error);

    int failure = batch_check(batch, &registration.order, &request.cause);

    if (!failure) {
        failure = register_checked(&request, &registration);
        method_free_list(registration.methods);
        batch_order_free(&registration.order);
    }
    return (int)finish(&request, -failure);
}

static void unregister_job(void *argument)
{
    struct removal *removal = argument;
    struct method **end = &removal->removed;

    for (size_t i = 0; i < removal->count; i++) {
        const struct sled_jit_range range = removal->ranges[i];
        const uint64_t last = range.first + (range.count - 1);

        if (range.count)
            end = methods_remove_range(ORIGIN_PROGRAM, range.first,
                                       last < range.first ? UINT64_MAX : last, end);
    }
    jit_unload_list(removal->removed);
}

static void announce_unloads(void *removed)
{
    for (const struct method *method = removed; method; method = method->next)
        profiler_unload(method->record.id);
}

int sled_jit_unregister(const struct sled_jit_range *ranges, size_t count,
                        struct sled_jit_error *error)
{
    struct removal removal = {ranges, count, NULL};
    struct request request;
    int failure = 0;

    begin(&request, __func__, error);
    if (count && !ranges)
        failure = batch_refuse(&request.cause, EINVAL, "the ranges are NULL");
    else if (!jit_change(unregister_job, &removal))
        failure = batch_refuse(&request.cause, ENOMEM, "out of memory");
    else
        call_profiler(&request, announce_unloads, removal.removed);
    method_free_list(removal.removed);
    return (int)finish(&request, -failure);
}

long sled_jit_encode(const struct sled_jit_batch *batch, void *bytes, size_t capacity,
                     struct sled_jit_error *error)
{
    struct request request;

    begin(&request, __func__, error);
    return finish(&request, wire_encode(batch, bytes, capacity, &request.cause));
}

long sled_jit_encode_unloads(const struct sled_jit_range *ranges, size_t count, void *bytes,
                             size_t capacity, struct sled_jit_error *error)
{
    struct request request;

    begin(&request, __func__, error);
    return finish(&request, wire_encode_unloads(ranges, count, bytes, capacity, &request.cause));
}

struct sled_jit_batch *sled_jit_decode(const void *bytes, size_t size, struct sled_jit_error *error)
{
    struct sled_jit_batch *batch = NULL;
    struct request request;

    begin(&request, __func__, error);
    finish(&request, wire_decode(bytes, size, &batch, &request.cause));
    return batch;
}

void sled_jit_free(struct sled_jit_batch *decoded)
{
    const signal_mask mask = signals_block();

    if (decoded)
        wire_free(decoded);
    signals_restore(mask);
}

long sled_jit_decode_unloads(const void *bytes, size_t size, struct sled_jit_range *ranges,
                             size_t capacity, struct sled_jit_error *error)
{
    struct request request;

    begin(&request, __func__, error);
    return finish(&request, wire_decode_unloads(bytes, size, ranges, capacity, &request.cause));
}
