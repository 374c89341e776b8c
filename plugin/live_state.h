/* Works out which functions can have more than the baseline registers live at their sleds. */
#ifndef SLED_PLUGIN_LIVE_STATE_H
#define SLED_PLUGIN_LIVE_STATE_H

#include "gcc.h"

namespace sled
{

/* Call for every function, with sleds or not. Returns its number, which counts from 0. */
size_t note_live_state(tree function);

/* At the end of the unit: SLED_RECORD_WIDE and SLED_RECORD_X87, by function number. */
std::vector<uint8_t> live_state_flags();

} // namespace sled

#endif
