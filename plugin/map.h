/* Writes the map of common/abi/map.h, and the module's descriptor, as assembly. */
#ifndef SLED_PLUGIN_MAP_H
#define SLED_PLUGIN_MAP_H

#include "gcc.h"
#include "sites.h"

namespace sled
{

struct Record {
    size_t number; /* of the function, in this unit */
    std::vector<Site> sleds;
    uint32_t frame_size;
    uint8_t flags; /* but for those of the live state */
    uint8_t argument;
    uint32_t resume_index_offset; /* with SLED_RECORD_COROUTINE */
};

/* The labels that a record expects in its function's code. */
std::string sled_label(size_t function, size_t index);
std::string cold_label(size_t function);

/* Call right after the function's code has been written. */
void write_record(tree function, const Record &record);

/* Call at the end of the unit, with each function's SLED_RECORD_WIDE and SLED_RECORD_X87. */
void finish_map(const std::vector<uint8_t> &live_state);

/* A struct sled_module_descriptor for this map. */
std::string descriptor_text();

} // namespace sled

#endif
