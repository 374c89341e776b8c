/* Follows the protocol of struct sled_module_link. */
#include "api/adopt.h"

#include "common/abi/module_search.h"
#include "os/loader.h"
#include "program/image.h"

#include <string.h>

struct adoption {
    uintptr_t entry;
    void (*add)(const struct sled_module_descriptor *descriptor);
};

static bool read_memory(const void *unused, uint64_t address, void *bytes, size_t size)
{
    (void)unused;
    memcpy(bytes, (const void *)(uintptr_t)address, size);
    return true;
}

static void adopt(uintptr_t inside, void *argument)
{
    const struct adoption *adoption = argument;
    struct sled_found_module found;
    struct image image;

    if (!image_find(inside, &image) ||
        !sled_module_search(&(const struct sled_module_image){image.segments, image.segment_count,
                                                              image.bias, read_memory, NULL},
                            &found))
        return;

    struct sled_module_link *link = (struct sled_module_link *)(uintptr_t)found.link;
    uint64_t none = 0;

    if (__atomic_compare_exchange_n(&link->entry, &none, adoption->entry, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST) &&
        (!found.is_whole_link ||
         __atomic_load_n(&link->change, __ATOMIC_SEQ_CST) == SLED_MODULE_LOADED))
        adoption->add((const struct sled_module_descriptor *)(uintptr_t)found.descriptor);
}

void adopt_modules(__typeof__(sled_module_notify) *entry,
                   void (*add)(const struct sled_module_descriptor *descriptor))
{
    loader_show_runtime();
    loader_visit_modules(adopt, &(struct adoption){(uintptr_t)entry, add});
}
