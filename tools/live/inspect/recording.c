/* Looks for the view's note in each module, since a static program holds the runtime itself. */
#include "live/inspect/recording.h"

#include <string.h>

#include "live/cpu_calls.h"
#include "live/process.h"
#include "live/shield.h"
#include "util/clock.h"

enum {
    MOST_NOTES = 4096,
    CLOCK_TRIES = 4,
};

uint64_t recording_number(const struct memory_map *memory, uint64_t address, size_t size)
{
    uint64_t number = 0;

    return memory_map_read(memory, address, &number, size) ? number : 0;
}

static uint64_t in_words(uint32_t size)
{
    return ((uint64_t)size + 3) / 4 * 4;
}

static uint64_t search_notes(const struct memory_map *memory, uint64_t at, uint64_t end)
{
    struct {
        Elf64_Nhdr head;
        char owner[(sizeof SLED_NOTE_OWNER + 3) / 4 * 4];
        int32_t distance;
    } note;

    for (int i = 0; i < MOST_NOTES && at + sizeof note <= end &&
                    memory_map_read(memory, at, &note, sizeof note);
         i++) {
        if (note.head.n_type == SLED_NOTE_VIEW && note.head.n_namesz == sizeof SLED_NOTE_OWNER &&
            memcmp(note.owner, SLED_NOTE_OWNER, sizeof SLED_NOTE_OWNER) == 0)
            return at + offsetof(__typeof__(note), distance) + (uint64_t)(int64_t)note.distance;
        at += sizeof note.head + in_words(note.head.n_namesz) + in_words(note.head.n_descsz);
    }
    return 0;
}

static uint64_t find_view(const struct loaded_module *module)
{
    uint64_t found = 0;

    for (size_t i = 0; i < module->segment_count && !found; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        const uint64_t start = module->bias + segment->p_vaddr;

        if (segment->p_type == PT_NOTE)
            found = search_notes(module->memory, start, start + segment->p_memsz);
    }
    return found >= module->low && found < module->high ? found : 0;
}

bool recording_is_own(const struct recording *recording, pid_t pid)
{
    const long inner_pid = process_number(pid, "NSpid");

    return recording->view.pid == (inner_pid > 0 ? inner_pid : pid);
}

bool recording_find(struct recording *recording, const struct loaded *loaded)
{
    struct sled_view *view = &recording->view;
    bool has_runtime = false;

    *recording = (struct recording){0};
    for (size_t i = 0; i < loaded->modules.count && !recording->view_address; i++) {
        recording->view_address = find_view(&loaded->modules.items[i]);
        has_runtime |= recording->view_address || loaded_is_runtime(&loaded->modules.items[i]);
    }
    if (!recording->view_address ||
        !memory_map_read(loaded->memory, recording->view_address, view, sizeof *view) ||
        view->version != SLED_VIEW_VERSION || view->size < sizeof *view)
        return !has_runtime;
    view->mode[sizeof view->mode - 1] = '\0';
    if (view->serial &&
        (view->flags & SLED_VIEW_FOLLOWS_FORKS || recording_is_own(recording, loaded->memory->pid)))
        recording->mode = view->mode;
    return true;
}

bool recording_goes_on(const struct recording *recording, const struct memory_map *memory)
{
    return recording_number(memory, recording->view_address + offsetof(struct sled_view, serial),
                            sizeof recording->view.serial) == recording->view.serial;
}

/* An interruption between the two readings would skew the pair. */
struct moment moment_now(void)
{
    struct moment best = {0};
    uint64_t narrowest = UINT64_MAX;

    for (int try = 0; try < CLOCK_TRIES; try++) {
        const uint64_t before = cpu_counter(), ns = monotonic_ns(), width = cpu_counter() - before;

        if (width < narrowest) {
            narrowest = width;
            best = (struct moment){before + width / 2, ns};
        }
    }
    return best;
}
