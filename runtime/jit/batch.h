/* Checks a batch of methods, and puts parents first. Call with signals blocked. Those that return
   int give 0, or an error number with its cause in `cause`. */
#ifndef SLED_JIT_BATCH_H
#define SLED_JIT_BATCH_H

#include "common/text/text.h"
#include "sled/jit.h"

struct batch_order {
    size_t count;
    uint32_t *method_at; /* by place: the method's index, from 0 */
    uint32_t *place_of;  /* by that index: its place, from 1 */
};

/* Always returns `error`. */
__attribute__((format(printf, 3, 4))) int batch_refuse(struct text *cause, int error,
                                                       const char *format, ...);

/* Checks pointers, indices and parents. Free `order` only after success. */
int batch_check(const struct sled_jit_batch *batch, struct batch_order *order, struct text *cause);
void batch_order_free(const struct batch_order *order);

/* NULL for the index 0. */
static inline const char *batch_string(const struct sled_jit_batch *batch, uint32_t index)
{
    return index ? batch->strings[index - 1] : NULL;
}

#endif
