/* Opens one page at a time. */
#include "imports/words.h"

#include "os/mappings.h"
#include "os/memory.h"
#include "os/system.h"
#include "patch/mmap_near.h"

#include <sys/mman.h>

#define REACH ((uintptr_t)1 << 30)

static struct near_page {
    struct near_page *next;
    uintptr_t *words;
    size_t count;
} * near_pages;

/* As the loader leaves the page. */
static int usual_protection(const struct image *image, uintptr_t address)
{
    const ElfW(Phdr) *segment = image ? image_segment(image, address, 1) : NULL;

    if (!segment)
        return PROT_READ;
    for (size_t i = 0; i < image->segment_count; i++) {
        const uintptr_t start = image->bias + image->segments[i].p_vaddr;

        if (image->segments[i].p_type == PT_GNU_RELRO && address >= round_down(start, page_size) &&
            address < round_down(start + image->segments[i].p_memsz, page_size))
            return PROT_READ;
    }
    return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static void take_protection(const struct mapping *mapping, void *pen)
{
    ((struct pen *)pen)->protection = mapping->protection;
}

static void open_page(struct pen *pen, uintptr_t address)
{
    words_finish(pen);
    pen->page = round_down(address, page_size);
    pen->protection = usual_protection(pen->image, address);
    if (pen->image)
        mappings_visit(address, address + 1, take_protection, pen);
    if (pen->image && pen->protection & PROT_EXEC)
        pen->protection |= pen->image->extra_protection;
    pen->is_writable =
        pen->protection & PROT_WRITE ||
        sys_mprotect(pen->page, page_size, pen->protection | PROT_READ | PROT_WRITE) == 0;
}

void words_finish(struct pen *pen)
{
    if (pen->page && pen->is_writable && !(pen->protection & PROT_WRITE))
        sys_mprotect(pen->page, page_size, pen->protection);
    pen->page = 0;
}

enum word_change words_replace(struct pen *pen, uintptr_t address, size_t size, uintptr_t expected,
                               uintptr_t value)
{
    uint32_t expected_half = (uint32_t)expected;

    if (pen->page != round_down(address, page_size))
        open_page(pen, address);
    if (!pen->is_writable)
        return WORD_UNWRITABLE;
    return (size == sizeof value
                ? __atomic_compare_exchange_n((uintptr_t *)address, &expected, value, false,
                                              __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
                : __atomic_compare_exchange_n((uint32_t *)address, &expected_half, (uint32_t)value,
                                              false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
               ? WORD_CHANGED
               : WORD_DIFFERS;
}

static struct near_page *add_page(uintptr_t address)
{
    const uintptr_t top = round_down(address, page_size);
    const struct address_range range = {top > REACH ? top - REACH : page_size, top + REACH,
                                        page_size};
    struct near_page *page = memory_allocate(sizeof *page);
    long words = page ? mmap_in_leaps(&range, top) : -1;

    if (page && sys_error_of(words))
        words = mmap_highest(&range, top);
    if (sys_error_of(words)) {
        memory_free(page, sizeof *page);
        return NULL;
    }
    *page = (struct near_page){near_pages, (uintptr_t *)words, 0};
    near_pages = page;
    return page;
}

uintptr_t words_near(uintptr_t address, uintptr_t value)
{
    struct near_page *roomy = NULL;
    struct pen pen = {0};

    for (struct near_page *page = near_pages; page; page = page->next) {
        if ((uintptr_t)page->words - address + REACH + page_size > 2 * (REACH + page_size))
            continue;
        for (size_t i = 0; i < page->count; i++)
            if (page->words[i] == value)
                return (uintptr_t)&page->words[i];
        if (page->count < page_size / sizeof value)
            roomy = page;
    }
    if (!roomy && !(roomy = add_page(address)))
        return 0;

    const uintptr_t word = (uintptr_t)&roomy->words[roomy->count];
    const bool written = words_replace(&pen, word, sizeof value, 0, value) == WORD_CHANGED;

    words_finish(&pen);
    roomy->count += written;
    return written ? word : 0;
}
