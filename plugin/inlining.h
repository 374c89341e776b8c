/* Keeps chosen functions whole: an inlined call has no sleds, and a folded function has another's.
 */
#ifndef SLED_PLUGIN_INLINING_H
#define SLED_PLUGIN_INLINING_H

namespace sled
{

/* Call before the first inlining pass. */
void prevent_inlining();

/* Call before the interprocedural passes, at link time too. */
void prevent_folding();

} // namespace sled

#endif
