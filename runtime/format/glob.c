/* Matches globs. A demangled name is read once, as text with optional parts, while a set holds
   every place in the glob that the text so far can reach; so nothing is tried twice. */
#include "format/glob.h"

enum {
    WORD_BITS = 64,
    SET_WORDS = 16,
    /* A longer glob can leave out only the return type and the parameters. */
    LONGEST_GLOB = SET_WORDS * WORD_BITS - 1,
};

/* The end of `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static const char *after_any(const char *text, const char *const *prefixes)
{
    const char *end = NULL;

    for (; *prefixes && !end; prefixes++)
        end = after(text, *prefixes);
    return end;
}

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static bool is_word_byte(char byte)
{
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') ||
           byte == '_' || byte == '$' || (byte & 0x80);
}

static bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* The syntax of demangled names. */

static bool is_operator(const char *token)
{
    const char *end = after(token, "operator");

    return end && !is_word_byte(*end);
}

/* A token is a word, an operator's name with any brackets that it holds, or one byte. */
static const char *token_end(const char *text)
{
    static const char *const symbols[] = {"<=>", "<<", ">>", "->", "()", "<", ">", NULL};
    const char *end = text;

    while (is_word_byte(*end))
        end++;
    if (end == text)
        return text + 1;
    if (!is_operator(text))
        return end;
    if (end[0] == ',' && (end[1] == '(' || end[1] == '<' || end[1] == ',' || end[1] == '\0'))
        return end + 1;
    const char *symbol_end = after_any(end, symbols);

    return symbol_end ? symbol_end : end;
}

/* The end of the brackets that open at `text`; NULL if none open there, or they never close. */
static const char *brackets_end(const char *text, char open, char close)
{
    size_t depth = 0;

    if (*text != open)
        return NULL;
    for (; *text; text++) {
        depth += *text == open;
        if (*text == close && --depth == 0)
            return text + 1;
    }
    return NULL;
}

/* The same for <>, which inside or just after parentheses belong to an expression. */
static const char *template_arguments_end(const char *text)
{
    size_t depth = 0;
    size_t parentheses = 0;
    char previous = '\0';

    if (*text != '<')
        return NULL;
    for (; *text; previous = *text, text = token_end(text)) {
        if (*text == '(')
            parentheses++;
        else if (*text == ')' && parentheses-- == 0)
            return NULL;
        else if (parentheses > 0 || text[1] == '=')
            continue;
        else if (*text == '<' && previous != ')' && previous != '<')
            depth++;
        else if (*text == '>' && --depth == 0)
            return text + 1;
    }
    return NULL;
}

/* The end of the template arguments or ABI tag at `text`, or NULL. */
static const char *decoration_end(const char *text)
{
    if (after(text, "[abi:"))
        return brackets_end(text, '[', ']');
    /* The demangler writes `operator< <int>`. */
    return template_arguments_end(after(text, " <") ? text + 1 : text);
}

static const char *piece_end(const char *text)
{
    const char *end = decoration_end(text);

    if (!end)
        end = brackets_end(text, '(', ')');
    if (!end)
        end = brackets_end(text, '{', '}');
    return end ? end : token_end(text);
}

static const char *qualifiers_end(const char *text)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &", NULL};

    for (const char *end; (end = after_any(text, qualifiers));)
        text = end;
    return text;
}

/* The end of the parameters and qualifiers at `text`, or NULL. */
static const char *signature_end(const char *text)
{
    const char *end = after(text, "(anonymous namespace)") ? NULL : brackets_end(text, '(', ')');

    if (!end)
        return NULL;
    end = qualifiers_end(end);
    return *end == '\0' || *end == ')' || after(end, "::") || after(end, " [clone ") ? end : NULL;
}

/* Where the scopes and the name lie: after any return type, and before the parameters. */
struct name {
    const char *start;
    const char *end;
};

/* The name of a function that returns a pointer to a function or an array is inside parentheses:
   void (*name<int>(int))(char). */
static bool opens_declarator(const char *text, char previous)
{
    return *text == '(' && (previous == ' ' || previous == '*' || previous == '&') &&
           !after(text, "(anonymous namespace)");
}

