/* Where compiled programs look for the runtime when the dynamic loader does not find it. */
#ifndef SLED_PLUGIN_LIBDIR_H
#define SLED_PLUGIN_LIBDIR_H

namespace sled
{

/* Empty unless this plugin was built to be installed. */
extern const char *const runtime_folder;

} // namespace sled

#endif
