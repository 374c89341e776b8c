/* A glob can match only a function whose names have all of its *keys*: its whole words, and its
   fragments, which are the parts of words that touch a wildcard. So each glob is filed under its
   rarest key, a function's names are read once for keys, and only the globs that have all theirs
   go to the matcher. Keys are known by their hashes: a collision only adds a candidate. */
#include "common/text/glob_set.h"

#include "common/text/glob_syntax.h"

/* Keys and items are linked by their numbers from 1, so that 0 is none. */
struct key {
    uint32_t hash;
    uint32_t uses;       /* 0 if it is only the beginning of a fragment */
    uint32_t first_item; /* of those filed under it */
    uint32_t next_found;
    uint64_t found_in; /* the latest search that found it */
};

struct item {
    struct sled_glob glob;
    uint32_t first_need;
    uint32_t end_need;
    uint32_t next;
    bool matched;
};

struct sled_glob_set {
    struct key *keys;
    struct item *items;
    uint32_t *needs; /* each item's keys */
    uint32_t *candidates;
    uint32_t *slots;     /* a hash table of keys, at most half full */
    uint32_t slot_count; /* in use: few, so that they stay in the cache */
    uint32_t most_slots;
    uint32_t key_count;
    uint32_t item_count;
    uint32_t need_count;
    uint32_t filed_count;
    uint32_t first_keyless;
    uint32_t first_found;
    uint64_t search;
    bool has_fragments;
    bool has_return_types;  /* or may have */
    bool has_mangled_names; /* likewise */
    bool names_modules;
};

enum seed {
    SEED_WORD = 1,
    SEED_FRAGMENT = 2,
};

/* No glob is empty, so each takes two bytes of the room. */
static size_t most_items(size_t room)
{
    return room / 2 + 1;
}

size_t sled_glob_set_size(size_t room)
{
    return sizeof(struct sled_glob_set) + (room + 1) * (sizeof(struct key) + 2 * sizeof(uint32_t)) +
           most_items(room) * (sizeof(struct item) + 2 * sizeof(uint32_t));
}

struct sled_glob_set *sled_glob_set_make(void *memory, size_t room)
{
    struct sled_glob_set *set = memory;

    set->keys = (struct key *)(set + 1);
    set->items = (struct item *)(set->keys + room + 1);
    set->needs = (uint32_t *)(set->items + most_items(room));
    set->candidates = set->needs + most_items(room);
    set->slots = set->candidates + most_items(room);
    set->most_slots = (uint32_t)(2 * (room + 1));
    set->slot_count = 2;
    return set;
}

size_t sled_glob_set_count(const struct sled_glob_set *set)
{
    return set->item_count;
}

struct sled_glob sled_glob_set_item(const struct sled_glob_set *set, size_t number)
{
    return set->items[number].glob;
}

bool sled_glob_set_has_matched(const struct sled_glob_set *set, size_t number)
{
    return set->items[number].matched;
}

/* 1 and 2 hash alike after C or D, since a glob for a constructor's C1 matches its C2. */
static inline uint32_t hash_more(uint32_t hash, const char *start, const char *at)
{
    const bool is_variant = *at == '2' && at > start && (at[-1] == 'C' || at[-1] == 'D');

    hash = (hash << 5 | hash >> 27) ^ (unsigned char)(is_variant ? '1' : *at);
    return hash * 0x9e3779b1U;
}

/* The slot that has the key, or the empty one where it belongs. */
static inline uint32_t *slot_for(const struct sled_glob_set *set, uint32_t hash)
{
    uint32_t at = (uint32_t)((uint64_t)hash * set->slot_count >> 32);

    while (set->slots[at] && set->keys[set->slots[at]].hash != hash)
        at = at + 1 < set->slot_count ? at + 1 : 0;
    return &set->slots[at];
}

/* Adding globs. */

static void grow_table(struct sled_glob_set *set)
{
    for (uint32_t i = 0; i < set->slot_count; i++)
        set->slots[i] = 0;
    set->slot_count = set->slot_count < set->most_slots / 2 ? 2 * set->slot_count : set->most_slots;
    for (uint32_t key = 1; key <= set->key_count; key++)
        *slot_for(set, set->keys[key].hash) = key;
}

