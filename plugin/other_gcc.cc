/* Runs inside a GCC that this plugin was not built for, so it calls nothing of GCC's. */
#include "other_gcc.h"

#include <dlfcn.h>

#include "libdir.h"

namespace sled
{
namespace
{

/* tools/packaging/install lays these out. */
plugin_init_func installed_for(const char *version)
{
    const std::string path = std::string(runtime_folder) + "/sled/gcc-" + version + "/sled.so";

    if (!*runtime_folder || access(path.c_str(), F_OK) != 0)
        return nullptr;

    void *library = dlopen(path.c_str(), RTLD_NOW);

    if (!library) {
        fprintf(stderr, "sled: %s\n", dlerror());
        return nullptr;
    }
    return reinterpret_cast<plugin_init_func>(dlsym(library, "plugin_init"));
}

} // namespace

int serve_other_gcc(plugin_name_args *plugin, plugin_gcc_version *running, const char *built_for)
{
    /* If only the configuration differs, the plugin for that version is this one. */
    if (strcmp(running->basever, built_for) != 0)
        if (const plugin_init_func start = installed_for(running->basever))
            return start(plugin, running);
    fprintf(stderr,
            "sled: %s was built for another GCC (%s), and this one (%s) differs in version or "
            "configuration; rebuild Sled with this compiler\n",
            plugin->full_name, built_for, running->basever);
    return 1;
}

} // namespace sled
