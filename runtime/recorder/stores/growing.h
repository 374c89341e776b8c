/* Buffers from the pool that start at one page, so that short threads stay cheap, and grow each
   time that they fill. */
#ifndef SLED_RECORDER_STORES_GROWING_H
#define SLED_RECORDER_STORES_GROWING_H

#include "recorder/log/log.h"

/* As a store's `provide`. */
bool growing_provide(struct log *log, size_t largest);

#endif
