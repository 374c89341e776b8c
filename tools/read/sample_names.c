/* The trace itself names the functions that have sleds, so they need no binary. Symbols name the
   rest, and debug information those that were inlined. */
#include "read/sample_names.h"

#include "elf/symbols.h"
#include "read/inlines.h"
#include "util/cli.h"

#include <stdlib.h>
#include <string.h>

struct sources {
    bool sought;
    struct symbols *symbols;
    struct inlines *inlines;
};

struct place {
    uint32_t binary;
    uint32_t function;
    uint64_t address;
    uint64_t size;
};

/* The frames of one address, in `known`. */
struct span {
    size_t first, count;
};

struct sample_names {
    struct functions *functions;
    struct sources *sources;    /* for each binary */
    ARRAY(struct place) places; /* of the functions with sleds, by binary and address */
    named_frames known;
    ARRAY(struct span) spans;
    struct keymap spans_by_address; /* to an index, plus 1 */
};

static int by_place(const void *left, const void *right)
{
    const struct place *a = left, *b = right;

    if (a->binary != b->binary)
        return a->binary < b->binary ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

static int against_place(const void *key, const void *item)
{
    const struct place *wanted = key, *place = item;

    return wanted->binary == place->binary && wanted->address - place->address < place->size
               ? 0
               : by_place(key, item);
}

struct sample_names *sample_names_open(struct functions *functions)
{
    struct sample_names *names = xalloc_zeroed(1, sizeof *names);

    names->functions = functions;
    names->sources = xalloc_zeroed(functions->binaries.count, sizeof *names->sources);
    ARRAY_RESERVE(&names->places, 1);
    for (uint32_t i = 0; i < functions->all.count; i++) {
        const struct function *function = &functions->all.items[i];

        if (function->kind == FUNCTION_CODE && function->code_size)
            *ARRAY_PUSH(&names->places) =
                (struct place){function->binary, i, function->address, function->code_size};
    }
    qsort(names->places.items, names->places.count, sizeof *names->places.items, by_place);
    return names;
}

void sample_names_close(struct sample_names *names)
{
    for (size_t i = 0; i < names->functions->binaries.count; i++) {
        symbols_close(names->sources[i].symbols);
        inlines_close(names->sources[i].inlines);
    }
    keymap_free(&names->spans_by_address);
    free(names->sources);
    free(names->places.items);
    free(names->known.items);
    free(names->spans.items);
    free(names);
}

static const struct sources *sources_of(struct sample_names *names,
                                        const struct trace_object *object)
{
    const struct binary *binary = &names->functions->binaries.items[object->binary];
    struct sources *sources = &names->sources[object->binary];
    const char *problem = "it has no build id to tell whether it has changed";

    if (sources->sought)
        return sources;
    sources->sought = true;
    if (binary->build_id_size)
        sources->symbols = symbols_open(binary->path, binary->build_id, binary->build_id_size,
                                        names->functions->places, &problem);
    if (!(object->id.flags & SLED_OBJECT_HAS_SLEDS))
        return sources;
    sources->inlines = inlines_open(binary, names->functions->places);
    if (!sources->symbols)
        cli_warn("%s: %s, so samples name only its functions with sleds, and no inlined ones; name "
                 "the build that was traced with --binary",
                 binary->path, problem);
    return sources;
}

/* The function with sleds that a symbol such as `parse.cold` is a part of, or FUNCTION_UNKNOWN. */
static uint32_t owner_of_cold_part(const struct sample_names *names, uint32_t binary,
                                   const char *symbol)
{
    const char *suffix = strstr(symbol, ".cold");

    for (size_t i = 0; suffix && i < names->places.count; i++) {
        const struct place *place = &names->places.items[i];
        const char *name = names->functions->all.items[place->function].linker_name;
        const size_t length = (size_t)(suffix - symbol);

        if (place->binary == binary && strncmp(name, symbol, length) == 0 && !name[length])
            return place->function;
    }
    return FUNCTION_UNKNOWN;
}

static uint32_t function_at(struct sample_names *names, const struct trace_object *object,
                            uint64_t address)
{
    const struct place wanted = {.binary = object->binary, .address = address};
    const struct place *place =
        bsearch(&wanted, names->places.items, names->places.count, sizeof wanted, against_place);

    if (place)
        return place->function;

    const char *symbol = symbols_public_name_at(sources_of(names, object)->symbols, address);
    const uint32_t owner = symbol ? owner_of_cold_part(names, object->binary, symbol) : 0;

    if (owner)
        return owner;

    const char *file = basename(names->functions->binaries.items[object->binary].path);
    /* A symbol's version follows an @. */
    char *name = symbol ? xalloc_format("%.*s", (int)strcspn(symbol, "@"), symbol)
                        : xalloc_format(*file == '[' ? "%s" : "[%s]", file);
    const uint32_t function = functions_add(names->functions, object->binary, 0, name);

    free(name);
    return function;
}

static struct span look_up(struct sample_names *names, const struct trace_object *object,
                           uint64_t address)
{
    const uint64_t key = keymap_digest(object->binary, &address, sizeof address);
    const bool has_sleds = object->id.flags & SLED_OBJECT_HAS_SLEDS;
    const char *inlined[INLINES_MOST];

    if (keymap_get(&names->spans_by_address, key))
        return names->spans.items[keymap_get(&names->spans_by_address, key) - 1];

    struct inlines *inlines = sources_of(names, object)->inlines;
    const struct span span = {names->known.count,
                              1 + (inlines ? inlines_at(inlines, address, inlined) : 0)};

    *ARRAY_PUSH(&names->known) = (struct named_frame){
        function_at(names, object, address), has_sleds ? FRAME_OF_PROGRAM : FRAME_OF_LIBRARY};
    for (size_t i = 1; i < span.count; i++)
        *ARRAY_PUSH(&names->known) = (struct named_frame){
            functions_add(names->functions, object->binary, 0, inlined[i - 1]), FRAME_INLINED};
    *ARRAY_PUSH(&names->spans) = span;
    keymap_put(&names->spans_by_address, key, (uint32_t)names->spans.count);
    return span;
}

static const struct trace_object *object_of(const struct trace *trace, uint64_t frame)
{
    const size_t index = (size_t)sled_sample_object(frame) - 1;

    /* They are written in order, unless the trace is damaged. */
    return index < trace->objects.count && trace->objects.items[index].id.number == index + 1
               ? &trace->objects.items[index]
               : NULL;
}

/* As `parse.part.0` is of `parse`. */
static bool is_clone_of(const struct functions *functions, struct named_frame clone,
                        struct named_frame inlined)
{
    const char *name = functions->all.items[inlined.function].linker_name;
    const char *whole = functions->all.items[clone.function].linker_name;

    return inlined.nature == FRAME_INLINED && clone.nature == FRAME_OF_PROGRAM &&
           strncmp(whole, name, strlen(name)) == 0 && whole[strlen(name)] == '.';
}

static bool repeats(const struct functions *functions, struct named_frame outer,
                    struct named_frame inner)
{
    return is_clone_of(functions, outer, inner) ||
           (inner.nature == FRAME_INLINED &&
            strcmp(functions->all.items[outer.function].linker_name,
                   functions->all.items[inner.function].linker_name) == 0);
}

/* A function that GCC has split in two is one call, even if a part is inlined back. */
static void join_split_functions(const struct functions *functions, named_frames *frames)
{
    size_t kept = 0;

    for (size_t i = 0; i < frames->count; i++) {
        const struct named_frame frame = frames->items[i];

        if (!(kept && repeats(functions, frames->items[kept - 1], frame)) &&
            !(i + 1 < frames->count && is_clone_of(functions, frames->items[i + 1], frame)))
            frames->items[kept++] = frame;
    }
    frames->count = kept;
}

void sample_names_find(struct sample_names *names, const struct trace *trace,
                       const struct sled_sample *sample, named_frames *frames)
{
    const uint64_t *words = (const uint64_t *)(sample + 1);
    const struct trace_object *outer = NULL;

    frames->count = 0;
    for (size_t i = sample->count; i--;) {
        const struct trace_object *object = object_of(trace, words[i]);

        if (!object) {
            *ARRAY_PUSH(frames) = (struct named_frame){FUNCTION_UNKNOWN, FRAME_OF_PROGRAM};
        } else if (object->id.flags & SLED_OBJECT_RUNTIME) {
            *ARRAY_PUSH(frames) = (struct named_frame){FUNCTION_UNKNOWN, FRAME_OF_RUNTIME};
        } else if (object != outer || object->id.flags & SLED_OBJECT_HAS_SLEDS) {
            const struct span span = look_up(names, object, sled_sample_address(words[i]));
            const bool has_place = i || sample->kind != SLED_SAMPLE_SLED;

            for (size_t j = 0; j < (has_place ? span.count : 1); j++)
                *ARRAY_PUSH(frames) = names->known.items[span.first + j];
        }
        outer = object;
    }
    join_split_functions(names->functions, frames);
}
