/* Keeps chosen functions from being inlined, since an inlined call has no sleds. */
#ifndef SLED_PLUGIN_INLINING_H
#define SLED_PLUGIN_INLINING_H

namespace sled
{

/* Call before the first inlining pass. */
void prevent_inlining();

} // namespace sled

#endif
