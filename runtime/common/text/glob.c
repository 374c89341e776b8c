/* Matches globs. A demangled name is read once, as text with optional parts, while a set holds
   every place in the glob that the text so far can reach; so nothing is tried twice.

   What the compiler adds to a function's own name is read only for a glob that asks for it, by
   having its punctuation. Otherwise std::* would match whatever returns a std::string. */
#include "common/text/glob.h"

#include "common/text/glob_syntax.h"

enum {
    WORD_BITS = 64,
    SET_WORDS = 16,
    /* A longer glob can leave out only the return type and the parameters. */
    LONGEST_GLOB = SET_WORDS * WORD_BITS - 1,
};

/* Matching text that has optional parts. */

/* What people, and the tools, write in place of the demangler's words. glob_set.c must know each
   word that only a brief form has. */
static const struct shorthand {
    const char *whole;
    const char *brief;
} shorthands[] = {
    {"std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
     "std::string"},
    {ANONYMOUS_NAMESPACE, "{anon}"},
    {ANONYMOUS_NAMESPACE "::", ""},
    {"::__cxx11::", "::"},
    {"::__1::", "::"},
};

struct places {
    uint64_t words[SET_WORDS];
};

/* Places that count as reached once the text has been read up to `end`. */
struct shortcut {
    const char *end;
    struct places places;
};

struct matcher {
    struct sled_glob glob;
    size_t words; /* how many the glob's places need */
    struct places places;
    struct shortcut shortcuts[SLED_COUNT(shorthands) + 1]; /* the last is past a tag */
};

static void add_place(struct matcher *matcher, size_t place)
{
    do
        matcher->places.words[place / WORD_BITS] |= (uint64_t)1 << place % WORD_BITS;
    while (place < matcher->glob.length && glob_byte(matcher->glob, place++) == '*');
}

static void add_places(struct matcher *matcher, const struct places *places)
{
    for (size_t i = 0; i < matcher->words; i++)
        matcher->places.words[i] |= places->words[i];
}

static void advance(struct matcher *matcher, size_t place, char byte)
{
    const char *glob = matcher->glob.text;

    if (place > 0 && glob[place - 1] == '?' && is_continuation(byte))
        add_place(matcher, place);
    if (place == matcher->glob.length)
        return;
    if (glob_byte(matcher->glob, place) == '*')
        add_place(matcher, place);
    else if (glob[place] == '?' ? !is_continuation(byte) : glob[place] == byte)
        add_place(matcher, place + 1);
}

static void read_byte(struct matcher *matcher, char byte, bool optional)
{
    /* Places only move up, so from the top down they can be replaced where they are. */
    for (size_t i = matcher->words; i-- > 0;) {
        uint64_t word = matcher->places.words[i];

        if (!optional)
            matcher->places.words[i] = 0;
        for (; word != 0; word &= word - 1)
            advance(matcher, i * WORD_BITS + (size_t)__builtin_ctzll(word), byte);
    }
}

static void open_shortcut(struct matcher *matcher, size_t index, const char *end, const char *brief)
{
    if (!end)
        return;

    const struct places here = matcher->places;

    for (; *brief; brief++)
        read_byte(matcher, *brief, false);
    matcher->shortcuts[index] = (struct shortcut){end, matcher->places};
    matcher->places = here;
}

static void read_text(struct matcher *matcher, const char *text, const char *end)
{
    for (char previous = '\0'; text < end; previous = *text++) {
        for (size_t i = 0; i < SLED_COUNT(shorthands); i++)
            open_shortcut(matcher, i, after(text, shorthands[i].whole), shorthands[i].brief);
        open_shortcut(matcher, SLED_COUNT(shorthands), tag_end(text), "");
        /* People leave out the spaces of `a, b` and `> >`. */
        read_byte(matcher, *text, *text == ' ' && (previous == ',' || text[1] == '>'));
        for (size_t i = 0; i < SLED_COUNT(matcher->shortcuts); i++)
            if (matcher->shortcuts[i].end == text + 1)
                add_places(matcher, &matcher->shortcuts[i].places);
    }
}

static void drop_places(struct matcher *matcher, size_t from, size_t to)
{
    for (size_t place = from; place < to; place++)
        matcher->places.words[place / WORD_BITS] &= ~((uint64_t)1 << place % WORD_BITS);
}

/* Keeps the places after which the glob has one of these two bytes. */
static void require_ahead(struct matcher *matcher, char open, char close)
{
    size_t end = matcher->glob.length;

    while (end > 0 && matcher->glob.text[end - 1] != open && matcher->glob.text[end - 1] != close)
        end--;
    drop_places(matcher, end, matcher->glob.length + 1);
}

static void read_optional(struct matcher *matcher, const char *text, const char *end)
{
    const struct places without = matcher->places;

    read_text(matcher, text, end);
    add_places(matcher, &without);
}

static void read_types(struct matcher *matcher, const char *text, const char *end)
{
    while (text < end) {
        const char *next = decoration_end(text);

        if (next) {
            read_optional(matcher, text, next);
        } else {
            next = after(text, ", ") ? text + 2 : token_end(text);
            read_text(matcher, text, next);
        }
        text = next;
    }
}

