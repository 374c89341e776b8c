/* Reads XRay's YAML map: a list of sleds, each a mapping of plain values. Anything nested deeper
   is refused as soon as it opens. */
#include "map/xray/xray_yaml.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <yaml.h>

#include "common/text/spelling.h"

#define LARGEST_FILE ((size_t)1 << 30)
#define EXAMPLE "- { id: 1, address: 0x1130, function: 0x1130, kind: function-enter, ... }"

enum {
    SNIFFED_BYTES = 64,
    MESSAGE_SIZE = 512,
};

enum key {
    KEY_ID,
    KEY_ADDRESS,
    KEY_FUNCTION,
    KEY_KIND,
    KEY_ALWAYS,
    REQUIRED_KEYS,
    KEY_NAME = REQUIRED_KEYS,
    KEY_VERSION,
    KEYS,
};

static const char *const key_names[KEYS] = {
    "id", "address", "function", "kind", "always-instrument", "function-name", "version",
};

struct entry {
    uint64_t address;
    uint64_t function;
    const char *name;
    uint32_t id;
    uint32_t line;
    uint32_t order;
    uint8_t kind;
    bool always;
};

struct yaml_reader {
    struct map *map;
    struct bytes bytes;
    yaml_parser_t parser;
    yaml_event_t event;
    ARRAY(struct entry) entries;
};

bool map_may_be_yaml(struct bytes bytes)
{
    if (bytes_start_with(bytes, "\xff\xfe") || bytes_start_with(bytes, "\xfe\xff"))
        return true; /* UTF-16 */
    return !memchr(bytes.start, '\0', bytes.size < SNIFFED_BYTES ? bytes.size : SNIFFED_BYTES);
}

static uint32_t current_line(const struct yaml_reader *reader)
{
    return (uint32_t)reader->event.start_mark.line + 1;
}

/* Returns false, for the caller to pass on. */
__attribute__((format(printf, 3, 4))) static bool refuse(struct yaml_reader *reader, size_t line,
                                                         const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    map_problem(reader->map, NULL, "line %zu: %s", line, message);
    return false;
}

static bool refuse_syntax(struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    size_t line = parser->problem_mark.line + 1;

    if (parser->error == YAML_READER_ERROR) {
        line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < reader->bytes.size; i++)
            line += reader->bytes.start[i] == '\n';
        return refuse(reader, line, "%s; save a YAML map as UTF-8 text", problem);
    }
    if (!parser->context)
        return refuse(reader, line, "not valid YAML: %s", problem);
    return refuse(reader, line, "not valid YAML: %s, %s from line %zu", problem, parser->context,
                  parser->context_mark.line + 1);
}

static bool advance(struct yaml_reader *reader)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        return refuse_syntax(reader);
    if (reader->event.type == YAML_ALIAS_EVENT)
        return refuse(reader, current_line(reader), "aliases are not read; write the value out");
    return true;
}

/* NULL, after a message, if the event is anything but text. */
static const char *scalar(struct yaml_reader *reader)
{
    if (reader->event.type != YAML_SCALAR_EVENT) {
        refuse(reader, current_line(reader), "nested too deeply; a sled holds only plain values");
        return NULL;
    }
    const char *text = (const char *)reader->event.data.scalar.value;

    if (strlen(text) == reader->event.data.scalar.length)
        return text;
    refuse(reader, current_line(reader), "a value holds a NUL; take it out");
    return NULL;
}

static bool choose(struct yaml_reader *reader, const char *what, const char *word,
                   const char *const *choices, size_t count, size_t *chosen)
{
    for (*chosen = 0; *chosen < count; ++*chosen)
        if (strcasecmp(word, choices[*chosen]) == 0)
            return true;
    struct sled_spelling spelling = {.word = word, .length = strlen(word)};

    for (size_t i = 0; i < count; i++)
        sled_spelling_offer(&spelling, choices[i]);
    return refuse(reader, current_line(reader), "unknown %s '%.60s'; %s '%s'%s", what, word,
                  sled_spelling_is_close(&spelling) ? "did you mean" : "expected one such as",
                  spelling.nearest, sled_spelling_is_close(&spelling) ? "?" : "");
}

static bool read_number(struct yaml_reader *reader, enum key key, const char *text, uint64_t most,
                        uint64_t *number)
{
    const bool hexadecimal = strncasecmp(text, "0x", 2) == 0;
    /* 0010 is octal to llvm-xray, hex to whoever copied it from nm, and decimal in YAML 1.2. */
    const bool ambiguous = text[0] == '0' && isdigit((unsigned char)text[1]);
    char *end = NULL;

    errno = 0;
    *number = strtoull(text, &end, hexadecimal ? 16 : 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || ambiguous)
        return refuse(
            reader, current_line(reader),
            "%s '%.60s' is not a number; write hex after 0x, or decimal with no leading 0",
            key_names[key], text);
    if (errno != 0 || *number > most)
        return refuse(reader, current_line(reader), "%s %.60s is too large; the most is %" PRIu64,
                      key_names[key], text, most);
    return true;
}

static const char *keep_name(struct yaml_reader *reader, const char *name)
{
    const size_t count = reader->entries.count;

    if (count > 0 && strcmp(reader->entries.items[count - 1].name, name) == 0)
        return reader->entries.items[count - 1].name;
    return string_pool_add(&reader->map->strings, name, strlen(name));
}

