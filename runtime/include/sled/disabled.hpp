/* What sled.hpp is under -DSLED_DISABLE: the same interface, of empty classes. Include sled.hpp. */
#ifndef SLED_DISABLED_HPP
#define SLED_DISABLED_HPP

namespace sled
{
/* So that files built either way can share a program. */
inline namespace disabled
{

class StringHandle;

struct Name {
    SLED_INLINE constexpr Name(const char *) noexcept {}
    SLED_INLINE constexpr Name(sled_string *) noexcept {}
    SLED_INLINE constexpr Name(const StringHandle &) noexcept {}
    template <class String, class = decltype(static_cast<const String *>(nullptr)->c_str())>
    SLED_INLINE constexpr Name(const String &) noexcept
    {
    }
};

class __attribute__((unused)) StringHandle
{
  public:
    SLED_INLINE constexpr StringHandle() noexcept {}
    SLED_INLINE constexpr explicit StringHandle(Name) noexcept {}
    static SLED_INLINE constexpr sled_string *get() noexcept
    {
        return nullptr;
    }
    SLED_INLINE constexpr bool operator==(StringHandle) const noexcept
    {
        return true;
    }
    SLED_INLINE constexpr bool operator!=(StringHandle) const noexcept
    {
        return false;
    }
};

class __attribute__((unused)) Domain
{
  public:
    SLED_INLINE constexpr Domain(sled_domain * = nullptr) noexcept {}
    SLED_INLINE constexpr explicit Domain(Name) noexcept {}
    static SLED_INLINE constexpr sled_domain *get() noexcept
    {
        return nullptr;
    }
    static SLED_INLINE constexpr bool enabled() noexcept
    {
        return false;
    }
    static SLED_INLINE void set_enabled(bool) noexcept {}
    SLED_INLINE constexpr bool operator==(Domain) const noexcept
    {
        return true;
    }
    SLED_INLINE constexpr bool operator!=(Domain) const noexcept
    {
        return false;
    }
};

SLED_INLINE constexpr Domain default_domain() noexcept
{
    return Domain();
}

class __attribute__((unused)) ScopedTask
{
  public:
    SLED_INLINE constexpr ScopedTask() noexcept {}
    SLED_INLINE constexpr ScopedTask(Domain, Name) noexcept {}
    SLED_INLINE constexpr explicit ScopedTask(Name) noexcept {}
    ScopedTask(ScopedTask &&) = default;
    ScopedTask &operator=(ScopedTask &&) = default;
    static SLED_INLINE void end() noexcept {}
    static SLED_INLINE void next(Name) noexcept {}
    template <class Value>
    SLED_INLINE const ScopedTask &metadata(Name, const Value &) const noexcept
    {
        return *this;
    }
};

class __attribute__((unused)) Span
{
  public:
    SLED_INLINE constexpr Span() noexcept {}
    SLED_INLINE constexpr Span(Domain, Name, uint64_t) noexcept {}
    SLED_INLINE constexpr Span(Name, uint64_t) noexcept {}
    Span(Span &&) = default;
    Span &operator=(Span &&) = default;
    static SLED_INLINE void end() noexcept {}
};

class __attribute__((unused)) Marker
{
  public:
    SLED_INLINE constexpr Marker(Domain, Name, Scope = Scope::global) noexcept {}
    SLED_INLINE constexpr explicit Marker(Name, Scope = Scope::global) noexcept {}
    template <class Value> SLED_INLINE const Marker &metadata(Name, const Value &) const noexcept
    {
        return *this;
    }
};

class __attribute__((unused)) ScopedEvent
{
  public:
    SLED_INLINE constexpr explicit ScopedEvent(Name) noexcept {}
    ScopedEvent(const ScopedEvent &) = delete;
    ScopedEvent &operator=(const ScopedEvent &) = delete;
};

class __attribute__((unused)) ScopedFrame
{
  public:
    SLED_INLINE constexpr explicit ScopedFrame(Domain = Domain()) noexcept {}
    ScopedFrame(const ScopedFrame &) = delete;
    ScopedFrame &operator=(const ScopedFrame &) = delete;
};

class __attribute__((unused)) Counter
{
  public:
    SLED_INLINE constexpr Counter(Domain, Name) noexcept {}
    SLED_INLINE constexpr explicit Counter(Name) noexcept {}
    static SLED_INLINE void set(int64_t) noexcept {}
    static SLED_INLINE void add(int64_t = 1) noexcept {}
};

SLED_INLINE void event(Name) noexcept {}
SLED_INLINE void event_start(Name) noexcept {}
SLED_INLINE void event_end(Name) noexcept {}
SLED_INLINE void frame_begin(Domain = Domain()) noexcept {}
SLED_INLINE void frame_end(Domain = Domain()) noexcept {}
SLED_INLINE void set_thread_name(Name) noexcept {}
SLED_INLINE void ignore_thread() noexcept {}
SLED_INLINE void pause() noexcept {}
SLED_INLINE void resume() noexcept {}
SLED_INLINE void init() noexcept {}
SLED_INLINE void shutdown() noexcept {}

} // namespace disabled
} // namespace sled

#endif
