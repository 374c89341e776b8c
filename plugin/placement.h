/* Puts records in sections that the linker keeps and drops together with their functions. */
#ifndef SLED_PLUGIN_PLACEMENT_H
#define SLED_PLUGIN_PLACEMENT_H

#include "gcc.h"

namespace sled
{

struct Placement {
    unsigned section_id; /* tells this section from the others of the same name */
};

Placement place_record(tree function);

/* Makes the current code section, which holds the label `code`, refer to the record. */
void keep_record_alive(Placement placement, const std::string &code, const std::string &record);

} // namespace sled

#endif
