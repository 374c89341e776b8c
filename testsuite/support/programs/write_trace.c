/* Writes a trace from a script on standard input, for tests that need exact times or exact damage.
   The script is words; `commands` lists what they may be. A text runs to the end of its line. */
#include "common/abi/profile.h"
#include "common/abi/trace.h"
#include "common/abi/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_WORDS ((SLED_CHUNK_MAX_SIZE - sizeof(struct sled_chunk)) / 8)

static struct sled_trace_header header = {
    .magic = SLED_TRACE_MAGIC,
    .version = SLED_TRACE_VERSION,
    .size = sizeof header,
    .pid = 100,
    .parent_pid = 1,
    .clock = SLED_CLOCK_COUNTER,
    .mode = SLED_TRACE_MODE_TRACE,
};

/* The chunk being made. */
static uint64_t body[MOST_WORDS];
static size_t body_size;
static uint16_t body_kind;
static uint32_t epoch;

static _Noreturn void refuse(const char *why)
{
    fprintf(stderr, "write-trace: %s\n", why);
    exit(1);
}

static const char *word(void)
{
    static char text[128];

    return scanf("%127s", text) == 1 ? text : "";
}

static uint64_t number(void)
{
    const char *text = word();
    char *end;
    const uint64_t value = strtoull(text, &end, 0);

    if (end == text || *end)
        refuse("expected a number");
    return value;
}

static uint32_t small(void)
{
    return (uint32_t)number();
}

static const char *text(void)
{
    static char line[4096];

    if (!fgets(line, sizeof line, stdin))
        return "";
    line[strcspn(line, "\n")] = '\0';
    return line + (line[0] == ' ');
}

static void put(const void *bytes, size_t size)
{
    if (body_size + size > sizeof body)
        refuse("the chunk is too large");
    memcpy((char *)body + body_size, bytes, size);
    body_size += size;
}

static void put_word(uint64_t value)
{
    put(&value, sizeof value);
}

static void put_string(const char *string)
{
    put(string, strlen(string) + 1);
}

/* Writes the chunk with all but its first `sound` words zeroed after the check was taken. */
static void end_chunk(size_t sound)
{
    const size_t words = (body_size + 7) / 8;
    const struct sled_chunk head = sled_chunk_head(
        body_kind, (uint32_t)(sizeof head + 8 * words),
        body_kind == SLED_CHUNK_BUFFER ? 0 : sled_chunk_body_check(body_kind, body, words));

    if (sound < words)
        memset(body + sound, 0, 8 * (words - sound));
    if (body_kind)
        fwrite(&head, sizeof head, 1, stdout);
    fwrite(body, 8, words, stdout);
    memset(body, 0, 8 * words);
    body_size = body_kind = 0;
}

static void begin_chunk(uint16_t kind)
{
    end_chunk(MOST_WORDS);
    body_kind = kind;
}

static void set_process(unsigned kind)
{
    header.pid = small();
    header.start_ticks = number();
    begin_chunk((uint16_t)kind);
    put_string("app");
    put_string("mode=trace");
    put_string("./app");
    put_string("an argument");
}

static void set_ending(unsigned unused)
{
    (void)unused;
    end_chunk(MOST_WORDS);
    header.ending = small();
    header.end_ticks = number();
    header.lost_events = number();
    header.end_size = (uint64_t)ftell(stdout);
}

static void add_clock(unsigned kind)
{
    begin_chunk((uint16_t)kind);
    put_word(number());
    put_word(number());
}

