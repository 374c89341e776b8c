/* All that the plugin knows about a processor. Questions are about the function being compiled. */
#ifndef SLED_PLUGIN_TARGET_TARGET_H
#define SLED_PLUGIN_TARGET_TARGET_H

#include "gcc.h"

#include "common/abi/map.h"

namespace sled
{
namespace target
{

/* Why this whole unit cannot have sleds and what to do about it, or null. */
const char *unsupported();

/* Why calling out from this function's sleds would break it, or null. */
const char *obstacle();

/* Whether the insn has to stay right where control arrives, in front of any sled. */
bool must_come_first(rtx_insn *insn);

/* Whether this return can be a sled of SLED_FORM_RETURN. */
bool can_hold_sled(const rtx_insn *return_insn);

unsigned max_instruction_size();

/* See struct sled_record. */
uint32_t frame_size();

/* The map's flag for this is the opposite, so that a record without it is safe. */
constexpr uint8_t LIVE_VECTORS = SLED_RECORD_NO_VECTORS;

/* Sets of LIVE_VECTORS, SLED_RECORD_WIDE and SLED_RECORD_X87. */
struct LiveState {
    uint8_t own;
    uint8_t across_calls; /* what it may leave in registers while a callee runs */
};
LiveState live_state();

/* Assembly, valid in every syntax. */
const char *nop_text();
const char *text_after_return();
std::string nop_referring_to(const std::string &label);
const char *null_relocation();

/* Defines .Lsled_constructor and .Lsled_destructor, which do as common/abi/module.h says. */
std::string bootstrap_code();

} // namespace target
} // namespace sled

#endif
