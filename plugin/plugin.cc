/* The plugin's entry point: checks the compiler, reads the arguments, and hooks into each stage. */
#include "gcc.h"

#include <plugin-version.h>

#include "argument.h"
#include "attributes.h"
#include "bootstrap.h"
#include "coroutines.h"
#include "inlining.h"
#include "libdir.h"
#include "live_state.h"
#include "map.h"
#include "options.h"
#include "other_gcc.h"
#include "pass.h"
#include "sharing.h"
#include "target/target.h"

#define EXPORTED __attribute__((visibility("default")))

/* Defined in every assembly file that the plugin has seen. */
#define PLUGIN_WAS_HERE ".Lsled_plugin"

EXPORTED int plugin_is_GPL_compatible;

namespace sled
{
namespace
{

/* Relocatable packages, such as conda's, rewrite the paths in GCC's headers but not in GCC. */
std::string without_paths(std::string configuration)
{
    for (size_t at = 0; (at = configuration.find("=/", at)) != std::string::npos;)
        configuration.erase(at, configuration.find(' ', at) - at);
    return configuration;
}

bool is_built_for(plugin_gcc_version running)
{
    if (without_paths(running.configuration_arguments) ==
        without_paths(gcc_version.configuration_arguments))
        running.configuration_arguments = gcc_version.configuration_arguments;
    return plugin_default_version_check(&running, &gcc_version);
}

void on_attributes(void * /*event*/, void * /*user*/)
{
    register_attributes();
}

void on_start_unit(void * /*event*/, void * /*user*/)
{
    if (const char *remedy = target::unsupported())
        error_at(UNKNOWN_LOCATION, "sled: %s", remedy);
    if (asm_out_file && emits_code())
        fputs("\t.set " PLUGIN_WAS_HERE ", 1\n", asm_out_file);
}

/* With -flto, code is generated at link time. This goes along, and speaks if the plugin doesn't. */
void warn_if_link_lacks_plugin()
{
    static const char text[] =
        ".ifndef " PLUGIN_WAS_HERE "\n"
        "\t.set " PLUGIN_WAS_HERE ", 0\n"
        "\t.warning \"sled: no sleds were added; with -flto, put -fplugin=sled.so and its "
        "arguments on the link line too\"\n"
        "\t.endif";

    symtab->finalize_toplevel_asm(build_string(sizeof text - 1, text));
}

void on_parsed(void * /*event*/, void * /*user*/)
{
    prevent_folding();
    if (in_lto_p)
        return;
    prevent_inlining();
    keep_actors_whole();
    mark_first_arguments();
    if (flag_generate_lto)
        warn_if_link_lacks_plugin();
}

void on_pass(void *pass, void * /*user*/)
{
    watch_for_sharing(*static_cast<const opt_pass *>(pass));
}

void on_finish_unit(void * /*event*/, void * /*user*/)
{
    if (!emits_code())
        return;
    app_disable();
    finish_done_marks();
    finish_map(live_state_flags());
    write_bootstrap(descriptor_text(), runtime_folder);
}

} // namespace
} // namespace sled

EXPORTED int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    static plugin_info about = {SLED_VERSION, "adds sleds for tracing; see -fplugin-arg-sled-help"};
    const char *name = plugin->base_name;

    /* Nothing else of this GCC's can be trusted to look as it did in the headers. */
    if (!sled::is_built_for(*version))
        return sled::serve_other_gcc(plugin, version, gcc_version.basever);
    sled::parse_options(*plugin);
    if (sled::options().help)
        sled::print_help();
    register_callback(name, PLUGIN_INFO, nullptr, &about);
    register_callback(name, PLUGIN_ATTRIBUTES, sled::on_attributes, nullptr);
    register_callback(name, PLUGIN_START_UNIT, sled::on_start_unit, nullptr);
    register_callback(name, PLUGIN_ALL_IPA_PASSES_START, sled::on_parsed, nullptr);
    register_callback(name, PLUGIN_PASS_EXECUTION, sled::on_pass, nullptr);
    register_callback(name, PLUGIN_FINISH_UNIT, sled::on_finish_unit, nullptr);
    sled::register_passes(name);
    return 0;
}
