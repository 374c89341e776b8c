// For Clang's XRay: arguments, tail calls and threads; given an argument, an exception and longjmp.
#include <csetjmp>
#include <pthread.h>

#define KEPT extern "C" __attribute__((noinline))

static volatile int sink;
static jmp_buf place;

namespace app
{
template <class T> __attribute__((noinline)) int leaf(T value)
{
    return sink = static_cast<int>(value);
}
} // namespace app

KEPT __attribute__((xray_always_instrument, xray_log_args(1))) int logged(long value)
{
    return app::leaf(value) + sink;
}

KEPT int tail(long value)
{
    return app::leaf(value + 1);
}

KEPT void *work(void *)
{
    for (long i = 0; i < 1000; i++)
        sink = logged(i) + tail(i);
    return nullptr;
}

KEPT void flee(bool throws)
{
    if (throws)
        throw 1;
    longjmp(place, 1);
}

KEPT void recover(bool throws)
{
    try {
        if (!setjmp(place))
            flee(throws);
    } catch (int) {
    }
}

int main(int argc, char **)
{
    pthread_t threads[3];

    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, work, nullptr);
    for (int i = 0; argc > 1 && i < 4; i++)
        recover(i % 2);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}
