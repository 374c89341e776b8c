/* Keeps a few durations exactly, and many in buckets that cover only the range seen. */
#include "analysis/histogram.h"

#include "util/xalloc.h"

#include <math.h>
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
    uint64_t *cells = xalloc_zeroed(buckets, sizeof *cells);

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
            histogram->cells = xalloc_resize(histogram->cells, MAX(count * 2, 1), sizeof value);
        histogram->cells[count] = value;
    } else {
        if (histogram_bucket(value) - histogram->first_bucket >= histogram->buckets)
            cover(histogram, histogram->least, histogram->most);
        histogram->cells[histogram_bucket(value) - histogram->first_bucket]++;
    }
    histogram->count++;
}

/* Also for groups, which begin with their value. */
static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

static void merge_groups(struct histogram *histogram)
{
    struct histogram_group *groups = histogram->groups;
    uint32_t count = 0;

    if (!groups)
        return;
    qsort(groups, histogram->group_count, sizeof *groups, ascending);
    for (uint32_t i = 0; i < histogram->group_count; i++) {
        if (count && groups[count - 1].value == groups[i].value)
            groups[count - 1].count += groups[i].count;
        else
            groups[count++] = groups[i];
    }
    histogram->group_count = count;
}

static void add_group(struct histogram *histogram, uint64_t value, uint64_t count)
{
    if (histogram->group_count == histogram->group_room) {
        merge_groups(histogram);
        histogram->group_room = 2 * histogram->group_count + 1;
        histogram->groups =
            xalloc_resize(histogram->groups, histogram->group_room, sizeof *histogram->groups);
    }
    histogram->groups[histogram->group_count++] = (struct histogram_group){value, count};
}

void histogram_add_many(struct histogram *histogram, uint64_t value, uint64_t count)
{
    count = MIN(count, MOST_VALUES - MIN(histogram->count, MOST_VALUES));
    if (count)
        add_group(histogram, value, count);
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

/* The value of that rank, from 1, in a cell. Those that are in no group stand at its middle. */
static uint64_t value_in_cell(struct histogram *histogram, uint32_t cell, uint64_t rank)
{
    const uint32_t bucket = histogram->first_bucket + cell;
    const uint64_t middle = middle_of(bucket);
    uint64_t singles = histogram->cells[cell], seen = 0;

    merge_groups(histogram);
    for (uint32_t i = 0; i < histogram->group_count; i++)
        if (histogram_bucket(histogram->groups[i].value) == bucket)
            singles -= histogram->groups[i].count;
    for (uint32_t i = 0; i < histogram->group_count; i++) {
        const struct histogram_group group = histogram->groups[i];
        const uint64_t before = group.value >= middle ? singles : 0;

        if (histogram_bucket(group.value) != bucket)
            continue;
        if (rank <= seen + before)
            break;
        seen += group.count;
        if (rank <= seen + before)
            return group.value;
    }
    return middle;
}

uint64_t histogram_percentile(struct histogram *histogram, unsigned percent)
{
    uint64_t rank = MAX((histogram->count * percent + 99) / 100, 1);
    uint32_t cell = 0;

    if (!histogram->count)
        return 0;
    if (!histogram->buckets) {
        qsort(histogram->cells, histogram->count, sizeof *histogram->cells, ascending);
        return histogram->cells[rank - 1];
    }
    for (; histogram->cells[cell] < rank; cell++)
        rank -= histogram->cells[cell];

    const uint64_t value = value_in_cell(histogram, cell, rank);

    return MIN(MAX(value, histogram->least), histogram->most);
}

void histogram_spread(const struct histogram *histogram, uint64_t *bins, uint32_t count)
{
    const double low = log1p((double)histogram->least), high = log1p((double)histogram->most);
    const uint32_t buckets = histogram->buckets;

    memset(bins, 0, count * sizeof *bins);
    for (uint32_t i = 0; i < (buckets ? buckets : histogram->count); i++) {
        const uint64_t value =
            buckets ? middle_of(histogram->first_bucket + i) : histogram->cells[i];
        const double place = high > low ? (log1p((double)value) - low) / (high - low) * count : 0;

        bins[(uint32_t)MIN(MAX(place, 0), count - 1)] += buckets ? histogram->cells[i] : 1;
    }
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->cells);
    free(histogram->groups);
}
