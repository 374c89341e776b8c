/* Sled's annotations for C++11 and later. Link with -lsled, or build with -DSLED_DISABLE.

   Wherever there is a name, it may be a StringHandle, a C string, or a std::string or anything else
   with c_str(). Text is looked up only if something listens; a handle saves the lookup. */
#ifndef SLED_SLED_HPP
#define SLED_SLED_HPP

#include "sled.h"

namespace sled
{

/* What a marker belongs to. */
enum class Scope {
    global = SLED_SCOPE_GLOBAL,
    process = SLED_SCOPE_PROCESS,
    thread = SLED_SCOPE_THREAD,
    task = SLED_SCOPE_TASK
};

} // namespace sled

#ifdef SLED_DISABLE
#include "disabled.hpp"
#else

namespace sled
{

class StringHandle;

/* A parameter that takes any kind of name. It does not own its text. */
class Name
{
  public:
    SLED_INLINE Name(const char *text) noexcept : handle_(nullptr), text_(text) {}
    SLED_INLINE Name(sled_string *handle) noexcept : handle_(handle), text_(nullptr) {}
    SLED_INLINE Name(const StringHandle &handle) noexcept;
    template <class String, class = decltype(static_cast<const String *>(nullptr)->c_str())>
    SLED_INLINE Name(const String &text) noexcept : handle_(nullptr), text_(text.c_str())
    {
    }

    SLED_INLINE sled_string *handle() const noexcept
    {
        return text_ ? sled_string_create(text_) : handle_;
    }
    SLED_INLINE const char *text() const noexcept
    {
        return handle_ ? sled_string_text(handle_) : text_;
    }

  private:
    sled_string *handle_;
    const char *text_;
};

/* Unique by text, and valid for ever. An empty one names nothing, and what it names is skipped. */
class StringHandle
{
  public:
    SLED_INLINE constexpr StringHandle() noexcept : handle_(nullptr) {}
    SLED_INLINE explicit StringHandle(Name name) noexcept : handle_(name.handle()) {}

    SLED_INLINE sled_string *get() const noexcept
    {
        return handle_;
    }
    SLED_INLINE bool operator==(StringHandle other) const noexcept
    {
        return handle_ == other.handle_;
    }
    SLED_INLINE bool operator!=(StringHandle other) const noexcept
    {
        return handle_ != other.handle_;
    }

  private:
    sled_string *handle_;
};

SLED_INLINE Name::Name(const StringHandle &handle) noexcept : handle_(handle.get()), text_(nullptr)
{
}

/* Unique by name, and valid for ever. With no name, it is the default domain. */
class Domain
{
  public:
    SLED_INLINE constexpr Domain(sled_domain *domain = nullptr) noexcept : domain_(domain) {}
    SLED_INLINE explicit Domain(Name name) noexcept : domain_(sled_domain_create(name.text())) {}

    /* For sled.h, which takes NULL as the default domain. */
    SLED_INLINE sled_domain *get() const noexcept
    {
        return domain_;
    }
    SLED_INLINE bool enabled() const noexcept
    {
        return sled_domain_is_enabled(domain_) != 0;
    }
    SLED_INLINE void set_enabled(bool enable) const noexcept
    {
        sled_domain_set_enabled(domain_, enable);
    }
    SLED_INLINE bool operator==(Domain other) const noexcept
    {
        return resolved() == other.resolved();
    }
    SLED_INLINE bool operator!=(Domain other) const noexcept
    {
        return resolved() != other.resolved();
    }

  private:
    SLED_INLINE sled_domain *resolved() const noexcept
    {
        return domain_ ? domain_ : sled_default_domain();
    }

    sled_domain *domain_;
};

SLED_INLINE constexpr Domain default_domain() noexcept
{
    return Domain();
}

namespace detail
{

/* What metadata belongs to: a keyed task if it has a name, or else the scope. */
struct Owner {
    sled_domain *domain;
    sled_scope scope;
    sled_string *task;
    uint64_t task_key;

