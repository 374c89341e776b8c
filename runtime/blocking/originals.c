/* Asks the loader for libc's own functions. */
#include "blocking/originals.h"

#include "os/loader.h"

#include <pthread.h>

any_function *original_of(const char *symbol)
{
    return (any_function *)loader_libc_symbol(symbol);
}

void acquirer_prepare(struct acquirer *acquirer, const char *symbol, const char *attempt)
{
    acquirer->attempt = original_of(attempt);
    if (acquirer->attempt)
        acquirer->original = original_of(symbol);
}

/* glibc 2.41 moved the count, and distributions have made that change in older versions. In both
   layouts, the flag for sharing between processes is its lowest bit. */
int find_condition_waiters(void)
{
    any_function *clear = original_of("pthread_condattr_init");
    any_function *share = original_of("pthread_condattr_setpshared");
    any_function *create = original_of("pthread_cond_init");
    pthread_condattr_t attributes;
    union {
        pthread_cond_t condition;
        unsigned words[sizeof(pthread_cond_t) / sizeof(unsigned)];
    } sample = {PTHREAD_COND_INITIALIZER};

    if (!clear || !share || !create)
        return -1;
    clear((long)&attributes);
    share((long)&attributes, PTHREAD_PROCESS_SHARED);
    create((long)&sample, &attributes);
    for (int i = 0; i < (int)SLED_COUNT(sample.words); i++)
        if (sample.words[i] == 1)
            return i;
    return -1;
}
