/* Preloaded, it makes a second pass between any two readings of a clock, so that all work is long.
 */
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static time_t seconds;

    (void)clock;
    *now = (struct timespec){.tv_sec = ++seconds};
    return 0;
}