static void add_module(unsigned kind)
{
    struct sled_trace_module module = {0};

    module.first_id = small();
    module.function_count = small();
    for (const char *hex = word(); hex[0] && hex[1] && module.build_id_size < 32; hex += 2)
        module.build_id[module.build_id_size++] =
            (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    begin_chunk((uint16_t)kind);
    put(&module, sizeof module);
    put_string(text());
}

static void add_function(unsigned kind)
{
    struct sled_trace_function function = {.id = small()};

    function.address = number();
    if (body_kind != kind || body_size > 65536)
        begin_chunk((uint16_t)kind);
    put(&function, sizeof function);
    put_string(text());
    body_size = (body_size + 7) / 8 * 8;
}

static void add_thread(unsigned kind)
{
    struct sled_trace_thread thread = {.thread = small()};

    thread.tid = small();
    snprintf(thread.name, sizeof thread.name, "%.63s", text());
    begin_chunk((uint16_t)kind);
    put(&thread, sizeof thread);
}

static void add_note(unsigned kind)
{
    begin_chunk((uint16_t)kind);
    put_string(text());
}

static void add_patching(unsigned kind)
{
    const struct sled_trace_patching patching = {.id = small()};

    begin_chunk((uint16_t)kind);
    put(&patching, sizeof patching);
}

static void add_budget_change(unsigned patched)
{
    struct sled_trace_patching change = {
        .id = small(), .patched = (uint16_t)patched, .by_budget = 1};

    change.ticks = number();
    begin_chunk(SLED_CHUNK_PATCHING);
    put(&change, sizeof change);
}

static void set_mode(unsigned mode)
{
    header.mode = (uint8_t)mode;
}

static void set_format(unsigned unused)
{
    (void)unused;
    header.version = small();
    header.features = number();
}

static void set_waits(unsigned unused)
{
    (void)unused;
    header.features |= SLED_TRACE_FEATURE_WAITS;
}

static void set_alive(unsigned unused)
{
    (void)unused;
    header.alive_ns = number();
}

static void set_min_time(unsigned unused)
{
    (void)unused;
    header.min_ticks = number();
}

static void set_cost(unsigned unused)
{
    (void)unused;
    header.call_ticks = number();
}

static void add_trigger(unsigned lapsed)
{
    struct sled_trace_trigger trigger = {.reason = small(), .marks = lapsed};

    trigger.thread = small();
    trigger.function = small();
    trigger.begin_ticks = number();
    trigger.ticks = number();
    begin_chunk(SLED_CHUNK_TRIGGER);
    put(&trigger, sizeof trigger);
}

static void begin_profile_record(uint32_t kind, uint32_t node)
{
    if (body_kind != SLED_CHUNK_PROFILE)
        begin_chunk(SLED_CHUNK_PROFILE);
    put((const uint32_t[]){kind, node}, 8);
}

static void add_node(unsigned kind)
{
    begin_profile_record(kind, small());
    for (int i = 0; i < 2; i++)
        put(&(const uint32_t){small()}, 4);
    for (int i = 0; i < 5; i++)
        put_word(number());
}

static void add_octave(unsigned kind)
{
    begin_profile_record(kind, small());

    const uint64_t ticks = number(), count = number();
    const unsigned octave = sled_profile_octave_of(ticks);

    put_word(octave);
    for (unsigned i = 0; i < SLED_PROFILE_BUCKETS; i++)
        put_word(i == sled_profile_bucket_of(ticks, octave) ? count : 0);
}

static void add_lapses(unsigned kind)
{
    begin_profile_record(kind, small());
    put_word(number());
    put_word(number());
}

static void add_chunk(unsigned unused)
{
    (void)unused;
    begin_chunk((uint16_t)small());
}

static void add_events(unsigned kind)
{
    struct sled_events_head head = {.thread = small(), .epoch = epoch};

    head.sequence = number();
    head.stack = small();
    head.depth = small();
    begin_chunk((uint16_t)kind);
    put(&head, sizeof head);
}

static uint64_t take_time(void)
{
    const uint64_t ticks = number();

    if (ticks >> 32 != epoch) {
        epoch = (uint32_t)(ticks >> 32);
        put_word(sled_event(SLED_EVENT_EPOCH, 0, epoch));
    }
    return ticks;
}

static void add_event(unsigned kind)
{
    const uint32_t value = small();

    put_word(sled_event(kind, value, take_time()));
}

static void add_annotation(unsigned type)
{
    static const uint16_t words[] = {
        [SLED_EXTENDED_MARKER] = 2,  [SLED_EXTENDED_SPAN_BEGIN] = 3, [SLED_EXTENDED_SPAN_END] = 3,
        [SLED_EXTENDED_SPAN] = 5,    [SLED_EXTENDED_COUNTER] = 3,    [SLED_EXTENDED_MUTE] = 1,
        [SLED_EXTENDED_PAUSE] = 1,   [SLED_EXTENDED_THREAD_END] = 0, [SLED_EXTENDED_STALL] = 2,
        [SLED_EXTENDED_OFF_CPU] = 2, [SLED_EXTENDED_LOCK_WAIT] = 4,  [SLED_EXTENDED_WAKE] = 3,
    };

    put_word(sled_extended_event(type, words[type], take_time()));
    for (uint16_t i = 0; i < words[type]; i++)
        put_word(number());
}

static void add_any_extended(unsigned unused)
{
    const uint64_t ticks = take_time();
    const uint32_t type = small();
    const uint16_t words = (uint16_t)small();

    (void)unused;
    put_word(sled_extended_event(type, words, ticks));
    for (uint16_t i = 0; i < words; i++)
        put_word(number());
}

static void add_outcome(unsigned type)
{
    const uint64_t ticks = take_time(), descriptor = number(), error = number();
    const char *string = text();
    const uint64_t head[] = {descriptor, error, strlen(string)};

    put_word(sled_extended_event(type, (uint16_t)(3 + (head[2] + 7) / 8), ticks));
    put(head, sizeof head);
    put(string, head[2]);
    body_size = (body_size + 7) / 8 * 8;
}

static void add_metadata(unsigned type)
{
    const uint64_t ticks = take_time(), label = number(), scope = number(), key = number();
    const uint64_t value_type = type ? type : number();
    const char *string = type ? text() : "";
    const uint64_t count = type ? strlen(string) : number();
    const uint64_t words = type ? (count + 7) / 8 : count;
    const uint64_t head[] = {label, scope, value_type, count, key};

    put_word(sled_extended_event(SLED_EXTENDED_METADATA, (uint16_t)(5 + words), ticks));
    put(head, sizeof head);
    put(string, strlen(string));
    body_size = (body_size + 7) / 8 * 8;
    for (uint64_t i = 0; !type && i < count; i++)
        put_word(number());
}

static void add_label(unsigned kind)
{
    struct sled_trace_label label = {.id = small()};

    label.domain = small();
    begin_chunk((uint16_t)kind);
    put(&label, sizeof label);
    put_string(text());
}

static void add_jit(unsigned kind)
{
    struct sled_trace_jit jit = {.ticks = number()};

    jit.change = small();
    jit.id = small();
    jit.parent = small();
    jit.address = number();
    jit.size = number();
    jit.line_count = small();
    if (body_kind != kind)
        begin_chunk((uint16_t)kind);
    put(&jit, sizeof jit);
    for (uint32_t i = 0; i < jit.line_count; i++)
        put_word((uint64_t)(i + 1) << 32 | (i + 1));
    put_string(text());
    put_string("a.class");
    put_string("a.js");
    body_size = (body_size + 7) / 8 * 8;
}

/* The value plan being made. Its strings begin with an empty one. */
static struct sled_value_plan plan = {SLED_VALUE_PLAN_MAGIC, .strings_size = 1};
static struct sled_valued_function valued[64];
static struct sled_value_recipe recipes[SLED_COUNT(valued)];
static struct sled_enumerator enumerators[SLED_COUNT(valued)];
static char plan_strings[4096];

static uint32_t add_plan_string(const char *string)
{
    const uint32_t offset = plan.strings_size;

    plan.strings_size += (uint32_t)strlen(string) + 1;
    if (plan.strings_size > sizeof plan_strings || plan.recipe_count == SLED_COUNT(recipes) ||
        plan.enumerator_count == SLED_COUNT(enumerators))
        refuse("the plan is too large");
    memcpy(plan_strings + offset, string, plan.strings_size - offset);
    return offset;
}

static void add_recipe(unsigned unused)
{
    const uint32_t name = add_plan_string(word()), index = small();
    const uint8_t form = (uint8_t)small(), uses = (uint8_t)small();
    const int bits = (int)small();

    (void)unused;
    if (!plan.function_count || valued[plan.function_count - 1].index != index)
        valued[plan.function_count++] =
            (struct sled_valued_function){index, plan.recipe_count, 0, 0};
    valued[plan.function_count - 1].recipe_count++;
    recipes[plan.recipe_count++] = (struct sled_value_recipe){
        form, uses, .name = name, .first_enumerator = plan.enumerator_count,
        .route = {SLED_FROM_REGISTER, .bit_size = (uint8_t)abs(bits), .is_signed = bits < 0}};
}

static void add_to_recipe(unsigned is_enumerator)
{
    const uint32_t string = add_plan_string(is_enumerator ? word() : text());

    if (!plan.recipe_count)
        refuse("there is no recipe");
    if (is_enumerator)
        enumerators[plan.enumerator_count++] = (struct sled_enumerator){number(), string, 0};
    else
        recipes[plan.recipe_count - 1].reason = string;
    recipes[plan.recipe_count - 1].enumerator_count += is_enumerator;
}

static void add_plan(unsigned kind)
{
    begin_chunk((uint16_t)kind);
    put_word(number());
    put(&plan, sizeof plan);
    put(valued, plan.function_count * sizeof *valued);
    put(recipes, plan.recipe_count * sizeof *recipes);
    put(enumerators, plan.enumerator_count * sizeof *enumerators);
    put(plan_strings, plan.strings_size);
    plan.size = (uint32_t)(body_size - 1) / 8 * 8;
    memcpy(body + 1, &plan, sizeof plan);
    plan = (struct sled_value_plan){SLED_VALUE_PLAN_MAGIC, .strings_size = 1};
}

static void add_values(unsigned type)
{
    const uint16_t words = (uint16_t)small();

    put_word(sled_extended_event(type, words, 0));
    for (uint16_t i = 0; i < words; i++)
        put_word(number());
}

static void add_extended(unsigned type)
{
    const uint16_t words = type == SLED_EXTENDED_OPEN ? 3 : 1;

    put_word(sled_extended_event(type, words, 0));
    for (uint16_t i = 0; i < words; i++)
        put_word(number());
}

static void add_word(unsigned unused)
{
    (void)unused;
    put_word(number());
}

static void tear(unsigned unused)
{
    (void)unused;
    end_chunk(number());
}

static const struct {
    const char *name;
    void (*run)(unsigned kind);
    unsigned kind;
} commands[] = {
    {"process", set_process, SLED_CHUNK_PROCESS},     /* PID START_TICKS */
    {"ending", set_ending, 0},                        /* ENDING TICKS LOST_EVENTS */
    {"clock", add_clock, SLED_CHUNK_CLOCK},           /* TICKS NS */
    {"module", add_module, SLED_CHUNK_MODULE},        /* FIRST_ID COUNT BUILD_ID|- PATH */
    {"function", add_function, SLED_CHUNK_FUNCTIONS}, /* ID ADDRESS NAME */
    {"thread", add_thread, SLED_CHUNK_THREAD},        /* THREAD TID NAME */
    {"note", add_note, SLED_CHUNK_NOTE},              /* TEXT */
    {"patching", add_patching, SLED_CHUNK_PATCHING},  /* ID */
    {"chunk", add_chunk, 0},                          /* KIND, where 0 is for bare words */
    {"events", add_events, SLED_CHUNK_EVENTS},        /* THREAD SEQUENCE STACK DEPTH */
    {"buffer", add_events, SLED_CHUNK_BUFFER},        /* the same */
    {"in", add_event, SLED_EVENT_ENTRY},              /* VALUE TICKS, as are the next nine */
    {"out", add_event, SLED_EVENT_EXIT},
    {"tail", add_event, SLED_EVENT_TAIL},
    {"jump", add_event, SLED_EVENT_JUMP},
    {"lapse", add_event, SLED_EVENT_LAPSE},
    {"unwind", add_event, SLED_EVENT_UNWIND},
    {"close", add_event, SLED_EVENT_CLOSE},
    {"switch", add_event, SLED_EVENT_SWITCH},
    {"begin", add_event, SLED_EVENT_TASK_BEGIN},
    {"end", add_event, SLED_EVENT_TASK_END},
    {"open", add_extended, SLED_EXTENDED_OPEN}, /* ID DEPTH TICKS */
    {"word", add_word, 0},                      /* VALUE */
    {"tear", tear, 0},                          /* WORDS of this chunk's body that get written */

    {"format", set_format, 0}, /* VERSION FEATURES */
    {"alive", set_alive, 0},   /* NS */
    {"flight", set_mode, SLED_TRACE_MODE_FLIGHT},
    {"profile", set_mode, SLED_TRACE_MODE_PROFILE},
    {"min_time", set_min_time, 0},                      /* TICKS */
    {"cost", set_cost, 0},                              /* TICKS */
    {"slot", add_events, SLED_CHUNK_SLOT},              /* as events */
    {"argument", add_extended, SLED_EXTENDED_ARGUMENT}, /* VALUE */
    {"trigger", add_trigger, 0},                        /* REASON THREAD ID BEGIN_TICKS TICKS */
    {"lapsed_trigger", add_trigger, 1},                 /* the same */
    {"drop", add_budget_change, 0},                     /* ID TICKS */
    {"restore", add_budget_change, 1},                  /* the same */
    {"node", add_node, SLED_PROFILE_NODE},       /* NUMBER PARENT ID CALLS TOTAL SELF MIN MAX */
    {"took", add_octave, SLED_PROFILE_OCTAVE},   /* NODE TICKS COUNT */
    {"lapses", add_lapses, SLED_PROFILE_LAPSES}, /* NODE CALLS TICKS */

    {"label", add_label, SLED_CHUNK_LABEL}, /* ID DOMAIN TEXT */
    {"jit", add_jit, SLED_CHUNK_JIT},       /* TICKS CHANGE ID PARENT ADDRESS SIZE LINES NAME */
    {"marker", add_annotation, SLED_EXTENDED_MARKER}, /* TICKS, then the payload, as are these */
    {"start", add_annotation, SLED_EXTENDED_SPAN_BEGIN},
    {"stop", add_annotation, SLED_EXTENDED_SPAN_END},
    {"span", add_annotation, SLED_EXTENDED_SPAN},
    {"counter", add_annotation, SLED_EXTENDED_COUNTER},
    {"mute", add_annotation, SLED_EXTENDED_MUTE},
    {"unmute", add_annotation, SLED_EXTENDED_UNMUTE},
    {"pause", add_annotation, SLED_EXTENDED_PAUSE},
    {"stall", add_annotation, SLED_EXTENDED_STALL},
    {"exit", add_annotation, SLED_EXTENDED_THREAD_END},
    {"numbers", add_metadata, 0},            /* TICKS LABEL SCOPE SPAN_KEY TYPE COUNT VALUE… */
    {"text", add_metadata, SLED_VALUE_TEXT}, /* TICKS LABEL SCOPE SPAN_KEY TEXT */

    {"waits", set_waits, 0},
    {"off", add_annotation, SLED_EXTENDED_OFF_CPU},    /* TICKS WAITING PREEMPTED */
    {"outcome", add_outcome, SLED_EXTENDED_OUTCOME},   /* TICKS DESCRIPTOR ERRNO TEXT */
    {"lock", add_annotation, SLED_EXTENDED_LOCK_WAIT}, /* TICKS KIND ADDRESS HOLDER MUTEX */
    {"wake", add_annotation, SLED_EXTENDED_WAKE},      /* TICKS KIND ADDRESS COUNT */
    {"extended", add_any_extended, 0},                 /* TICKS TYPE COUNT WORD… */

    {"recipe", add_recipe, 0}, /* NAME INDEX FORM USES BITS, which are negative if it is signed */
    {"reason", add_to_recipe, 0},                   /* TEXT */
    {"enumerator", add_to_recipe, 1},               /* NAME VALUE */
    {"plan", add_plan, SLED_CHUNK_VALUE_PLAN},      /* FIRST_ID, after its recipes */
    {"values", add_values, SLED_EXTENDED_VALUES},   /* COUNT WORD… */
    {"results", add_values, SLED_EXTENDED_RESULTS}, /* the same */
};

int main(void)
{
    fwrite(&header, sizeof header, 1, stdout);
    for (const char *name; *(name = word());) {
        size_t i = 0;

        while (strcmp(commands[i].name, name) != 0)
            if (++i == SLED_COUNT(commands))
                refuse("unknown command");
        commands[i].run(commands[i].kind);
    }
    end_chunk(MOST_WORDS);
    if (fseek(stdout, 0, SEEK_SET) != 0 || fwrite(&header, sizeof header, 1, stdout) != 1)
        refuse("standard output must be a file");
    return 0;
}
