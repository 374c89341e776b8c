/tmp/exp/b/obj/runtime/handlers/deferred.c.o: runtime/handlers/deferred.c \
 runtime/handlers/deferred.h runtime/arch/context.h \
 runtime/base/signals.h runtime/base/system.h \
 runtime/base/x86_64/machine.h runtime/format/event.h \
 runtime/format/portable.h runtime/base/memory.h runtime/core/function.h \
 runtime/format/map.h runtime/stack/bounds.h runtime/stack/stack.h \
 runtime/arch/x86_64/target.h runtime/format/x86_64.h
runtime/handlers/deferred.h:
runtime/arch/context.h:
runtime/base/signals.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/base/memory.h:
runtime/core/function.h:
runtime/format/map.h:
runtime/stack/bounds.h:
runtime/stack/stack.h:
runtime/arch/x86_64/target.h:
runtime/format/x86_64.h:
