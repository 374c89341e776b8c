/* Functions with the names that globs must find, and an exception that skips two of them. */
#include "traced.h"

namespace app
{
template <typename T> TRACED T handle(T value)
{
    if (value > 1)
        throw value;
    return value;
}

TRACED int route(int value)
{
    return handle(value) + 1;
}

TRACED int recover()
{
    return 0;
}
} // namespace app

int main()
{
    try {
        app::route(1);
        app::route(2);
    } catch (int) {
        app::recover();
    }
    return 0;
}
