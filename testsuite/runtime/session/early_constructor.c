/* Prints whether tracing had begun when a constructor of early priority ran. Build it with no
   sleds, so that no module's notice starts the runtime first. */
#include <sled/sled.h>
#include <stdio.h>

static int was_listening;

__attribute__((constructor(102))) static void look(void)
{
    was_listening = sled_listening;
}

int main(void)
{
    printf("%d\n", was_listening);
    return 0;
}
