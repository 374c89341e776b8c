/* GCC's location views, which tell apart the statements that share an address. libdw skips them. */
#ifndef SLED_TOOLS_VALUES_VIEWS_H
#define SLED_TOOLS_VALUES_VIEWS_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Whether that range of the variable's location list begins after the first of them. */
bool views_range_begins_late(Dwarf_Die *variable, size_t range);

#endif
