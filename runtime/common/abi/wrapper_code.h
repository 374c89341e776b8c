/* Where the runtime's wrappers of imported functions lie. One holds nothing while it calls the real
   function, so sledctl may borrow a thread that sleeps there, as most threads do under `waits`. */
#ifndef SLED_COMMON_ABI_WRAPPER_CODE_H
#define SLED_COMMON_ABI_WRAPPER_CODE_H

#define SLED_WRAPPER_SECTION "sled_wrappers"

/* An exported array with the start and the end of each range: that section, which has the typed
   wrappers, and the wrapper for any type. */
#define SLED_WRAPPER_RANGES 2
#define SLED_WRAPPER_CODE_NAME "libsled_private_wrapper_code"

#endif
