/tmp/exp/b/obj/runtime/stack/shadow.c.o: runtime/stack/shadow.c \
 runtime/stack/shadow.h runtime/stack/stack.h runtime/arch/context.h \
 runtime/base/signals.h runtime/base/system.h \
 runtime/base/x86_64/machine.h runtime/format/event.h \
 runtime/format/portable.h runtime/arch/x86_64/target.h \
 runtime/format/x86_64.h runtime/stack/bounds.h runtime/stack/fibers.h \
 runtime/stack/parent.h
runtime/stack/shadow.h:
runtime/stack/stack.h:
runtime/arch/context.h:
runtime/base/signals.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/arch/x86_64/target.h:
runtime/format/x86_64.h:
runtime/stack/bounds.h:
runtime/stack/fibers.h:
runtime/stack/parent.h:
