/* Copies the process's name and arguments, and looks for the calls by which it could drop its
   rights. */
#include "os/origin.h"

#include "os/system.h"
#include "common/options/options.h"
#include "common/abi/portable.h"
#include "common/text/text.h"

#include <errno.h>
#include <link.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#if __ELF_NATIVE_CLASS == 64
#define RELOCATION_SYMBOL ELF64_R_SYM
#else
#define RELOCATION_SYMBOL ELF32_R_SYM
#endif

static struct process_origin noted;
static bool has_code_to_drop_rights;
static uintptr_t importer_bias;

/* A library with sleds can be opened, and so load the runtime, after a title has been set. */
static bool name_is_title(void)
{
    for (const char *at = program_invocation_short_name; *at; at++)
        if (*at == ' ' || *at == ':')
            return true;
    return !*program_invocation_short_name ||
           path_name(program_invocation_name) != program_invocation_short_name;
}

static void note_names(void)
{
    const char *executed = (const char *)getauxval(AT_EXECFN), *given = secure_getenv("TMPDIR");
    const char *recorded = secure_getenv(SLED_RECORDED_VARIABLE);
    struct text output = text_in(noted.recorded_output, sizeof noted.recorded_output);
    struct text name = text_in(noted.name, sizeof noted.name);
    struct text folder = text_in(noted.temporary_folder, sizeof noted.temporary_folder);

    text_format(&name, "%s",
                path_name(executed && name_is_title() ? executed : program_invocation_short_name));
    text_format(&output, "%s", recorded ? recorded : "");
    text_format(&folder, "%s", given && *given == '/' ? given : "/tmp");
}

static void keep_arguments(size_t length)
{
    noted.arguments_size = length + (length && noted.arguments[length - 1]);
}

const struct process_origin *origin(void)
{
    /* Tracing can start before this file's constructor has run. */
    if (!*noted.temporary_folder) {
        const long length =
            system_read_file("/proc/self/cmdline", noted.arguments, sizeof noted.arguments);

        keep_arguments(length > 0 ? (size_t)length : 0);
        note_names();
    }
    return &noted;
}

static bool drops_rights(const char *function)
{
    static const char *const known[] = {"setuid",     "seteuid",    "setreuid",
                                        "setresuid",  "setfsuid",   "chroot",
                                        "pivot_root", "cap_setuid", "capng_change_id"};

    for (size_t i = 0; i < SLED_COUNT(known); i++)
        if (strcmp(function, known[i]) == 0)
            return true;
    return false;
}

static uintptr_t dynamic_value(const ElfW(Dyn) * entry, ElfW(Sxword) tag)
{
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The loader has added the bias, unless the section is read-only. */
static const void *dynamic_table(const ElfW(Dyn) * dynamic, ElfW(Sxword) tag, uintptr_t bias)
{
    const uintptr_t address = dynamic_value(dynamic, tag);

    return (const void *)(address && address < bias ? address + bias : address);
}

static bool imports_in(const ElfW(Dyn) * dynamic, uintptr_t bias, ElfW(Sxword) table_tag,
                       ElfW(Sxword) size_tag, size_t first)
{
    const ElfW(Rela) *relocations = dynamic_table(dynamic, table_tag, bias);
    const ElfW(Sym) *symbols = dynamic_table(dynamic, DT_SYMTAB, bias);
    const char *names = dynamic_table(dynamic, DT_STRTAB, bias);
    const size_t count = dynamic_value(dynamic, size_tag) / sizeof *relocations;

    for (size_t i = first; relocations && symbols && names && i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[RELOCATION_SYMBOL(relocations[i].r_info)];

        if (symbol->st_shndx == SHN_UNDEF && drops_rights(names + symbol->st_name))
            return true;
    }
    return false;
}

static int imports_a_way_to_drop(struct dl_phdr_info *module, size_t size, void *unused)
{
    const uintptr_t bias = module->dlpi_addr;

    (void)size, (void)unused;
    importer_bias = bias;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;

        const ElfW(Dyn) *dynamic = (const ElfW(Dyn) *)(bias + module->dlpi_phdr[i].p_vaddr);

        return imports_in(dynamic, bias, DT_JMPREL, DT_PLTRELSZ, 0) ||
               imports_in(dynamic, bias, DT_RELA, DT_RELASZ, dynamic_value(dynamic, DT_RELACOUNT));
    }
    return false;
}

static bool is_privileged(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};

    return sys_capget(&header, sets) == 0 &&
           sets[0].permitted & (1U << CAP_SETUID | 1U << CAP_SYS_CHROOT);
}

bool origin_may_drop_rights(uintptr_t *importer)
{
    *importer = importer_bias;
    return has_code_to_drop_rights && is_privileged();
}

/* glibc passes main's arguments. A static program has no imports to tell by. */
__attribute__((constructor(101))) static void note_origin(int count, char **arguments)
{
    struct text text;

    has_code_to_drop_rights =
        is_privileged() && (!getauxval(AT_BASE) || dl_iterate_phdr(imports_a_way_to_drop, NULL));
    if (*noted.temporary_folder)
        return;
    text = text_in(noted.arguments, sizeof noted.arguments);
    for (int i = 0; i < count && arguments[i]; i++)
        text_add(&text, arguments[i], strlen(arguments[i]) + 1);
    keep_arguments(text.length);
    note_names();
}
