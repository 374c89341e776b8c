/* A spelling service in which one request of a thousand is slow. An average hides it; a trace
   shows it, and the call that is to blame. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An inlined function has no sleds. This attribute keeps a small one whole, and so in the trace. */
#if __has_attribute(sled_always)
#define SHOWN __attribute__((sled_always))
#else
#define SHOWN
#endif

enum {
    WORD_LENGTH = 7,
    WORD_COUNT = 2000,
    REQUEST_COUNT = 1000,
};

static char dictionary[WORD_COUNT][WORD_LENGTH + 1];

/* Makes up words by counting in base 26, which leaves them sorted. */
SHOWN static void load_dictionary(void)
{
    for (unsigned i = 0; i < WORD_COUNT; i++) {
        unsigned number = i * 1000003;

        for (int place = WORD_LENGTH - 1; place >= 0; place--, number /= 26)
            dictionary[i][place] = (char)('a' + number % 26);
    }
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(left, right);
}

SHOWN static bool is_known(const char *word)
{
    return bsearch(word, dictionary, WORD_COUNT, sizeof dictionary[0], compare_words) != NULL;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

SHOWN static int edit_distance(const char *from, const char *to)
{
    int row[WORD_LENGTH + 1];

    for (int j = 0; j <= WORD_LENGTH; j++)
        row[j] = j;
    for (int i = 0; from[i]; i++) {
        int diagonal = row[0]++;

        for (int j = 1; j <= WORD_LENGTH; j++) {
            const int replaced = diagonal + (from[i] != to[j - 1]);

            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[WORD_LENGTH];
}

SHOWN static const char *suggest(const char *word)
{
    const char *best = NULL;
    int best_distance = 0;

    for (int i = 0; i < WORD_COUNT; i++) {
        const int distance = edit_distance(word, dictionary[i]);

        if (!best || distance < best_distance) {
            best = dictionary[i];
            best_distance = distance;
        }
    }
    return best;
}

SHOWN static void handle_request(const char *word)
{
    if (!is_known(word))
        printf("%s: did you mean %s?\n", word, suggest(word));
}

int main(void)
{
    load_dictionary();
    for (int i = 0; i < REQUEST_COUNT; i++)
        handle_request(i == 617 ? "acdefgh" : dictionary[i * 7 % WORD_COUNT]);
    printf("served %d requests\n", REQUEST_COUNT);
    return 0;
}
