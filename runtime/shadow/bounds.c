/* Finds a stack's extent by probing, since pthread_getattr_np allocates and reads /proc. */
#include "shadow/bounds.h"

#include <sys/mman.h>

extern void *main_stack_end __asm__("__libc_stack_end");

static uintptr_t main_thread;

static bool leads_process(void)
{
    return sys_gettid() == sys_getpid();
}

void bounds_init(void)
{
    if (leads_process())
        main_thread = machine_thread_pointer();
}

uintptr_t bounds_anchor(void)
{
    const uintptr_t self = machine_thread_pointer();

    /* Other threads' control blocks sit right above their stacks. */
    return (main_thread ? self == main_thread : leads_process()) ? (uintptr_t)main_stack_end : self;
}

bool bounds_extend(struct stack *own, uintptr_t *guard, uintptr_t sp)
{
    const uintptr_t target = round_down(sp, page_size);
    uintptr_t page = round_down(own->low, page_size);

    if (sp > own->high || sp < *guard)
        return false;
    if (sp >= own->low)
        return true;
    /* This fails at a hole, which is what lies below the main stack. */
    if (sys_msync(target, page - target, MS_ASYNC) != 0)
        return false;
    for (; page > target; page -= page_size) {
        if (!system_readable(page - page_size)) {
            own->low = *guard = page;
            return false;
        }
    }
    own->low = target;
    return true;
}

bool bounds_signal_stack(const struct hit *hit, uintptr_t *low, uintptr_t *high)
{
    stack_t alternate = {0};

    sys_sigaltstack(NULL, &alternate);
    if (alternate.ss_flags & SS_DISABLE && hit_kind(hit) == SLED_EVENT_ENTRY &&
        context_caller(hit->return_address) == CALLER_SIGNAL)
        alternate = context_signal_stack(hit->sp);
    if (alternate.ss_flags & SS_DISABLE ||
        hit->sp - (uintptr_t)alternate.ss_sp >= alternate.ss_size)
        return false;
    *low = (uintptr_t)alternate.ss_sp;
    *high = *low + alternate.ss_size;
    return true;
}
