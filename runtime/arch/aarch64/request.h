/* The instructions that Valgrind takes for a request. */
#ifndef SLED_ARCH_REQUEST_H
#define SLED_ARCH_REQUEST_H

#include <stdint.h>

/* `words` are the request and five arguments. Returns 0 on a real processor. */
static inline uintptr_t machine_client_request(const uintptr_t *words)
{
    register uintptr_t answer __asm__("x3") = 0;
    register const uintptr_t *block __asm__("x4") = words;

    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61;"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(block)
                     : "memory");
    return answer;
}

#endif
