/tmp/exp/b/obj/runtime/arch/x86_64/context.c.o: \
 runtime/arch/x86_64/context.c runtime/arch/context.h \
 runtime/base/signals.h runtime/base/system.h \
 runtime/base/x86_64/machine.h runtime/format/event.h \
 runtime/format/portable.h
runtime/arch/context.h:
runtime/base/signals.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/format/event.h:
runtime/format/portable.h:
