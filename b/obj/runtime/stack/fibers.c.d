/tmp/exp/b/obj/runtime/stack/fibers.c.o: runtime/stack/fibers.c \
 runtime/stack/fibers.h runtime/stack/stack.h runtime/arch/context.h \
 runtime/base/signals.h runtime/base/system.h \
 runtime/base/x86_64/machine.h runtime/format/event.h \
 runtime/format/portable.h runtime/arch/x86_64/target.h \
 runtime/format/x86_64.h runtime/base/memory.h runtime/base/process.h
runtime/stack/fibers.h:
runtime/stack/stack.h:
runtime/arch/context.h:
runtime/base/signals.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/arch/x86_64/target.h:
runtime/format/x86_64.h:
runtime/base/memory.h:
runtime/base/process.h:
