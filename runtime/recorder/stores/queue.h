/* A list that any member can leave at once. A queue is a link of its own, which closes the circle.
 */
#ifndef SLED_RECORDER_STORES_QUEUE_H
#define SLED_RECORDER_STORES_QUEUE_H

#include <stdbool.h>
#include <stddef.h>

/* The first field of a member. Zeros if it is in no queue. */
struct link {
    struct link *next;
    struct link *previous;
};

static inline void queue_init(struct link *queue)
{
    queue->next = queue->previous = queue;
}

/* The member that has been in it longest, or NULL. */
static inline void *queue_first(const struct link *queue)
{
    return queue->next == queue ? NULL : queue->next;
}

static inline void *queue_last(const struct link *queue)
{
    return queue->previous == queue ? NULL : queue->previous;
}

static inline void queue_add(struct link *queue, struct link *member)
{
    *member = (struct link){queue, queue->previous};
    queue->previous->next = member;
    queue->previous = member;
}

/* False if it was in none. */
static inline bool queue_leave(struct link *member)
{
    if (!member->next)
        return false;
    member->next->previous = member->previous;
    member->previous->next = member->next;
    *member = (struct link){0};
    return true;
}

#endif
