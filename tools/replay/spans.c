/* Keeps open spans in a search tree, and in a list by age. */
#include "replay/spans.h"

#include "util/cli.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

SLED_ASSERT_SIZE(struct span_key, 24);

static int by_key(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct span_key));
}

void spans_open(struct spans *spans, const struct span *span)
{
    struct span *copy = memcpy(xalloc_zeroed(1, sizeof *copy), span, sizeof *copy);
    struct span **latest = tsearch(copy, &spans->by_key, by_key);

    if (!latest)
        cli_fail("out of memory");
    copy->hidden = *latest == copy ? NULL : *latest;
    copy->depth = copy->hidden ? copy->hidden->depth + 1 : 0;
    *latest = copy;
    copy->older = spans->newest;
    copy->newer = NULL;
    if (copy->older)
        copy->older->newer = copy;
    spans->newest = copy;
}

struct span *spans_find(const struct spans *spans, const struct span_key *key)
{
    struct span *const *latest = tfind(key, &spans->by_key, by_key);

    return latest ? *latest : NULL;
}

static void unlist(struct spans *spans, struct span *span)
{
    if (span->older)
        span->older->newer = span->newer;
    *(span->newer ? &span->newer->older : &spans->newest) = span->older;
    free(span);
}

void spans_close(struct spans *spans, struct span *span)
{
    if (span->hidden)
        *(struct span **)tfind(span, &spans->by_key, by_key) = span->hidden;
    else
        tdelete(span, &spans->by_key, by_key);
    unlist(spans, span);
}

void spans_close_hidden(struct spans *spans, struct span *span)
{
    struct span *hidden = span->hidden;

    span->hidden = hidden->hidden;
    unlist(spans, hidden);
}
