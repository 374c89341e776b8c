/* Does from within what attaching does from outside: loads the runtime late, and by each module's
   note fills in its link and announces it. Needs ./early.so and ./guest.so. */
#include "common/abi/module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static __typeof__(sled_module_notify) *notify;
static int notes;

static void adopt(const struct sled_module_note *note)
{
    const char *at = (const char *)note;
    struct sled_module_link *link = (struct sled_module_link *)(at + 8 + note->link);

    notes++;
    __atomic_store_n(&link->entry, (uintptr_t)notify, __ATOMIC_SEQ_CST);
    if (link->change == SLED_MODULE_LOADED)
        notify((const struct sled_module_descriptor *)(at + note->descriptor), SLED_MODULE_LOADED);
}

static int read_notes(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const char *start = (const char *)(module->dlpi_addr + segment->p_vaddr);
        const size_t mask = 3;

        for (size_t at = 0; segment->p_type == PT_NOTE && at < segment->p_memsz;) {
            const ElfW(Nhdr) *head = (const ElfW(Nhdr) *)(start + at);
            const size_t contents = (at + sizeof *head + head->n_namesz + mask) & ~mask;

            if (head->n_type == SLED_NOTE_MODULE &&
                strcmp((const char *)(head + 1), SLED_NOTE_OWNER) == 0)
                adopt((const struct sled_module_note *)(start + contents));
            at = (contents + head->n_descsz + mask) & ~mask;
        }
    }
    return 0;
}

int main(void)
{
    void *early = dlopen("./early.so", RTLD_NOW);
    void *runtime = dlopen(SLED_RUNTIME_SONAME, RTLD_NOW | RTLD_GLOBAL);

    notify = (__typeof__(notify))dlsym(runtime, SLED_MODULE_ENTRY_NAME);
    dl_iterate_phdr(read_notes, NULL);
    ((int (*)(const char *))dlsym(runtime, "sled_start"))("output=trace.sled only=early,greet");

    int sum = ((int (*)(void))dlsym(early, "early"))();

    dlclose(early);
    sum += ((int (*)(void))dlsym(dlopen("./guest.so", RTLD_NOW), "greet"))();
    /* This would unpatch the closed library, had its going not been seen. */
    ((int (*)(void))dlsym(runtime, "sled_stop"))();
    printf("%d notes, sum %d\n", notes, sum);
    return 0;
}
