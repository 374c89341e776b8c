/* perf's two formats: the map, a line of text for each method, and the jitdump, which also has
   times, code and lines. Neither knows inlining or unloading. */
#include "jit/perf.h"

#include "os/environment.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/message.h"
#include "os/fork_page.h"
#include "jit/perf_file.h"

#include <errno.h>
#include <stdlib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

enum {
    DUMP_MAGIC = 0x4a695444,
    DUMP_VERSION = 1,
    DUMP_CODE_LOAD = 0,
    DUMP_DEBUG_INFO = 2,
};

struct dump_header {
    uint32_t magic, version, size, machine, reserved, pid;
    uint64_t time, flags;
};

struct dump_record {
    uint32_t kind, size;
    uint64_t time;
};

/* Then the name with a NUL, and the code. */
struct dump_load {
    struct dump_record record;
    uint32_t pid, tid;
    uint64_t virtual_address, address, size, index;
};

/* It comes before its method's load. Then the lines. */
struct dump_lines {
    struct dump_record record;
    uint64_t address, count;
};

/* Then the file's name with a NUL. */
struct dump_line {
    uint64_t start;
    uint32_t line, discriminator;
};

struct target {
    long (*begin)(struct output *file);
    long (*describe)(struct output *file, const struct method *method);
    bool wanted;
    bool inherited; /* by forked children */
    bool failed;
    uint32_t wanted_in, begun_in; /* process generations */
    struct output file;
};

static char stage[SLED_JIT_LONGEST_NAME + 128];

static long begin_map(struct output *file)
{
    struct text path = text_in(file->path, sizeof file->path);

    text_format(&path, "/tmp/perf-%d.map", sys_getpid());
    return perf_file_create(file, true);
}

static long describe_in_map(struct output *file, const struct method *method)
{
    struct text line = text_in(stage, sizeof stage);

    text_format(&line, "%" PRIx64 " %" PRIx64 " %s", method->record.address, method->record.size,
                method->name);
    for (size_t i = 0; i < line.length; i++)
        if ((unsigned char)stage[i] < ' ' || stage[i] == '\x7f')
            stage[i] = '?';
    text_add(&line, "\n", 1);
    return perf_file_append(file, stage, line.length);
}

/* perf learns of a jitdump by seeing it mapped as code. */
static long show_to_perf(struct output *file)
{
    const int descriptor = output_descriptor(file);
    uintptr_t mapping = 0;
    const int error = descriptor < 0 ? descriptor
                                     : sys_mmap(&mapping, page_size, PROT_READ | PROT_EXEC,
                                                MAP_PRIVATE, descriptor, 0);

    if (!error)
        sys_madvise(mapping, page_size, MADV_DONTFORK);
    return error;
}

static char dump_folder[PATH_MAX];

static void choose_dump_folder(void)
{
    const char *given = environment_get("JITDUMPDIR");
    struct text folder = text_in(dump_folder, sizeof dump_folder);

    if (given && *given && *given != '/' && sys_getcwd(stage, sizeof stage) > 0)
        text_format(&folder, "%s/", stage);
    text_format(&folder, "%s", given && *given ? given : "/tmp");
}

static long begin_dump(struct output *file)
{
    const struct dump_header header = {.magic = DUMP_MAGIC,
                                       .version = DUMP_VERSION,
                                       .size = sizeof header,
                                       .machine = MACHINE_ELF,
                                       .pid = (uint32_t)sys_getpid(),
                                       .time = clock_monotonic()};
    struct text path = text_in(file->path, sizeof file->path);

    text_format(&path, "%s/jit-%u.dump", dump_folder, header.pid);

    long error = path.overflowed ? -ENAMETOOLONG : perf_file_create(file, false);

    if (!error)
        error = perf_file_append(file, &header, sizeof header);
    return error ? error : show_to_perf(file);
}

/* A method's table gives where each range ends, and perf's where each starts. One more entry marks
   the end of the last. */
