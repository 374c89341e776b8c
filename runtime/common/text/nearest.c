/* Compares a glob with functions' own qualified names, with and without their leading scopes. */
#include "common/text/nearest.h"

#include "common/text/demangled.h"
#include "common/text/spelling.h"

/* Copies the scopes and the name, with nothing that the compiler added. False if it is too long. */
static bool copy_bare(char bare[SLED_NEAREST_SIZE], const char *text, const char *end)
{
    size_t length = 0;

    for (const char *next; text < end; text = next) {
        if ((next = after(text, ANONYMOUS_NAMESPACE "::")) || (next = signature_end(text)) ||
            (next = decoration_end(text)))
            continue;
        for (next = piece_end(text); text < next; text++) {
            if (length == SLED_NEAREST_SIZE - 1)
                return false;
            bare[length++] = *text;
        }
    }
    bare[length] = '\0';
    return true;
}

static bool copy_own_name(char bare[SLED_NEAREST_SIZE], const struct sled_glob_subject *subject)
{
    struct name name = {subject->linker_name, subject->linker_name};

    if (subject->demangled)
        name = find_name(subject->demangled);
    else
        while (*name.end)
            name.end++;
    /* A clone's suffix: a dot and, at the end, a number. A task's name may have other dots. */
    if (!subject->demangled && name.end > name.start && name.end[-1] >= '0' && name.end[-1] <= '9')
        for (name.end = name.start; *name.end && *name.end != '.';)
            name.end++;
    return copy_bare(bare, name.start, name.end);
}

static bool copy_glob(char bare[SLED_NEAREST_SIZE], struct sled_glob glob)
{
    char whole[SLED_NEAREST_SIZE] = "";

    if (glob.length >= sizeof whole)
        return false;
    for (size_t i = 0; i < glob.length; i++)
        whole[i] = glob.text[i];
    return copy_bare(bare, whole, whole + glob.length);
}

void sled_nearest_offer(struct sled_nearest *nearest, const struct sled_glob_subject *subject)
{
    char word[SLED_NEAREST_SIZE], name[SLED_NEAREST_SIZE];
    struct sled_spelling spelling = {.word = word};
    size_t stars = 0;

    if (!copy_glob(word, nearest->glob) || !copy_own_name(name, subject) || !*name)
        return;
    for (; word[spelling.length]; spelling.length++)
        stars += word[spelling.length] == '*';
    /* Only a nearer name is of use, and most can be given up after a few letters. */
    spelling.nearest = "";
    spelling.distance = *nearest->name ? nearest->distance : spelling.length / 2 + 1;
    sled_spelling_offer(&spelling, name);
    for (const char *text = name; *text; text++)
        if (after(text, "::"))
            sled_spelling_offer(&spelling, text + 2);
    /* Stars match at no cost, so they earn no edits; and a guess must keep some of the word. */
    spelling.length -= stars;
    if (!sled_spelling_is_close(&spelling) || spelling.distance * 2 > spelling.length ||
        (*nearest->name && spelling.distance >= nearest->distance))
        return;
    nearest->distance = spelling.distance;
    for (size_t i = 0; (nearest->name[i] = name[i]);)
        i++;
}
