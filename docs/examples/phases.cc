#include <sled/sled.hpp>
#include <cstdio>
#include <string>

static const sled::Domain shop("shop");

static void serve(const std::string &item)
{
    sled::ScopedTask order(shop, "order");
    order.metadata("item", item);

    sled::ScopedTask step(shop, "look up");
    if (item == "tea")
        sled::Marker(shop, "sold out").metadata("waiting", 3);
    step.next("reply");
    std::puts(item.c_str());
}

int main()
{
    serve("coffee");
    serve("tea");
}
