/* Keeps a few durations exactly, and many in buckets that cover only the range seen. */
#include "lib/histogram.h"

#include "lib/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OCTAVE (1U << HISTOGRAM_BITS)

/* More than any run can reach, and few enough to take a percentage of. */
#define MOST_VALUES (UINT64_C(1) << 56)

/* Covers `least` to `most`, in whole doublings so that it is seldom done again. */
static void cover(struct histogram *histogram, uint64_t least, uint64_t most)
{
    const uint32_t first = histogram_bucket(least) / OCTAVE * OCTAVE;
    const uint32_t buckets = histogram_bucket(most) / OCTAVE * OCTAVE + OCTAVE - first;
    uint64_t *cells = memory_allocate(buckets, sizeof *cells);

    if (histogram->buckets)
        memcpy(cells + (histogram->first_bucket - first), histogram->cells,
               histogram->buckets * sizeof *cells);
    else
        for (uint64_t i = 0; i < histogram->count; i++)
            cells[histogram_bucket(histogram->cells[i]) - first]++;
    free(histogram->cells);
    histogram->cells = cells;
    histogram->first_bucket = first;
    histogram->buckets = buckets;
}

void histogram_add_slowly(struct histogram *histogram, uint64_t value)
{
    const uint64_t count = histogram->count;

    histogram->least = count ? MIN(histogram->least, value) : value;
    histogram->most = MAX(histogram->most, value);
    if (count < HISTOGRAM_EXACT_COUNT) {
        if (powerof2(count))
            histogram->cells = memory_resize(histogram->cells, MAX(count * 2, 1), sizeof value);
        histogram->cells[count] = value;
    } else {
        if (histogram_bucket(value) - histogram->first_bucket >= histogram->buckets)
            cover(histogram, histogram->least, histogram->most);
        histogram->cells[histogram_bucket(value) - histogram->first_bucket]++;
    }
    histogram->count++;
}

void histogram_add_many(struct histogram *histogram, uint64_t value, uint64_t count)
{
    count = MIN(count, MOST_VALUES - MIN(histogram->count, MOST_VALUES));
    while (count) {
        histogram_add(histogram, value);
        count--;
        if (histogram->buckets) {
            histogram->cells[histogram_bucket(value) - histogram->first_bucket] += count;
            histogram->count += count;
            return;
        }
    }
}

static uint64_t middle_of(uint32_t bucket)
{
    const uint32_t shift = bucket < 2 * OCTAVE ? 0 : bucket / OCTAVE - 1;

    return ((uint64_t)(bucket - shift * OCTAVE) << shift) + (UINT64_C(1) << shift) / 2;
}

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

uint64_t histogram_percentile(struct histogram *histogram, unsigned percent)
{
    const uint64_t rank = MAX((histogram->count * percent + 99) / 100, 1);
    uint32_t cell = 0;

    if (!histogram->count)
        return 0;
    if (!histogram->buckets) {
        qsort(histogram->cells, histogram->count, sizeof *histogram->cells, ascending);
        return histogram->cells[rank - 1];
    }
    for (uint64_t seen = histogram->cells[0]; seen < rank;)
        seen += histogram->cells[++cell];

    const uint64_t middle = middle_of(histogram->first_bucket + cell);

    return MIN(MAX(middle, histogram->least), histogram->most);
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->cells);
}
