/* Every annotation of sled.h, and of sled.hpp as C++. Without its annotations, it is the lines that
   do not name Sled, so those that do are whole. */
#include <sled/sled.h>

#ifdef __cplusplus
#include <sled/sled.hpp>
#endif

void work(int value);
const char *next_name(void);

void in_c(int value)
{
    SLED_SCOPE(next_name());
    SLED_INIT();
    SLED_TASK_BEGIN(next_name());
    work(value);
    SLED_TASK_END();
    SLED_MARKER("marker");
    SLED_EVENT("event");
    SLED_EVENT_START("event");
    SLED_EVENT_END("event");
    SLED_COUNTER("counter", value);
    sled_task_begin(sled_domain_create("domain"), sled_string_create("task"));
    sled_task_end(sled_default_domain());
    sled_span_begin(NULL, sled_string_create("span"), 1);
    sled_span_end(NULL, sled_string_create("span"), 1);
    sled_marker(NULL, sled_string_create("marker"));
    sled_marker_scoped(NULL, sled_string_create("marker"), SLED_SCOPE_THREAD);
    sled_metadata_integer(NULL, SLED_SCOPE_TASK, NULL, value);
    sled_metadata_unsigned(NULL, SLED_SCOPE_TASK, NULL, 1);
    sled_metadata_double(NULL, SLED_SCOPE_TASK, NULL, 0.5);
    sled_metadata_string(NULL, SLED_SCOPE_TASK, NULL, sled_string_text(NULL));
    sled_event_instant("event");
    sled_event_start("event");
    sled_event_end("event");
    sled_frame_begin(NULL);
    sled_frame_end(NULL);
    sled_counter_set(sled_counter_create(NULL, "counter"), value);
    sled_counter_add(NULL, value);
    sled_domain_set_enabled(NULL, sled_domain_is_enabled(NULL));
    sled_thread_set_name("thread");
    sled_thread_ignore();
    sled_pause();
    sled_resume();
    SLED_SHUTDOWN();
    work(value);
}

#ifdef CLASSES
struct Text {
    const char *c_str() const;
};

static const sled::Domain domain("domain");
static const sled::StringHandle handle("handle");
static const sled::Counter counter(domain, "counter");

void in_cxx(int value, const Text &text)
{
    (void)text;
    sled::ScopedTask task(domain, handle);
    sled::ScopedTask other(sled::default_domain(), text);
    const sled::ScopedEvent event("event");
    const sled::ScopedFrame frame(domain);
    work(value);
    task = sled::ScopedTask("task"), other.next("next"), other.end();
    sled::Span span(domain, handle, 1);
    span = sled::Span("span", 2), span.end();
    sled::Marker(domain, "marker").metadata("key", value).metadata(text, text);
    sled::Marker("marker", sled::Scope::thread), task.metadata(handle, 0.5);
    sled::event(text), sled::event_start(handle), sled::event_end("event");
    sled::frame_begin(), sled::frame_end(domain), counter.set(value), counter.add();
    sled::set_thread_name(text), sled::ignore_thread(), sled::pause(), sled::resume();
    sled::init(), domain.set_enabled(domain.enabled()), sled::shutdown();
    work(value);
}
#endif
