/* Hangs in its second call of `serve`, once it has made the file "hanging". */
#include "traced.h"

#include <fcntl.h>
#include <unistd.h>

TRACED int serve(int hangs)
{
    if (!hangs)
        return usleep(1000) + 1;
    close(creat("hanging", 0600));
    return (int)sleep(60) + 1;
}

int main(void)
{
    serve(0);
    return serve(1) - 1;
}
