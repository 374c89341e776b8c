/* Opens and ends calls as it is told, a letter a line, and answers each from inside `await_order`.
   With -DSTEERS it also controls its own tracing. */
#include "traced.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#ifdef STEERS
#include <sled/sled.h>
#endif

TRACED void tick(void)
{
}

TRACED char await_order(void)
{
    char line[2];

    if (write(1, "\n", 1) != 1 || read(0, line, sizeof line) != sizeof line)
        exit(0);
    return *line;
}

TRACED void churn(long calls)
{
    while (calls--)
        tick();
}

UNTRACED void obey(char order)
{
    if (order == 'c')
        churn(200000);
    if (order == 'b' && write(1, "\n", 1) == 1)
        churn(-1);
#ifdef STEERS
    if (order == 'u')
        sled_unpatch("request");
    if (order == 'p')
        sled_patch("request");
    if (order == 'z')
        sled_pause();
#endif
}

TRACED void request(void)
{
    for (char order; (order = await_order()) != 'e';)
        obey(order);
}

TRACED int main(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (;;)
        if (await_order() == 'r')
            request();
}
