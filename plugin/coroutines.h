/* Makes the start and the end of each C++20 coroutine visible at its actor's sleds. */
#ifndef SLED_PLUGIN_COROUTINES_H
#define SLED_PLUGIN_COROUTINES_H

#include "gcc.h"

namespace sled
{

bool is_actor(tree function);

/* Call before the first interprocedural pass. Every piece is then a call of the actor itself. */
void keep_actors_whole();

/* Puts a *mark* in the function being compiled, if it is an actor, wherever its body is done. */
void mark_done(tree function);

/* A mark is a call, so that the registers and the stack are fit for a landing. */
bool is_done_mark(const rtx_insn *insn);

/* Call once the landings are in. */
void remove_done_marks(tree function);

/* Of the resume index in the frame, if mark_done has just taken `function` for an actor; or else 0.
 */
uint32_t resume_index_offset(tree function);

/* Call at the end of the unit. */
void finish_done_marks();

} // namespace sled

#endif