static uint32_t add_key(struct sled_glob_set *set, uint32_t hash)
{
    if (set->key_count >= set->slot_count / 4 && set->slot_count < set->most_slots)
        grow_table(set);

    uint32_t *slot = slot_for(set, hash);

    if (!*slot) {
        *slot = ++set->key_count;
        set->keys[*slot].hash = hash;
    }
    return *slot;
}

/* A fragment's beginnings are keys too, so that a search can stop where there is none. */
static void add_need(struct sled_glob_set *set, const char *start, const char *end, enum seed seed)
{
    uint32_t hash = seed;

    for (const char *at = start; at < end; at++) {
        hash = hash_more(hash, start, at);
        if (seed == SEED_FRAGMENT)
            add_key(set, hash);
    }

    const uint32_t key = add_key(set, hash);

    set->keys[key].uses++;
    set->needs[set->need_count++] = key;
    set->has_fragments |= seed == SEED_FRAGMENT;
}

static bool is_wildcard(struct sled_glob glob, size_t place)
{
    return place < glob.length && (glob_byte(glob, place) == '*' || glob.text[place] == '?');
}

/* std::string and {anon} stand for other words. */
static bool is_shorthand(const char *start, const char *end)
{
    return (end - start == sizeof "string" - 1 && after(start, "string")) ||
           (end - start == sizeof "anon" - 1 && after(start, "anon"));
}

static void add_needs(struct sled_glob_set *set, struct sled_glob glob)
{
    for (size_t start = 0, end = 0; start < glob.length; start = ++end) {
        while (end < glob.length && is_word_byte(glob_byte(glob, end)))
            end++;
        if (end == start)
            continue;
        if ((start > 0 && is_wildcard(glob, start - 1)) || is_wildcard(glob, end))
            add_need(set, glob.text + start, glob.text + end, SEED_FRAGMENT);
        else if (!is_shorthand(glob.text + start, glob.text + end))
            add_need(set, glob.text + start, glob.text + end, SEED_WORD);
    }
}

static bool may_begin_mangled(struct sled_glob glob)
{
    return is_wildcard(glob, 0) || (glob.length > 1 && glob.text[0] == '_' &&
                                    (glob.text[1] == 'Z' || is_wildcard(glob, 1)));
}

void sled_glob_set_add(struct sled_glob_set *set, struct sled_glob glob)
{
    const struct sled_glob module = glob_for_module(glob);
    const uint32_t first_need = set->need_count;

    set->has_return_types |= glob_has(glob, " ") || glob_has(glob, "thunk");
    set->has_mangled_names |= may_begin_mangled(glob);
    set->names_modules |= module.length != 0;
    add_needs(set, module.length ? module : glob_unnumbered(glob));
    set->items[set->item_count++] = (struct item){glob, first_need, set->need_count, 0, false};
}

void sled_glob_set_add_list(struct sled_glob_set *set, const char *list)
{
    for (struct sled_glob glob; sled_glob_next(&list, &glob);)
        sled_glob_set_add(set, glob);
}

/* Which key is rarest is known only once the globs are all there. */
static void file_new_items(struct sled_glob_set *set)
{
    while (set->filed_count < set->item_count) {
        struct item *item = &set->items[set->filed_count++];
        struct key *rarest = NULL;

        for (uint32_t i = item->first_need; i < item->end_need; i++)
            if (!rarest || set->keys[set->needs[i]].uses <= rarest->uses)
                rarest = &set->keys[set->needs[i]];

        uint32_t *first = rarest ? &rarest->first_item : &set->first_keyless;

        item->next = *first;
        *first = set->filed_count;
    }
}

/* Searching. */

static inline bool find_key(struct sled_glob_set *set, uint32_t hash)
{
    const uint32_t number = *slot_for(set, hash);
    struct key *key = &set->keys[number];

    if (number && key->found_in != set->search) {
        key->found_in = set->search;
        if (key->first_item) {
            key->next_found = set->first_found;
            set->first_found = number;
        }
    }
    return number != 0;
}

