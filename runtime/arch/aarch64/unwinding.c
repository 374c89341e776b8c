/* Stand-ins, since TARGET_UNWINDS is false. */
#include "arch/unwinding.h"

void unwinding_with_own_registers(void (*use)(struct register_file *registers, void *argument),
                                  void *argument)
{
    use(&(struct register_file){0}, argument);
}

bool unwinding_find_frame_pointer(struct view *view, const struct framed_function *function,
                                  struct register_file *registers)
{
    (void)view, (void)function, (void)registers;
    return false;
}
