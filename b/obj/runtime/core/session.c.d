/tmp/exp/b/obj/runtime/core/session.c.o: runtime/core/session.c \
 runtime/core/session.h runtime/arch/code.h runtime/format/event.h \
 runtime/format/portable.h runtime/format/map.h \
 runtime/arch/x86_64/target.h runtime/format/x86_64.h \
 runtime/core/select.h runtime/core/module.h runtime/core/function.h \
 runtime/core/image.h runtime/format/module.h runtime/core/options.h \
 runtime/base/text.h runtime/base/message.h runtime/base/process.h \
 runtime/base/system.h runtime/base/x86_64/machine.h runtime/core/patch.h
runtime/core/session.h:
runtime/arch/code.h:
runtime/format/event.h:
runtime/format/portable.h:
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
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/core/patch.h:
