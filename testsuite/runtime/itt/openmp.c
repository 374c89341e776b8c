/* Three parallel regions of two threads. The ITT client in libomp reports each as a frame. */
#include <stdio.h>

int main(void)
{
    int sum = 0;

    for (int region = 0; region < 3; region++) {
#pragma omp parallel for num_threads(2) schedule(dynamic) reduction(+ : sum)
        for (int i = 0; i < 10; i++)
            sum += i;
    }
    printf("%d\n", sum);
    return 0;
}
