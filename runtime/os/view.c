/* Remembers a few pages that were found readable, or their copies. */
#include "os/view.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

void view_open_in_place(struct view *view)
{
    view->is_in_place = true;
    view->file = -1;
    view->copy = NULL;
    memset(view->addresses, 0, sizeof view->addresses);
}

void view_open_by_kernel(struct view *view)
{
    view_open_in_place(view);
    view->is_in_place = false;
}

void view_show_copy(struct view *view, uintptr_t address, const void *copy, size_t size)
{
    view->copy_address = address;
    view->copy_size = size;
    view->copy = copy;
}

bool view_open_copying(struct view *view)
{
    view_open_by_kernel(view);
    view->file = sys_open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC, 0);
    if (view->file >= 0)
        view->file = system_raise_descriptor(view->file);
    return view->file >= 0 || view->file == -EACCES;
}

void view_close(struct view *view)
{
    if (view->file >= 0)
        sys_close(view->file);
}

/* A process that has changed its user may not open its own memory. */
static bool copy(const struct view *view, uint8_t *bytes, uintptr_t page)
{
    return (view->file >= 0
                ? sys_pread(view->file, bytes, VIEW_PAGE, page)
                : sys_process_vm_read(sys_gettid(), bytes, VIEW_PAGE, page)) == VIEW_PAGE;
}

static const uint8_t *page_at(struct view *view, uintptr_t page)
{
    const size_t slot = page / VIEW_PAGE % VIEW_PAGES;

    if (view->addresses[slot] != page) {
        const bool readable =
            view->is_in_place ? system_readable(page) : copy(view, view->copies[slot], page);

        view->addresses[slot] = readable ? page : 0;
    }
    if (!view->addresses[slot])
        return NULL;
    return view->is_in_place ? (const uint8_t *)page : view->copies[slot];
}

bool view_read(struct view *view, uintptr_t address, void *bytes, size_t size)
{
    if (view->copy && size <= view->copy_size &&
        address - view->copy_address <= view->copy_size - size) {
        memcpy(bytes, view->copy + (address - view->copy_address), size);
        return true;
    }
    for (size_t done = 0, part; done < size; done += part) {
        const size_t offset = (address + done) % VIEW_PAGE;
        const uint8_t *page = page_at(view, address + done - offset);

        if (!page)
            return false;
        part = size - done < VIEW_PAGE - offset ? size - done : VIEW_PAGE - offset;
        memcpy((uint8_t *)bytes + done, page + offset, part);
    }
    return true;
}