static void read_signature(struct matcher *matcher, const char *text, const char *end)
{
    const struct places without = matcher->places;
    const char *qualifiers = piece_end(text);

    require_ahead(matcher, '(', ')');
    read_types(matcher, text, qualifiers);
    read_optional(matcher, qualifiers, end);
    add_places(matcher, &without);
}

static void read_decoration(struct matcher *matcher, const char *text, const char *end)
{
    const struct places without = matcher->places;

    if (*text == '@')
        require_ahead(matcher, '@', '@');
    else if (*text == '[')
        require_ahead(matcher, '[', ']');
    else
        require_ahead(matcher, '<', '>');
    read_text(matcher, text, end);
    add_places(matcher, &without);
}

/* Else *name* would match all that such a namespace holds. */
static void read_anonymous_namespace(struct matcher *matcher, const char *text, const char *end)
{
    const struct places without = matcher->places;

    if (!glob_has(matcher->glob, "anonymous") && !glob_has(matcher->glob, "{anon}"))
        require_ahead(matcher, '(', ')');
    read_text(matcher, text, end);
    add_places(matcher, &without);
}

static void read_name(struct matcher *matcher, struct name name)
{
    const struct places before_scopes = matcher->places;
    bool in_operator = false;

    for (const char *text = name.start, *next; text < name.end; text = next) {
        if ((next = signature_end(text))) {
            read_signature(matcher, text, next);
            in_operator = false;
        } else if ((next = decoration_end(text))) {
            read_decoration(matcher, text, next);
        } else if (!in_operator && (next = after(text, ANONYMOUS_NAMESPACE "::"))) {
            read_anonymous_namespace(matcher, text, next);
            add_places(matcher, &before_scopes);
        } else if (!in_operator && (next = after(text, "::"))) {
            read_text(matcher, text, next);
            add_places(matcher, &before_scopes);
        } else {
            next = piece_end(text);
            in_operator = in_operator || is_operator(text);
            read_types(matcher, text, next);
        }
    }
}

/* The place of the glob's first space outside brackets, or else its end. */
static size_t first_space(struct sled_glob glob)
{
    size_t place = 0;

    for (long depth = 0; place < glob.length && (depth > 0 || glob.text[place] != ' '); place++)
        depth += (glob.text[place] == '<' || glob.text[place] == '(') -
                 (glob.text[place] == '>' || glob.text[place] == ')');
    return place;
}

/* The return type, or words such as "virtual thunk to". A space in the glob sets it apart. */
static void read_beginning(struct matcher *matcher, const char *text, const char *end)
{
    add_place(matcher, 0);
    read_types(matcher, text, end);
    if (!glob_has(matcher->glob, "thunk") || !contains(text, end, "thunk to "))
        drop_places(matcher, 0, first_space(matcher->glob) + 1);
    add_place(matcher, 0);
}

/* As it is shown, or as the linker name has it. */
static void read_coroutine_tag(struct matcher *matcher, const char *tag, const char *end)
{
    static const char actor[] = ".actor", destroyer[] = ".destroy";

    if (glob_has(matcher->glob, "[") || glob_has(matcher->glob, "]"))
        read_text(matcher, tag, end);
    else if (after(tag, SLED_ACTOR_TAG))
        read_text(matcher, actor, actor + sizeof actor - 1);
    else
        read_text(matcher, destroyer, destroyer + sizeof destroyer - 1);
}

/* The parameters, the rest of the return type or the constraints, and each clone suffix. */
static void read_ending(struct matcher *matcher, const char *text)
{
    const char *next = signature_end(text);

    if (next) {
        read_signature(matcher, text, next);
        text = next;
    }
    for (; *text; text = next) {
        const char *suffix = after(text, CLONE_SUFFIX);
        const struct places without = matcher->places;

        for (next = text + 1; *next && !after(next, CLONE_SUFFIX);)
            next++;
        if (after(text, SLED_COROUTINE_TAG)) {
            read_coroutine_tag(matcher, text, next);
        } else if (suffix && !glob_has(matcher->glob, "[clone") && !glob_has(matcher->glob, "]")) {
            read_text(matcher, suffix, next - 1); /* as C has it: f.isra.0 */
        } else if (suffix || glob_has(matcher->glob, ")")) {
            read_text(matcher, text, next);
        }
        add_places(matcher, &without);
    }
}

static bool matches_in_parts(struct sled_glob glob, const char *text, struct name name)
{
    struct matcher matcher = {.glob = glob, .words = glob.length / WORD_BITS + 1};

    read_beginning(&matcher, text, name.start);
    read_name(&matcher, name);
    read_ending(&matcher, name.end);
    return matcher.places.words[glob.length / WORD_BITS] >> glob.length % WORD_BITS & 1;
}

/* Matching plain text. */

