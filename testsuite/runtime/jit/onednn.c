/* Has oneDNN generate a kernel, which it reports through its own copy of Intel's client. */
#include <dnnl.h>

enum {
    SIDE = 64,
};

int main(void)
{
    static float a[SIDE * SIDE], b[SIDE * SIDE], c[SIDE * SIDE];

    return dnnl_sgemm('N', 'N', SIDE, SIDE, SIDE, 1, a, SIDE, b, SIDE, 0, c, SIDE) != dnnl_success;
}
