/* Finds where sleds go in the final instructions of the function being compiled. */
#ifndef SLED_PLUGIN_SITES_H
#define SLED_PLUGIN_SITES_H

#include "common/abi/map.h"
#include "gcc.h"

namespace sled
{

struct Site {
    sled_kind kind;
    sled_form form;
    bool in_cold_part;
    /* A nop goes after this insn. In the return form, this is the return. */
    rtx_insn *insn;
};

struct Sites {
    std::vector<Site> sleds;  /* in the order of the code, so the entry is first */
    rtx_insn *cold_switch;    /* the note that opens the cold part, or null */
    uint64_t code_size_bound; /* unless inline assembly holds data */
};

Sites find_sites();

} // namespace sled

#endif
