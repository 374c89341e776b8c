/tmp/exp/b/obj/runtime/handlers/itt.c.o: runtime/handlers/itt.c \
 runtime/handlers/itt.h runtime/arch/context.h runtime/base/signals.h \
 runtime/base/system.h runtime/base/x86_64/machine.h \
 runtime/format/event.h runtime/format/portable.h runtime/core/session.h \
 runtime/arch/code.h runtime/format/map.h runtime/arch/x86_64/target.h \
 runtime/format/x86_64.h runtime/core/select.h runtime/core/module.h \
 runtime/core/function.h runtime/core/image.h runtime/format/module.h \
 runtime/core/options.h runtime/base/text.h runtime/base/message.h \
 runtime/base/process.h runtime/handlers/thread.h \
 runtime/handlers/deferred.h runtime/handlers/hot.h runtime/stack/stack.h \
 runtime/record/log.h runtime/format/trace.h runtime/stack/shadow.h \
 runtime/itt/client.h runtime/base/names.h runtime/itt/protocol.h
runtime/handlers/itt.h:
runtime/arch/context.h:
runtime/base/signals.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/core/session.h:
runtime/arch/code.h:
runtime/format/map.h:
runtime/arch/x86_64/target.h:
runtime/format/x86_64.h:
runtime/core/select.h:
runtime/core/module.h:
runtime/core/function.h:
runtime/core/image.h:
runtime/format/module.h:
runtime/core/options.h:
runtime/base/text.h:
runtime/base/message.h:
runtime/base/process.h:
runtime/handlers/thread.h:
runtime/handlers/deferred.h:
runtime/handlers/hot.h:
runtime/stack/stack.h:
runtime/record/log.h:
runtime/format/trace.h:
runtime/stack/shadow.h:
runtime/itt/client.h:
runtime/base/names.h:
runtime/itt/protocol.h:
