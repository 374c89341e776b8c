/* The one object that differs between the plugin in the build folder and the installed one. */
#include "libdir.h"

#ifndef SLED_LIBDIR
#define SLED_LIBDIR ""
#endif

const char *const sled::runtime_folder = SLED_LIBDIR;