static bool read_value(struct yaml_reader *reader, enum key key, const char *text,
                       struct entry *entry)
{
    static const char *const booleans[] = {"false", "true", "no", "yes", "off", "on"};
    uint64_t number = 0;
    size_t choice = 0;
    bool sound = true;

    if (key == KEY_ID) {
        sound = read_number(reader, key, text, INT32_MAX, &number);
        entry->id = (uint32_t)number;
    } else if (key == KEY_ADDRESS || key == KEY_FUNCTION) {
        sound = read_number(reader, key, text, UINT64_MAX,
                            key == KEY_ADDRESS ? &entry->address : &entry->function);
    } else if (key == KEY_KIND) {
        sound = choose(reader, "kind", text, map_kind_names, MAP_XRAY_KINDS, &choice);
        entry->kind = (uint8_t)choice;
    } else if (key == KEY_ALWAYS) {
        sound = choose(reader, "boolean", text, booleans, SLED_COUNT(booleans), &choice);
        entry->always = choice % 2 == 1;
    } else if (key == KEY_NAME) {
        entry->name = keep_name(reader, text);
    } else {
        sound = read_number(reader, key, text, UINT8_MAX, &number);
    }
    return sound;
}

static bool read_pair(struct yaml_reader *reader, struct entry *entry, bool seen[KEYS])
{
    const char *text = scalar(reader);
    size_t key = 0;

    if (!text || !choose(reader, "key", text, key_names, KEYS, &key))
        return false;
    if (seen[key])
        return refuse(reader, current_line(reader), "this sled has '%s' twice", key_names[key]);
    seen[key] = true;
    text = advance(reader) ? scalar(reader) : NULL;
    return text && read_value(reader, (enum key)key, text, entry);
}

static bool read_entry(struct yaml_reader *reader)
{
    struct entry entry = {
        .name = "", .line = current_line(reader), .order = (uint32_t)reader->entries.count};
    bool seen[KEYS] = {false};

    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return refuse(reader, entry.line, "expected a sled, such as " EXAMPLE);
    for (;;) {
        if (!advance(reader))
            return false;
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            break;
        if (!read_pair(reader, &entry, seen))
            return false;
    }
    for (size_t key = 0; key < REQUIRED_KEYS; key++)
        if (!seen[key])
            return refuse(reader, entry.line, "this sled has no '%s'", key_names[key]);
    *ARRAY_PUSH(&reader->entries) = entry;
    return true;
}

static bool read_document(struct yaml_reader *reader)
{
    if (reader->event.type == YAML_SCALAR_EVENT && reader->event.data.scalar.length == 0)
        return true;
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return refuse(
            reader, current_line(reader),
            "not an ELF file, an archive or a YAML map, which is a list such as " EXAMPLE);
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT) {
            reader->map->found = true;
            return true;
        }
        if (!read_entry(reader))
            break;
    }
    return false;
}

static void read_stream(struct yaml_reader *reader)
{
    while (advance(reader) && reader->event.type != YAML_STREAM_END_EVENT)
        if (reader->event.type == YAML_DOCUMENT_START_EVENT &&
            !(advance(reader) && read_document(reader)))
            return;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;

    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void add_entry(struct yaml_reader *reader, const struct entry *entry)
{
    struct map *map = reader->map;

    if (map->functions.count == 0 || map->last_ids[MAP_XRAY] != entry->id)
        *ARRAY_PUSH(&map->functions) = (struct map_function){
            .id = entry->id,
            .source = MAP_XRAY,
            .place.address = entry->function,
            .first_sled = map->sleds.count,
            .name = "",
        };
    struct map_function *function = &map->functions.items[map->functions.count - 1];

    map->found = true;
    map->last_ids[MAP_XRAY] = entry->id;
    if (function->place.address != entry->function) {
        refuse(reader, entry->line,
               "id %" PRIu32 " already means the function at 0x%" PRIx64 "; give each its own id",
               entry->id, function->place.address);
        return;
    }
    if (function->name[0] == '\0')
        function->name = entry->name;
    function->sled_count++;
    *ARRAY_PUSH(&map->sleds) = (struct map_sled){.place.address = entry->address,
                                                 .kind = entry->kind,
                                                 .version = MAP_XRAY_VERSION,
                                                 .always = entry->always};
}

void map_read_yaml(struct map *map, struct bytes bytes)
{
    struct yaml_reader reader = {.map = map, .bytes = bytes};

    if (bytes.size > LARGEST_FILE) {
        map_problem(map, NULL, "a YAML map can be 1 GiB at most; give the program itself");
        return;
    }
    if (!yaml_parser_initialize(&reader.parser)) {
        map_problem(map, NULL, "out of memory");
        return;
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)bytes.start, bytes.size);
    read_stream(&reader);
    if (reader.entries.count > 0)
        qsort(reader.entries.items, reader.entries.count, sizeof(struct entry), compare_entries);
    for (size_t i = 0; i < reader.entries.count; i++)
        add_entry(&reader, &reader.entries.items[i]);
    if (!map->found && map->problems == 0)
        map_problem(map, NULL, "it lists no sleds, such as " EXAMPLE);
    free(reader.entries.items);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
}