static void find_fragments(struct sled_glob_set *set, const char *start, const char *end)
{
    for (; start < end; start++) {
        uint32_t hash = SEED_FRAGMENT;

        for (const char *at = start; at < end && find_key(set, hash = hash_more(hash, start, at));)
            at++;
    }
}

static void find_keys(struct sled_glob_set *set, const char *text)
{
    while (text && *text) {
        const char *start = text;
        uint32_t hash = SEED_WORD;

        for (; is_word_byte(*text); text++)
            hash = hash_more(hash, start, text);
        if (text == start) {
            text++;
            continue;
        }
        find_key(set, hash);
        if (set->has_fragments)
            find_fragments(set, start, text);
    }
}

/* The space before the name is optional if it is that of `> >` or of `< <`. */
static bool can_join_return_type(const char *demangled)
{
    const char *name = find_name(demangled).start;

    return name > demangled && (name[0] == '>' || name[-1] == '>');
}

/* Whether the matcher could make a new word by leaving out a part of this demangled name. It errs
   towards yes, which among real names it says only of some with expressions. */
static bool can_join_words(const struct sled_glob_set *set, const char *demangled)
{
    bool in_clone = false, has_optional_space = false;
    char previous = ' ';

    for (const char *text = demangled; *text; previous = *text++) {
        has_optional_space |= previous == ' ' && (*text == '<' || *text == '>');
        if ((*text == '>' || *text == ']') && is_word_byte(text[1]))
            return true;
        if (*text == '(' && after(text, ANONYMOUS_NAMESPACE) &&
            (is_word_byte(previous) || previous == '>' || previous == ']' || previous == ')' ||
             previous == '@'))
            return true;
        if (*text == ' ' && after(text, SLED_COROUTINE_TAG))
            return true;
        if (*text == ' ' && after(text, CLONE_SUFFIX)) {
            if (!after(text, CLONE_SUFFIX ".") || (in_clone && previous != ']'))
                return true;
            in_clone = true;
        }
    }
    return (in_clone && previous != ']') ||
           (set->has_return_types && has_optional_space && can_join_return_type(demangled));
}

static size_t add_candidates(struct sled_glob_set *set, uint32_t first_item, size_t count)
{
    for (uint32_t number = first_item; number; number = set->items[number - 1].next) {
        const struct item *item = &set->items[number - 1];
        uint32_t need = item->first_need;

        while (need < item->end_need && set->keys[set->needs[need]].found_in == set->search)
            need++;
        if (need == item->end_need)
            set->candidates[count++] = number - 1;
    }
    return count;
}

size_t sled_glob_set_candidates(struct sled_glob_set *set, const struct sled_glob_subject *subject,
                                const uint32_t **numbers)
{
    size_t count = 0;

    *numbers = set->candidates;
    if (subject->demangled && can_join_words(set, subject->demangled)) {
        for (; count < set->item_count; count++)
            set->candidates[count] = (uint32_t)count;
        return count;
    }
    file_new_items(set);
    set->search++;
    set->first_found = 0;
    if (set->has_mangled_names || !subject->demangled || !after(subject->linker_name, "_Z"))
        find_keys(set, subject->linker_name);
    find_keys(set, subject->demangled ? subject->demangled : scalar_name(subject->linker_name));
    find_keys(set, set->names_modules ? subject->module : NULL);
    for (uint32_t key = set->first_found; key; key = set->keys[key].next_found)
        count = add_candidates(set, set->keys[key].first_item, count);
    return add_candidates(set, set->first_keyless, count);
}

size_t sled_glob_set_match(struct sled_glob_set *set, const struct sled_glob_subject *subject)
{
    const uint32_t *numbers;
    const size_t count = sled_glob_set_candidates(set, subject, &numbers);
    size_t first = 0;

    for (size_t i = 0; i < count; i++) {
        struct item *item = &set->items[numbers[i]];
        const bool is_earlier = !first || numbers[i] < first;

        if ((is_earlier || !item->matched) && sled_glob_matches(item->glob, subject)) {
            item->matched = true;
            first = is_earlier ? numbers[i] + 1 : first;
        }
    }
    return first;
}
