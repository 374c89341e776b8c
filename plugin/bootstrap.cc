/* The constructor and destructor that introduce a module to the runtime. They are one COMDAT group
   in every object, and reach libc only through weak references, so any kind of program links.

   Each target's constructor looks for the runtime in the same steps:
   1. Take the entry that was stored from outside, or else the one that the loader has bound.
   2. Look for SLED_OPTIONS in environ, and without it, call nothing. A library that is alone in its
      namespace has no environ, but glibc passes one to constructors. Other callers pass nothing,
      so it is believed only if it lies right after the arguments.
   3. Ask secure_getenv whether the variable may be heeded.
   4. Look dlmopen up, since naming it makes static links warn.
   5. Use malloc and free once. A wrapper may call dlsym at its first use, and must not do
      so while glibc is handling the text of a failure: dlsym frees that text.
   6. See that the program's own namespace has its libc. An auditing library starts before that.
   7. Open the runtime there, so that all namespaces share one: by its soname, or else its path.
   8. After a failure, leave nothing for dlerror to find. A lookup that succeeds sees to that. */
#include "bootstrap.h"

#include "common/abi/module.h"
#include "target/target.h"
#include "text.h"

namespace sled
{
namespace
{

/* .weakref, unlike .weak, leaves the unit's own references to these names strong. */
const char *const imports = R"(
	.weakref .Lsled_errno_location, __errno_location
	.weakref .Lsled_environ, __environ
	.weakref .Lsled_secure_getenv, secure_getenv
	.weakref .Lsled_dlsym, dlsym
	.weakref .Lsled_dlerror, dlerror
	.weakref .Lsled_linked_entry, )" SLED_MODULE_ENTRY_NAME "\n";

/* A struct sled_module_link, and a stand-in for errno where there is no libc. */
const char *const variables = R"(
	.balign 8
.Lsled_entry:
	.zero 8
.Lsled_change:
	.zero 8
.Lsled_spare_errno:
	.zero 4
)";

std::string string_constant(const char *name, const std::string &text)
{
    return std::string(".Lsled_") + name + ":\t.string " + quoted(text) + "\n";
}

/* A byte of length, and then the line. */
std::string complaint(const char *name, const std::string &text)
{
    const std::string line = "sled: " + text;

    return std::string(".Lsled_") + name + ":\t.byte " + std::to_string(line.size() + 1) +
           "\n\t.ascii " + quoted(line) + ", \"\\n\"\n";
}

/* The path runs on into the soname. */
std::string constants(const std::string &descriptor, const std::string &runtime_folder)
{
    return "\t.balign 4\n.Lsled_descriptor:\n" + descriptor + ".Lsled_path:\t.ascii " +
           quoted(runtime_folder.empty() ? "" : runtime_folder + "/") + "\n" +
           string_constant("soname", SLED_RUNTIME_SONAME) +
           string_constant("variable", SLED_OPTIONS_VARIABLE) +
           string_constant("entry_name", SLED_MODULE_ENTRY_NAME) +
           string_constant("libc", "libc.so.6") + string_constant("dlmopen", "dlmopen") +
           string_constant("malloc", "malloc") + string_constant("free", "free") +
           complaint("missing", "cannot load " SLED_RUNTIME_SONAME
                                "; put its folder in LD_LIBRARY_PATH, or link a static program "
                                "with -lsled. Running untraced.") +
           complaint("privileged", SLED_PRIVILEGED_TEXT) +
           complaint("isolated", "a library is not traced: it was loaded by LD_AUDIT, or by "
                                 "dlmopen with no libc of its own.");
}

std::string note()
{
    return "\t.balign 4\n\t.long " + std::to_string(sizeof SLED_NOTE_OWNER) + ", " +
           std::to_string(sizeof(sled_module_note)) + ", " + std::to_string(SLED_NOTE_MODULE) +
           "\n\t.string \"" SLED_NOTE_OWNER "\"\n\t.balign 4\n"
           "\t.quad .Lsled_descriptor-.\n\t.quad .Lsled_entry-.\n";
}

void write_section(const char *name, const char *flags, const char *type, const std::string &text)
{
    fprintf(asm_out_file, "\t.pushsection %s,\"%sG\",%%%s,sled.bootstrap,comdat\n%s\t.popsection\n",
            name, flags, type, text.c_str());
}

} // namespace

void write_bootstrap(const std::string &descriptor, const std::string &runtime_folder)
{
    fprintf(asm_out_file, "%s\t.set .Lsled_loaded, %d\n\t.set .Lsled_unloading, %d\n", imports,
            SLED_MODULE_LOADED, SLED_MODULE_UNLOADING);
    write_section(".rodata.sled.bootstrap", "a", "progbits", constants(descriptor, runtime_folder));
    write_section(SLED_NOTE_SECTION, "aR", "note", note());
    write_section(".bss.sled.bootstrap", "aw", "nobits", variables);
    write_section(".text.sled.bootstrap", "ax", "progbits", target::bootstrap_code());
    /* Priority 0 is the first constructor to run, and the last destructor. */
    write_section(".init_array.00000", "aw", "init_array",
                  "\t.balign 8\n\t.dc.a .Lsled_constructor\n");
    write_section(".fini_array.00000", "aw", "fini_array",
                  "\t.balign 8\n\t.dc.a .Lsled_destructor\n");
}

} // namespace sled