static struct name find_name(const char *text)
{
    const char *start = text;
    bool in_operator = false; /* whose name can hold a whole type */
    char previous = '\0';

    while (*text && !after(text, " [clone ")) {
        const bool enters = !in_operator && opens_declarator(text, previous);
        const char *signature = enters ? NULL : signature_end(text);
        const char *next = signature ? signature : piece_end(text);

        if (signature && !after(signature, "::"))
            break;
        if (after(text, "decltype ("))
            next = piece_end(next + 1);
        else if (enters)
            next = text + 1;
        in_operator = !signature && (in_operator || is_operator(text));
        if (!in_operator && (enters || *text == ' ' || *text == '*' || *text == '&'))
            start = next;
        previous = next[-1];
        text = next;
    }
    return (struct name){start, text};
}

/* Matching text that has optional parts. */

struct places {
    uint64_t words[SET_WORDS];
};

struct matcher {
    struct sled_glob glob;
    size_t words; /* how many the glob's places need */
    struct places places;
};

static void add_place(struct matcher *matcher, size_t place)
{
    do
        matcher->places.words[place / WORD_BITS] |= (uint64_t)1 << place % WORD_BITS;
    while (place < matcher->glob.length && matcher->glob.text[place++] == '*');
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
    if (glob[place] == '*')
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

static void read_text(struct matcher *matcher, const char *text, const char *end)
{
    /* People leave out the spaces of `a, b` and `> >`. */
    for (char previous = '\0'; text < end; previous = *text++)
        read_byte(matcher, *text, *text == ' ' && (previous == ',' || text[1] == '>'));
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

    read_types(matcher, text, qualifiers);
    read_optional(matcher, qualifiers, end);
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

/* The parameters, the rest of the return type, and each clone suffix. */
static void read_ending(struct matcher *matcher, const char *text)
{
    const char *next = signature_end(text);

    if (next) {
        read_signature(matcher, text, next);
        text = next;
    }
    for (; *text; text = next) {
        for (next = text + 1; *next && !after(next, " [clone ");)
            next++;
        read_optional(matcher, text, next);
    }
}

static bool matches_in_parts(struct sled_glob glob, const char *text, struct name name)
{
    struct matcher matcher = {.glob = glob, .words = glob.length / WORD_BITS + 1};

    add_place(&matcher, 0);
    read_types(&matcher, text, name.start);
    add_place(&matcher, 0);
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

        if (more && glob.text[place] == '*') {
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
        if (glob.text[place] == '*' || glob.text[place] == '?')
            continue;
        while (*text && *text != glob.text[place])
            text++;
        if (*text++ == '\0')
            return false;
    }
    return true;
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
    if (!has_letters_in_order(glob, text))
        return false;
    const struct name name = find_name(text);

    if (glob.length > LONGEST_GLOB)
        return matches_plainly(glob, text, '(') || matches_plainly(glob, name.start, '(');
    return matches_in_parts(glob, text, name);
}

bool sled_glob_matches(struct sled_glob glob, const struct sled_glob_subject *subject)
{
    const size_t prefix = sizeof "module:" - 1;

    /* module::f is a function in a namespace. */
    if (glob.length > prefix && after(glob.text, "module:") && glob.text[prefix] != ':') {
        const struct sled_glob file = {glob.text + prefix, glob.length - prefix};

        return subject->module && matches_module(file, subject->module);
    }
    /* A clone's linker name is its original's and a suffix such as .isra.0. */
    return matches_plainly(glob, subject->linker_name, '.') ||
           (subject->demangled && matches_demangled(glob, subject->demangled));
}

bool sled_glob_next(const char **list, struct sled_glob *glob)
{
    const char *text = *list;

    while (*text == ',' || is_space(*text))
        text++;
    const char *start = text;
    const char *end = text;

    while (*text && *text != ',') {
        text = piece_end(text);
        if (!is_space(text[-1]))
            end = text;
    }
    *list = text;
    *glob = (struct sled_glob){start, (size_t)(end - start)};
    return end != start;
}
