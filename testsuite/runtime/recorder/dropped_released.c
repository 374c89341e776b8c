/* Drives compat/sample.c as release 0.1.0 built it. Its `serve` sets a counter, which takes 240 ms
   the last time. */
#include <time.h>
#include <unistd.h>

int sample_main(int argc, char **argv);
long nothing(void);
void count(void);

int sled_listening = 1;
static int is_slow;

long nothing(void)
{
    return 0;
}

void count(void)
{
    struct timespec start, now;

    if (!is_slow)
        return;
    is_slow = 0;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < 240);
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 20000; i++)
        sample_main(argc, argv);
    usleep(60000);
    is_slow = 1;
    return sample_main(argc, argv);
}
