/* Drives the runtime's writer of compact events and sledtrace's reader, as the argument says. */
#include "recorder/stores/compaction.h"
#include "arch/groups.h"
#include "compact_reference.h"
#include "read/sled/compact_events.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(holds) ((holds) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))

enum {
    MOST = 2000,
    UNTOUCHED = 0x5a5a5a5a,
};

static struct {
    struct sled_events_head head;
    uint64_t events[MOST];
} batch = {{1, 2, 3, 4, 5}, {0}};
static uint64_t body[2 * MOST], again[MOST + SLED_GROUP_WORDS];

static uint64_t random_word(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 29;
}

/* Mostly as calls are; one word in `oddness` is anything, or just past a field's range. */
static void make_events(size_t count, unsigned oddness)
{
    static const uint64_t edges[] = {0xfff,          0x1000,         0xffff,         0x10000,
                                     0x7fff00000000, 0x800000000000, 0x1000000000000};
    uint64_t word = random_word();

    for (size_t i = 0; i < count; i++) {
        const uint64_t edge = edges[random_word() % SLED_COUNT(edges)];

        if (random_word() % oddness)
            word += (random_word() & SLED_GROUP_CODE_BITS) + ((random_word() % 3 - 1) << 36);
        else if (random_word() % 2)
            word = random_word();
        else
            word += random_word() % 2 ? edge : -edge;
        batch.events[i] = word;
    }
}

static void show_group(void)
{
    const uint64_t words[SLED_GROUP_WORDS] = {
        sled_event(1, 7, 100),   sled_event(1, 5, 110),        sled_event(2, 5, 130),
        sled_event(2, 7, 70130), sled_event(2, 7, 70130),      sled_event(2, 7, 70130),
        sled_event(2, 7, 70130), sled_event(1, 0x10007, 70131)};
    uint16_t group[SLED_GROUP_MOST];

    for (const uint16_t *at = group, *end = sled_group_write(group, words, 0); at < end; at++)
        printf("%04x\n", *at);
}

static void check_writers_agree(size_t count)
{
    static uint16_t quick[MOST * 5], plain[MOST * 5];
    const size_t groups = (count - 1) / SLED_GROUP_WORDS;
    const ptrdiff_t length = groups_write_plainly(plain, batch.events + 1, groups) - plain;

    REQUIRE(groups_write(quick, batch.events + 1, groups) - quick == length);
    REQUIRE(memcmp(quick, plain, (size_t)length * sizeof *plain) == 0);
}

static void go_round(void)
{
    size_t compacted = 0, refused = 0;

    for (size_t count = 0; count < MOST; count++) {
        make_events(count, 1U << count % 7);
        body[compaction_space(count)] = UNTOUCHED;

        const size_t size = compaction_write(body, &batch.head, count);

        REQUIRE(body[compaction_space(count)] == UNTOUCHED);
        if (count > SLED_GROUP_WORDS)
            check_writers_agree(count);
        refused += !size;
        if (!size)
            continue;
        compacted++;
        REQUIRE(size % 8 == 0 && size <= 6 * count + 6);
        REQUIRE(memcmp(body, &batch.head, sizeof batch.head) == 0);
        REQUIRE(reference_read_compact(again, body) == count);
        REQUIRE(memcmp(again, batch.events, count * sizeof *again) == 0);
        memset(again, 0, sizeof again);
        REQUIRE(compact_events_read(again, body, size) == count);
        REQUIRE(memcmp(again, batch.events, count * sizeof *again) == 0);
        REQUIRE(!compact_events_read(again, body, size - 8));
        REQUIRE(!compact_events_read(again, body, size + 8));
    }
    REQUIRE(compacted > MOST / 2 && refused > MOST / 10);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[argc - 1], "group") == 0)
        show_group();
    else
        go_round();
    return 0;
}
