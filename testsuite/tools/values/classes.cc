// A call for each way in which C++ passes or wraps a value.
#include "traced.h"

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

// NOLINTBEGIN(misc-unused-parameters, performance-unnecessary-value-param): the cases at hand
enum class Color : signed char {
    red = -1,
    green
};

struct Point {
    int x;
    float y;
};

struct Destroyed {
    int n;
    ~Destroyed()
    {
        asm volatile("");
    }
};

struct Holder {
    Destroyed inner;
};

struct Pinned {
    long n;
    explicit Pinned(long given) : n(given)
    {
    }
    Pinned(const Pinned &) = delete;
};

struct Movable {
    long n;
    explicit Movable(long given) : n(given)
    {
    }
    Movable(Movable &&) = default;
};

struct Empty {
};

struct Base {
    int base = 11;
    virtual ~Base() = default;
};

struct Shared {
    int shared = 12;
};

struct Session : Base, virtual Shared {
    std::string user = "ann";
    std::atomic<int> hits{13};
    std::unique_ptr<Point> own{new Point{14, 0}};
    std::shared_ptr<Point> common{new Point{15, 0}};

    TRACED Session(int id, const char *why)
    {
    }
    TRACED Destroyed open(int mode) const
    {
        return {mode + 1};
    }
};

struct Derived : Session {
    Derived() : Session(2, "as a base")
    {
    }
};

TRACED size_t strings(std::string a, const std::string &b, std::string_view c, const std::string *d)
{
    return a.size() + b.size() + c.size() + d->size();
}

TRACED Color references(int &a, const double &b, const Point &c, Color &&d)
{
    return Color::green;
}

TRACED void by_value(Holder a, Empty, Pinned b, Movable c, Point d, int last)
{
}

template <class... Rest> TRACED void pack(int first, Rest... rest)
{
}
// NOLINTEND(misc-unused-parameters, performance-unnecessary-value-param)

int main()
{
    const std::string text("a\0b, and too long to be kept inside", 35);
    int number = -5;
    Session session(1, "whole");
    Derived derived;

    session.open(6);
    strings("short", text, std::string_view(text).substr(5, 3), &text);
    references(number, 2.5, Point{7, 8}, Color::red);
    by_value({{1}}, {}, Pinned(2), Movable(3), {4, 5.5F}, 6);
    pack(1, 2L, 3.5);
    return 0;
}
