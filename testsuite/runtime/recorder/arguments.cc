// First arguments behind `this`, a hidden result pointer and floating-point ones; and a slow call
// that ends by an exception.
#include "traced.h"

#include <unistd.h>

struct Large {
    long words[8];
};

struct Server {
    TRACED void method(long)
    {
    }
    TRACED Large returns_large(long)
    {
        return {};
    }
    TRACED static void shared(long)
    {
    }
    TRACED void fails(long)
    {
        usleep(2000);
        throw 1;
    }
};

extern "C" {
TRACED void after_double(double, long)
{
}

TRACED void narrow(int)
{
}

TRACED void takes_none()
{
}
}

int main()
{
    Server server;

    server.method(11);
    server.returns_large(22);
    Server::shared(33);
    after_double(1.5, 44);
    narrow(55);
    takes_none();
    try {
        server.fails(66);
    } catch (int) {
    }
}
