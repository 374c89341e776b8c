/* Runs the released sample's main for each line of input, with no runtime linked. */
#include <stdio.h>
#include <unistd.h>

int sample_main(int argc, char **argv);

int main(int argc, char **argv)
{
    char line[16];

    while (fgets(line, sizeof line, stdin))
        dprintf(STDOUT_FILENO, "%d\n", *line == 'w' ? sample_main(argc, argv) : getpid());
    puts("goodbye");
    return 0;
}