    SLED_INLINE void add(sled_emission what, Name key, const void *value) const noexcept
    {
        if (SLED_LISTENING())
            SLED_EMIT(
                task ? sled_emit_keyed_metadata(what, domain, task, task_key, key.handle(), value)
                     : sled_emit_metadata(what, domain, scope, key.handle(), value));
    }
};

template <class Number>
SLED_INLINE auto attach(Owner owner, Name key, Number value) noexcept -> decltype(void(value % 2))
{
    typedef decltype(+value) Promoted;
    const uint64_t word = static_cast<uint64_t>(value);

    owner.add(Promoted(-1) < Promoted(1) ? SLED_EMIT_INTEGER : SLED_EMIT_UNSIGNED, key, &word);
}

SLED_INLINE void attach(Owner owner, Name key, double value) noexcept
{
    owner.add(SLED_EMIT_DOUBLE, key, &value);
}

SLED_INLINE void attach(Owner owner, Name key, Name value) noexcept
{
    owner.add(SLED_EMIT_STRING, key, value.text());
}

} // namespace detail

/* A task, from its construction to end() or its destruction. End it on the thread that began it;
   but one that is constructed in a coroutine may be held across co_await, and end on any. */
class ScopedTask
{
  public:
    SLED_INLINE constexpr ScopedTask() noexcept
        : domain_(nullptr), name_(nullptr), told_(0), order_(0)
    {
    }
    SLED_INLINE ScopedTask(Domain domain, Name name) noexcept
        : domain_(domain.get()), name_(nullptr), told_(0), order_(0)
    {
        next(name);
    }
    SLED_INLINE explicit ScopedTask(Name name) noexcept : ScopedTask(Domain(), name) {}
    SLED_INLINE ScopedTask(ScopedTask &&other) noexcept
        : domain_(other.domain_), name_(other.name_), told_(other.told_), order_(other.order_)
    {
        other.told_ = 0;
    }
    ScopedTask(const ScopedTask &) = delete;
    ScopedTask &operator=(const ScopedTask &) = delete;
    SLED_INLINE ~ScopedTask()
    {
        end();
    }

    /* An end names no task, but closes the innermost. So if `other` began inside this one, as in
       `task = ScopedTask(...)`, both are ended and `other` is begun again. next() avoids that. */
    SLED_INLINE ScopedTask &operator=(ScopedTask &&other) noexcept
    {
        if (this == &other)
            return *this;

        const bool inside =
            told_ && other.told_ && !(other.told_ & SLED_TOLD_KEY) && other.order_ > order_;

        if (inside)
            other.end();
        end();
        domain_ = other.domain_;
        name_ = other.name_;
        told_ = other.told_;
        order_ = other.order_;
        other.told_ = 0;
        if (inside)
            begin();
        return *this;
    }

    SLED_INLINE void end() noexcept
    {
        if (__builtin_expect(told_, 0))
            SLED_EMIT(told_ & SLED_TOLD_KEY ? sled_emit_keyed_end(domain_, name_, order_, told_)
                                            : sled_emit_scope_end(domain_, told_));
        told_ = 0;
    }

    /* Ends this task and begins another in its domain. */
    SLED_INLINE void next(Name name) noexcept
    {
        end();
        if (SLED_LISTENING()) {
            name_ = name.handle();
            begin();
        }
    }

    /* An integer, a floating-point number or text. Call it while this is the innermost task. */
    template <class Value>
    SLED_INLINE const ScopedTask &metadata(Name key, const Value &value) const noexcept
    {
        if (__builtin_expect(told_, 0))
            detail::attach(
                {domain_, SLED_SCOPE_TASK, told_ & SLED_TOLD_KEY ? name_ : nullptr, order_}, key,
                value);
        return *this;
    }

  private:
    SLED_INLINE void begin() noexcept
    {
#ifdef __cpp_impl_coroutine
        const sled_begun begun = sled_emit_scope_begin_at(domain_, name_, this);

        told_ = begun.told;
#else
        const sled_begun begun = sled_emit_scope_begin(domain_, name_);

        told_ = begun.told & ~SLED_TOLD_KEY; /* as it is, but now the compiler knows */
#endif
        order_ = begun.order;
    }

    sled_domain *domain_;
    sled_string *name_;
    int told_;
    uint64_t order_;
};

/* A span, from its construction to end() or its destruction. Move it to wherever the work goes: any
   thread may end it. The key tells it from the other open spans of its name. */
class Span
{
  public:
    SLED_INLINE constexpr Span() noexcept : domain_(nullptr), name_(nullptr), key_(0), told_(0) {}
    SLED_INLINE Span(Domain domain, Name name, uint64_t key) noexcept
        : domain_(domain.get()), name_(nullptr), key_(key), told_(0)
    {
        if (SLED_LISTENING()) {
            name_ = name.handle();
            SLED_EMIT(told_ = sled_emit_span_begin(domain_, name_, key));
        }
    }
    SLED_INLINE Span(Name name, uint64_t key) noexcept : Span(Domain(), name, key) {}
    SLED_INLINE Span(Span &&other) noexcept
        : domain_(other.domain_), name_(other.name_), key_(other.key_), told_(other.told_)
    {
        other.told_ = 0;
    }
    Span(const Span &) = delete;
    Span &operator=(const Span &) = delete;
    SLED_INLINE ~Span()
    {
        end();
    }