static long dump_lines(struct output *file, const struct method *method)
{
    const struct sled_jit_line *lines = method_lines(method);
    const size_t count = method->record.line_count, name_size = strlen(method->source_file) + 1;
    const size_t entry_size = sizeof(struct dump_line) + name_size;
    const size_t size = sizeof(struct dump_lines) + (count + 1) * entry_size;

    if (!count || name_size == 1 || size > SLED_JIT_MAX_BYTES)
        return 0;

    struct dump_lines *head = memory_allocate(size);

    if (!head)
        return -ENOMEM;
    *head = (struct dump_lines){
        {DUMP_DEBUG_INFO, (uint32_t)size, clock_monotonic()}, method->record.address, count + 1};
    for (size_t i = 0; i <= count; i++) {
        const struct dump_line line = {method->record.address + (i ? lines[i - 1].end : 0),
                                       lines[i < count ? i : count - 1].line, 0};
        char *entry = (char *)(head + 1) + i * entry_size;

        memcpy(entry, &line, sizeof line);
        memcpy(entry + sizeof line, method->source_file, name_size);
    }

    const long error = perf_file_append(file, head, size);

    memory_free(head, size);
    return error;
}

static long describe_in_dump(struct output *file, const struct method *method)
{
    static uint64_t loads;
    const struct sled_trace_jit *code = &method->record;
    const size_t name_size = strlen(method->name) + 1;
    const size_t head_size = sizeof(struct dump_load) + name_size;
    long error = head_size + code->size > UINT32_MAX ? -EFBIG : dump_lines(file, method);
    const struct dump_load load = {
        .record = {DUMP_CODE_LOAD, (uint32_t)(head_size + code->size), clock_monotonic()},
        .pid = (uint32_t)sys_getpid(),
        .tid = (uint32_t)sys_gettid(),
        .virtual_address = code->address,
        .address = code->address,
        .size = code->size,
        .index = ++loads,
    };

    memcpy(stage, &load, sizeof load);
    memcpy(stage + sizeof load, method->name, name_size);
    if (!error)
        error = perf_file_append(file, stage, head_size);
    return error ? error : perf_file_append(file, (const void *)code->address, code->size);
}

static struct target map, dump;

static void check(struct target *target, long error)
{
    if (!error)
        return;
    message("cannot write %s: %s. perf will not know JIT code from here on.", target->file.path,
            error == -EEXIST ? "a link, or another's file, is in the way; remove it"
                             : system_error(error));
    target->failed = true;
    output_close(&target->file);
}

static void describe(struct target *target, const struct method *method)
{
    if (!target->failed && !method->record.parent && method->record.size)
        check(target, target->describe(&target->file, method));
}

/* Returns whether this process is to write the file, which it then has. */
static bool prepare(struct target *target)
{
    if (!target->wanted || (!target->inherited && target->wanted_in != process.generation))
        return false;
    if (target->begun_in == process.generation)
        return true;
    if (target->begun_in)
        output_close(&target->file);
    target->begun_in = process.generation;
    target->failed = false;
    check(target, target->begin(&target->file));
    if (!target->failed)
        VERBOSE("describing JIT code in %s", target->file.path);
    for (const struct method *method = methods_next(NULL); method; method = methods_next(method))
        describe(target, method);
    return true;
}

void perf_enable(bool is_map, bool in_forked_children)
{
    struct target *target = is_map ? &map : &dump;

    if (!is_map)
        choose_dump_folder();
    target->begin = is_map ? begin_map : begin_dump;
    target->describe = is_map ? describe_in_map : describe_in_dump;
    target->wanted = true;
    target->wanted_in = process.generation;
    target->inherited = in_forked_children;
    if (methods_next(NULL))
        prepare(target);
}

void perf_load(const struct method *method)
{
    if (prepare(&map))
        describe(&map, method);
    perf_update(method);
}

void perf_update(const struct method *method)
{
    if (prepare(&dump))
        describe(&dump, method);
}
