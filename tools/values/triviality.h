/* The C++ ABI's test of whether a class may be passed as its bits. GCC's DWARF does not say. */
#ifndef SLED_TOOLS_VALUES_TRIVIALITY_H
#define SLED_TOOLS_VALUES_TRIVIALITY_H

#include "values/type.h"

enum triviality {
    CLASS_TRIVIAL,
    CLASS_NONTRIVIAL,
    CLASS_UNCOPYABLE, /* which is passed as a nontrivial one is */
    CLASS_UNCERTAIN,
};

/* By its own member functions; its bases and fields count too, and are the caller's to ask about.
 */
enum triviality triviality_of(const struct value_type *record);

#endif
