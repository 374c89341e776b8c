/* Compiled by release 0.1.0's plugin, and by today's with another PART. It needs no -lsled. */
#ifndef PART
#define PART old
#endif
#define JOIN_AS_IS(a, b) a##_##b
#define JOIN(a, b) JOIN_AS_IS(a, b)

static __attribute__((noipa)) int JOIN(PART, leaf)(int value)
{
    return value + 1;
}

int JOIN(PART, part)(int value)
{
    return JOIN(PART, leaf)(value) + JOIN(PART, leaf)(value);
}
