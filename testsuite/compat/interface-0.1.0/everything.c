/* Uses each function, type, constant and macro of release 0.1.0's C headers, and prints what came
   back. It records ./trace.sled, and saves ./saved.sled. */
#include <sled/jit.h>
#include <sled/sled.h>
#include <stdio.h>
#include <string.h>

#define AT(type, member, offset) _Static_assert(offsetof(struct type, member) == (offset), #member)
AT(sled_call, size, 0);
AT(sled_call, id, 8);
AT(sled_call, kind, 12);
AT(sled_call, has_argument, 16);
AT(sled_call, argument, 24);
AT(sled_function_info, name, 8);
AT(sled_function_info, symbol, 16);
AT(sled_function_info, module, 24);
AT(sled_function_info, address, 32);
AT(sled_function_info, code_size, 40);
AT(sled_function_info, module_id, 48);
AT(sled_function_info, patched, 52);
AT(sled_jit_method, name, 24);
AT(sled_jit_method, line_count, 48);
AT(sled_jit_batch, string_lengths, 48);
_Static_assert(sizeof(struct sled_jit_error) == 256 && sizeof(struct sled_jit_line) == 8 &&
                   sizeof(struct sled_jit_range) == 16,
               "these cannot grow");
_Static_assert(SLED_SCOPE_GLOBAL == 1 && SLED_SCOPE_PROCESS == 2 && SLED_SCOPE_THREAD == 3 &&
                   SLED_SCOPE_TASK == 4 && SLED_SCOPE_MARKER == 5,
               "scopes");
_Static_assert(SLED_CALL_ENTRY == 0 && SLED_CALL_EXIT == 1 && SLED_CALL_TAIL_EXIT == 2 &&
                   SLED_CALL_UNWOUND == 3,
               "kinds");
_Static_assert(SLED_JIT_MAX_METHODS >= 0x100000, "limits may only rise");
_Static_assert(SLED_JIT_MAX_LINES >= 0x100000, "limits may only rise");
_Static_assert(SLED_JIT_MAX_BYTES >= 0x10000000, "limits may only rise");
_Static_assert(SLED_JIT_MAX_CODE_SIZE / 2 >= INT32_MAX, "limits may only rise");
_Static_assert(SLED_JIT_LONGEST_NAME > 65534, "limits may only rise");

#define SHOW(value) printf("%s: %ld\n", #value, (long)(value))

static __attribute__((noipa)) int twice(int value)
{
    return 2 * value;
}

static void print_call(const struct sled_call *call, void *data)
{
    const enum sled_call_kind kind = call->kind;

    printf("%s %d %d\n", (const char *)data, kind, call->has_argument ? (int)call->argument : -1);
}

static void handle(void)
{
    static char heard[] = "heard";
    sled_handler *handler = print_call;
    struct sled_function_info info = {.size = sizeof info};
    const uint32_t id = sled_function_at((const void *)twice);

    SHOW(id && id <= sled_max_function_id());
    SHOW(sled_function_matching("twice", 0) == id);
    SHOW(sled_set_handler(handler, heard));
    SHOW(sled_patch("twice"));
    twice(1);
    SHOW(sled_unpatch("twice"));
    twice(2);
    SHOW(sled_patch_id(id));
    twice(3);
    if (sled_describe_function(id, &info) == 0)
        printf("%s %s %s %d %d\n", info.name, info.symbol, strrchr(info.module, '/'),
               info.address == (const void *)twice && info.code_size && info.module_id,
               info.patched);
    SHOW(sled_unpatch_id(id));
    twice(4);
    SHOW(sled_set_handler(NULL, NULL));
}

static void annotate_by_handle(void)
{
    sled_domain *domain = sled_domain_create("shop");
    sled_string *name = sled_string_create("order");
    sled_counter *counter = sled_counter_create(domain, "stock");
    const enum sled_scope scope = SLED_SCOPE_TASK;
    const char *text = sled_string_text(name);

    SHOW(text && strcmp(text, "order") == 0);
    SHOW(sled_default_domain() == sled_domain_create("default"));
    sled_task_begin(domain, name);
    sled_metadata_integer(domain, scope, name, -1);
    sled_metadata_unsigned(domain, SLED_SCOPE_GLOBAL, name, UINT64_MAX);
    sled_metadata_double(domain, SLED_SCOPE_PROCESS, name, 0.5);
    sled_task_end(domain);
    sled_marker(domain, name);
    sled_marker_scoped(domain, name, SLED_SCOPE_THREAD);
    sled_metadata_string(domain, SLED_SCOPE_MARKER, name, "text");
    sled_frame_begin(domain);
    sled_frame_end(domain);
    sled_counter_set(counter, 5);
    sled_counter_add(counter, -2);
    sled_domain_set_enabled(domain, 0);
    SHOW(sled_domain_is_enabled(domain));
    sled_marker(domain, name);
}

static void annotate_by_name(void)
{
    SLED_SCOPE("scope");
    sled_event_instant("instant");
    sled_event_start("interval");
    sled_event_end("interval");
    SLED_TASK_BEGIN("task");
    SLED_TASK_END();
    SLED_MARKER("marker");
    SLED_EVENT("event");
    SLED_EVENT_START("span");
    SLED_EVENT_END("span");
    SLED_COUNTER("counter", 7);
}

static void switch_off_and_on(void)
{
    sled_shutdown();
    SLED_MARKER("unheard");
    sled_init();
    SLED_SHUTDOWN();
    SLED_INIT();
    sled_pause();
    SLED_MARKER("unheard");
    sled_resume();
    sled_thread_ignore();
    SLED_MARKER("unheard");
}

static void print_bytes(const unsigned char *bytes, long size)
{
    for (long i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

static void generate(void)
{
    static const char *const strings[] = {"method", "class", "source"};
    static const struct sled_jit_line lines[] = {{.end = 8, .line = 3}};
    static const struct sled_jit_method methods[] = {{7, 0x1000, 8, 1, 2, 3, 0, lines, 1}};
    const struct sled_jit_batch batch = SLED_JIT_BATCH(methods, 1, strings, 3);
    struct sled_jit_range range = {.first = 7, .count = 1};
    struct sled_jit_error error = {.text = ""};
    unsigned char bytes[256] = {0};
    long size = sled_jit_encode(&batch, bytes, sizeof bytes, &error);
    struct sled_jit_batch *decoded = sled_jit_decode(bytes, (size_t)size, &error);

    print_bytes(bytes, size);
    SHOW(decoded ? sled_jit_method_at(decoded, 0)->lines[0].line : 0);
    SHOW(sled_jit_register(decoded, &error));
    sled_jit_free(decoded);
    size = sled_jit_encode_unloads(&range, 1, bytes, sizeof bytes, &error);
    print_bytes(bytes, size);
    SHOW(sled_jit_decode_unloads(bytes, (size_t)size, &range, 1, &error));
    SHOW(sled_jit_unregister(&range, 1, &error));
    SHOW(sled_jit_register_code(8, "code", bytes, 1));
}

int main(void)
{
    handle();
    SHOW(sled_start("mode=flight only=twice output=flight.sled"));
    twice(5);
    SHOW(sled_snapshot("saved.sled"));
    SHOW(sled_stop());
    SHOW(sled_start("mode=trace only=twice output=trace.sled"));
    sled_thread_set_name("named");
    annotate_by_handle();
    annotate_by_name();
    generate();
    switch_off_and_on();
    SHOW(sled_stop());
    return 0;
}
