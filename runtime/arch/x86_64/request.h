/* The instructions that Valgrind takes for a request. */
#ifndef SLED_ARCH_REQUEST_H
#define SLED_ARCH_REQUEST_H

#include <stdint.h>

/* `words` are the request and five arguments. Returns 0 on a real processor. */
static inline uintptr_t machine_client_request(const uintptr_t *words)
{
    uintptr_t answer = 0;

    __asm__ volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi;"
                     "xchg %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
    return answer;
}

#endif