/* Whether the glob matches all of `text`, or all that comes before some `stop`. */
static bool matches_plainly(struct sled_glob glob, const char *text, char stop)
{
    const char *retry = NULL; /* where the latest star's match ends */
    size_t after_star = 0;

    for (size_t place = 0; place < glob.length || (*text != '\0' && *text != stop);) {
        const bool more = place < glob.length;

        if (more && glob_byte(glob, place) == '*') {
            after_star = ++place;
            retry = text;
        } else if (more && glob.text[place] == '?' && *text && !is_continuation(*text)) {
            for (place++, text++; is_continuation(*text);)
                text++;
        } else if (more && glob.text[place] == *text && *text) {
            place++;
            text++;
        } else if (retry && *retry) {
            place = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return true;
}

/* A quick way to refuse nearly every name: leaving parts out cannot add letters. */
static bool has_letters_in_order(struct sled_glob glob, const char *text)
{
    for (size_t place = 0; place < glob.length; place++) {
        const char byte = glob_byte(glob, place);

        /* The braces may be those of {anon}. */
        if (byte == '*' || byte == '?' || byte == '{' || byte == '}')
            continue;
        while (*text && *text != byte)
            text++;
        if (*text++ == '\0')
            return false;
    }
    return true;
}

/* A coroutine's tag is also read as other letters, which begin with a dot. */
static bool may_spell_tag(struct sled_glob glob, const char *text)
{
    if (!glob_has(glob, "."))
        return false;
    while (*text && !after(text, SLED_COROUTINE_TAG))
        text++;
    return *text != '\0';
}

static bool matches_module(struct sled_glob glob, const char *path)
{
    const char *last = path;

    for (const char *text = path; *text; text++)
        if (*text == '/')
            last = text + 1;
    return matches_plainly(glob, path, '\0') || matches_plainly(glob, last, '\0');
}

static bool matches_demangled(struct sled_glob glob, const char *text)
{
    if (!(has_letters_in_order(glob, text) || may_spell_tag(glob, text)))
        return false;
    const struct name name = find_name(text);

    if (glob.length > LONGEST_GLOB)
        return matches_plainly(glob, text, '(') || matches_plainly(glob, name.start, '(');
    return matches_in_parts(glob, text, name);
}

/* Whether it is written for mangled names, which spell out the types of parameters too: it has
   their prefix, a clone's dot, or a name's length in front of the name. */
static bool looks_mangled(struct sled_glob glob)
{
    for (size_t place = 0; place + 1 < glob.length; place++)
        if (is_digit(glob.text[place]) && is_word_byte(glob.text[place + 1]) &&
            !is_digit(glob.text[place + 1]))
            return true;
    return glob_has(glob, "_Z") || glob_has(glob, ".");
}

/* A constructor's or destructor's body is named C2 or D2, and mostly serves as C1 or D1 too. */
static bool is_complete_object_name(struct sled_glob glob, const struct sled_glob_subject *subject)
{
    const char *name = subject->linker_name;
    size_t differences = 0;
    char variant[] = "?2";

    for (size_t place = 0; place < glob.length; place++) {
        if (name[place] && name[place] == glob.text[place])
            continue;
        if (place == 0 || name[place] != '2' || glob.text[place] != '1' || differences++)
            return false;
        variant[0] = name[place - 1];
    }

    const char *end = subject->demangled;

    while (*end)
        end++;
    return (variant[0] == 'C' || variant[0] == 'D') &&
           (name[glob.length] == '\0' || name[glob.length] == '.') &&
           !contains(subject->demangled, end, variant);
}

static bool matches_function(struct sled_glob glob, const struct sled_glob_subject *subject)
{
    const char *scalar = scalar_name(subject->linker_name);

    /* A clone's linker name is its original's and a suffix such as .isra.0. */
    if (matches_plainly(glob, subject->linker_name, '.') &&
        (!subject->demangled || !after(subject->linker_name, "_Z") || looks_mangled(glob)))
        return true;
    if (!subject->demangled)
        return scalar && matches_plainly(glob, scalar, '.');
    return matches_demangled(glob, subject->demangled) || is_complete_object_name(glob, subject);
}

bool sled_glob_matches(struct sled_glob glob, const struct sled_glob_subject *subject)
{
    const struct sled_glob module = glob_for_module(glob);

    if (module.length)
        return subject->module && matches_module(module, subject->module);

    const struct sled_glob plain = glob_unnumbered(glob);

    return matches_function(glob, subject) ||
           (plain.length < glob.length && (subject->demangled || glob_has(glob, "\xe2\x80\xa6")) &&
            matches_function(plain, subject));
}

static bool ends_glob(char byte)
{
    return byte == '\0' || byte == ',' || byte == '\n' || byte == '\r';
}

bool sled_glob_next(const char **list, struct sled_glob *glob)
{
    /* From $(cat file), where an editor left a byte order mark. */
    const char *const past_mark = after(*list, "\xef\xbb\xbf");
    const char *text = past_mark ? past_mark : *list;

    while (*text == ',' || is_space(*text))
        text++;
    const char *start = text;
    const char *end = text;

    while (!ends_glob(*text)) {
        text = piece_end(text);
        if (!is_space(text[-1]))
            end = text;
    }
    *list = text;
    *glob = (struct sled_glob){start, (size_t)(end - start)};
    return end != start;
}