    /* Ends this span, and takes over the other. */
    SLED_INLINE Span &operator=(Span &&other) noexcept
    {
        if (this == &other)
            return *this;

        /* An end closes the latest of its key, which is `other`; so both end, and it begins again.
         */
        const bool hides = told_ && other.told_ && key_ == other.key_ && name_ == other.name_ &&
                           Domain(domain_) == Domain(other.domain_);

        if (hides)
            other.end();
        end();
        domain_ = other.domain_;
        name_ = other.name_;
        key_ = other.key_;
        told_ = hides ? sled_emit_span_begin(domain_, name_, key_) : other.told_;
        other.told_ = 0;
        return *this;
    }

    SLED_INLINE void end() noexcept
    {
        if (__builtin_expect(told_, 0))
            SLED_EMIT(sled_emit_span_end(domain_, name_, key_, told_));
        told_ = 0;
    }

  private:
    sled_domain *domain_;
    sled_string *name_;
    uint64_t key_;
    int told_;
};

/* An instant, which is reported as it is constructed. */
class Marker
{
  public:
    SLED_INLINE Marker(Domain domain, Name name, Scope scope = Scope::global) noexcept
        : domain_(domain.get()), reported_(false)
    {
        if (SLED_LISTENING()) {
            sled_string *const handle = name.handle();

            SLED_EMIT(sled_emit_marker(domain_, handle, static_cast<sled_scope>(scope)));
            reported_ = handle != nullptr;
        }
    }
    SLED_INLINE explicit Marker(Name name, Scope scope = Scope::global) noexcept
        : Marker(Domain(), name, scope)
    {
    }

    /* As a task's. Call it before the thread's next marker. */
    template <class Value>
    SLED_INLINE const Marker &metadata(Name key, const Value &value) const noexcept
    {
        if (reported_)
            detail::attach({domain_, SLED_SCOPE_MARKER, nullptr, 0}, key, value);
        return *this;
    }

  private:
    sled_domain *domain_;
    bool reported_;
};

/* An instant; and an interval's start and end, which need not nest. */
SLED_INLINE void event(Name name) noexcept
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_event(SLED_EMIT_EVENT, name.text()));
}

SLED_INLINE void event_start(Name name) noexcept
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_event(SLED_EMIT_EVENT_START, name.text()));
}

SLED_INLINE void event_end(Name name) noexcept
{
    if (SLED_LISTENING())
        SLED_EMIT(sled_emit_event(SLED_EMIT_EVENT_END, name.text()));
}

class ScopedEvent
{
  public:
    SLED_INLINE explicit ScopedEvent(Name name) noexcept
        : name_(SLED_LISTENING() ? sled_emit_event(SLED_EMIT_EVENT_START, name.text()) : nullptr)
    {
    }
    ScopedEvent(const ScopedEvent &) = delete;
    ScopedEvent &operator=(const ScopedEvent &) = delete;
    SLED_INLINE ~ScopedEvent()
    {
        if (__builtin_expect(name_ != nullptr, 0))
            sled_event_end(name_);
    }

  private:
    const char *name_;
};

/* A domain has one frame at a time. */
SLED_INLINE void frame_begin(Domain domain = Domain()) noexcept
{
    sled_frame_begin(domain.get());
}

SLED_INLINE void frame_end(Domain domain = Domain()) noexcept
{
    sled_frame_end(domain.get());
}

class ScopedFrame
{
  public:
    SLED_INLINE explicit ScopedFrame(Domain domain = Domain()) noexcept
        : domain_(domain), begun_(SLED_LISTENING() != 0)
    {
        if (begun_)
            frame_begin(domain);
    }
    ScopedFrame(const ScopedFrame &) = delete;
    ScopedFrame &operator=(const ScopedFrame &) = delete;
    SLED_INLINE ~ScopedFrame()
    {
        if (begun_)
            frame_end(domain_);
    }

  private:
    Domain domain_;
    bool begun_;
};

/* Unique by domain and name. It starts at 0, and changes only while something listens. */
class Counter
{
  public:
    SLED_INLINE Counter(Domain domain, Name name) noexcept
        : counter_(sled_counter_create(domain.get(), name.text()))
    {
    }
    SLED_INLINE explicit Counter(Name name) noexcept : Counter(Domain(), name) {}

    SLED_INLINE void set(int64_t value) const noexcept
    {
        sled_counter_set(counter_, value);
    }
    SLED_INLINE void add(int64_t delta = 1) const noexcept
    {
        sled_counter_add(counter_, delta);
    }

  private:
    sled_counter *counter_;
};

/* These are as in sled.h. */
SLED_INLINE void set_thread_name(Name name) noexcept
{
    sled_thread_set_name(name.text());
}

SLED_INLINE void ignore_thread() noexcept
{
    sled_thread_ignore();
}

SLED_INLINE void pause() noexcept
{
    sled_pause();
}

SLED_INLINE void resume() noexcept
{
    sled_resume();
}

SLED_INLINE void init() noexcept
{
    sled_init();
}

SLED_INLINE void shutdown() noexcept
{
    sled_shutdown();
}

} // namespace sled

#endif
#endif
