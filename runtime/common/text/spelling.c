/* Edit distance, ignoring case and counting a swap of neighbours as one edit. The word may hold
   the wildcards of a glob. */
#include "common/text/spelling.h"

enum {
    LONGEST_WORD = 128,
};

static bool same_letter(char a, char b)
{
    return (a | 0x20) == (b | 0x20) || b == '?';
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Gives up, and returns `limit`, once the distance cannot be less. */
static size_t edit_distance(const char *word, size_t length, const char *candidate, size_t limit)
{
    unsigned rows[3][LONGEST_WORD + 1];
    unsigned i = 0;

    if (length > LONGEST_WORD)
        length = LONGEST_WORD;
    rows[0][0] = 0;
    for (unsigned j = 1; j <= length; j++)
        rows[0][j] = rows[0][j - 1] + (word[j - 1] != '*');
    while (candidate[i++]) {
        unsigned *row = rows[i % 3];
        const unsigned *above = rows[(i + 2) % 3];

        unsigned lowest = row[0] = i;

        for (unsigned j = 1; j <= length; j++) {
            if (word[j - 1] == '*') {
                row[j] = least(above[j], row[j - 1]);
                lowest = least(lowest, row[j]);
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !same_letter(candidate[i - 1], word[j - 1]));
            if (i > 1 && j > 1 && candidate[i - 1] == word[j - 2] &&
                candidate[i - 2] == word[j - 1])
                row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
            lowest = least(lowest, row[j]);
        }
        if (lowest >= limit)
            return limit;
    }
    return rows[(i - 1) % 3][length];
}

void sled_spelling_offer(struct sled_spelling *spelling, const char *candidate)
{
    const size_t distance = edit_distance(spelling->word, spelling->length, candidate,
                                          spelling->nearest ? spelling->distance : SIZE_MAX);

    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = candidate;
        spelling->distance = distance;
    }
}

bool sled_spelling_is_close(const struct sled_spelling *spelling)
{
    return spelling->nearest && spelling->distance <= 1 + spelling->length / 3;
}
