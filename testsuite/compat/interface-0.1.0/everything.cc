/* Uses each class and function of release 0.1.0's sled.hpp, and prints what came back. */
#include <sled/sled.hpp>
#include <stdio.h>

namespace
{

struct Text {
    const char *c_str() const
    {
        return "text";
    }
};

void use_tasks(sled::Domain domain, sled::StringHandle handle)
{
    sled::ScopedTask task, inner("first");

    inner.metadata("signed", -1).metadata("unsigned", 2U).metadata("real", 0.5);
    inner.metadata(handle, Text());
    inner.next("second");
    inner.end();
    task = sled::ScopedTask(domain, handle);

    const sled::ScopedTask moved(static_cast<sled::ScopedTask &&>(task));
}

void use_the_rest(sled::Domain domain, sled::Name name)
{
    const sled::ScopedEvent event(name);
    const sled::ScopedFrame frame(domain);
    const sled::Counter counter(domain, "stock");

    sled::Marker(domain, name, sled::Scope::global).metadata("key", 1);
    sled::Marker("process", sled::Scope::process);
    sled::Marker("thread", sled::Scope::thread);
    sled::Marker("task", sled::Scope::task);
    sled::event("instant");
    sled::event_start("interval");
    sled::event_end("interval");
    sled::frame_begin();
    sled::frame_end();
    counter.set(5);
    counter.add();
    sled::Counter("plain").add(-2);
}

} // namespace

int main()
{
    const sled::Domain domain("shop");
    const sled::StringHandle handle("order");

    sled::shutdown();
    sled::init();
    sled::set_thread_name("named");
    printf("%d %d %d %d\n", handle == sled::StringHandle("order"), handle != sled::StringHandle(),
           domain != sled::default_domain(), sled::Domain(domain.get()) == domain);
    use_tasks(domain, handle);
    use_the_rest(domain, handle.get());
    domain.set_enabled(false);
    printf("%d\n", domain.enabled());
    sled::pause();
    sled::resume();
    sled::ignore_thread();
    sled::event("unheard");
}
