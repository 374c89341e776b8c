/* The syntax of demangled names. Private to this folder. */
#ifndef SLED_COMMON_TEXT_DEMANGLED_H
#define SLED_COMMON_TEXT_DEMANGLED_H

#include "common/text/coroutine.h"

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"
#define CLONE_SUFFIX " [clone "

/* The end of `prefix` in `text`, or NULL. */
static inline const char *after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static inline bool opens_suffix(const char *text)
{
    return *text == ' ' && (after(text, CLONE_SUFFIX) || after(text, SLED_COROUTINE_TAG));
}

static inline bool contains(const char *text, const char *end, const char *part)
{
    for (; text < end; text++) {
        size_t same = 0;

        while (part[same] && text + same < end && text[same] == part[same])
            same++;
        if (!part[same])
            return true;
    }
    return false;
}

static inline const char *after_any(const char *text, const char *const *prefixes)
{
    const char *end = NULL;

    for (; *prefixes && !end; prefixes++)
        end = after(text, *prefixes);
    return end;
}

static inline bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static inline bool is_word_byte(char byte)
{
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') ||
           byte == '_' || byte == '$' || (byte & 0x80);
}

static inline bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool is_operator(const char *token)
{
    const char *end = after(token, "operator");

    return end && !is_word_byte(*end);
}

/* A token is a word, an operator's name with any brackets that it holds, or one byte. */
static inline const char *token_end(const char *text)
{
    static const char *const symbols[] = {"<=>", "<<", ">>", "->", "()", "<", ">", NULL};
    const char *end = text;

    while (is_word_byte(*end))
        end++;
    if (end == text)
        return text + 1;
    if (!is_operator(text))
        return end;
    if (end[0] == ',' &&
        (end[1] == '(' || end[1] == '<' || end[1] == ',' || end[1] == '@' || end[1] == '\0'))
        return end + 1;
    const char *symbol_end = after_any(end, symbols);

    return symbol_end ? symbol_end : end;
}

/* The end of the brackets that open at `text`; NULL if none open there, or they never close. */
static inline const char *brackets_end(const char *text, char open, char close)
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
static inline const char *template_arguments_end(const char *text)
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

/* The end of the ABI tag, or of the attachment to a module (@name.part:partition), at `text`; or
   NULL. */
static inline const char *tag_end(const char *text)
{
    if (after(text, "[abi:") || after(text, "[friend]"))
        return brackets_end(text, '[', ']');
    if (*text != '@')
        return NULL;
    do
        text++;
    while (is_word_byte(*text) ||
           ((*text == '.' || *text == ':') && is_word_byte(text[1]) && text[-1] != ':'));
    return text;
}

/* The same for a tag or template arguments. */
static inline const char *decoration_end(const char *text)
{
    const char *end = tag_end(text);

    if (end)
        return end;
    /* The demangler writes `operator< <int>`. */
    return template_arguments_end(after(text, " <") ? text + 1 : text);
}

static inline const char *piece_end(const char *text)
{
    const char *end = decoration_end(text);

    if (!end)
        end = brackets_end(text, '(', ')');
    if (!end)
        end = brackets_end(text, '{', '}');
    return end ? end : token_end(text);
}

static inline const char *qualifiers_end(const char *text)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &", NULL};

    for (const char *end; (end = after_any(text, qualifiers));)
        text = end;
    return text;
}

/* The end of the parameters and qualifiers at `text`, or NULL. */
static inline const char *signature_end(const char *text)
{
    const char *end = after(text, ANONYMOUS_NAMESPACE) ? NULL : brackets_end(text, '(', ')');

    if (!end)
        return NULL;
    end = qualifiers_end(end);
    if (after(end, " requires "))
        return end;
    return *end == '\0' || *end == ')' || after(end, "::") || opens_suffix(end) ? end : NULL;
}

/* Where the scopes and the name lie: after any return type, and before the parameters. */
struct name {
    const char *start;
    const char *end;
};

/* The name of a function that returns a pointer to a function or an array is inside parentheses:
   void (*name<int>(int))(char). */
static inline bool opens_declarator(const char *text, char previous)
{
    return *text == '(' && (previous == ' ' || previous == '*' || previous == '&') &&
           !after(text, ANONYMOUS_NAMESPACE);
}

static inline struct name find_name(const char *text)
{
    const char *start = text;
    bool in_operator = false; /* whose name can hold a whole type */
    char previous = '\0';

    while (*text && !opens_suffix(text)) {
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

#endif
