/* Tells sledctl where the wrappers lie. */
#include "common/abi/wrapper_code.h"

extern const char start[] __asm__("__start_" SLED_WRAPPER_SECTION)
    __attribute__((visibility("hidden")));
extern const char end[] __asm__("__stop_" SLED_WRAPPER_SECTION)
    __attribute__((visibility("hidden")));
extern __attribute__((visibility("hidden"))) const char linkage_wrapper[], linkage_wrapper_end[];

__attribute__((visibility("default")))
const char *const wrapper_code[SLED_WRAPPER_RANGES][2] __asm__(SLED_WRAPPER_CODE_NAME) = {
    {start, end}, {linkage_wrapper, linkage_wrapper_end}};
