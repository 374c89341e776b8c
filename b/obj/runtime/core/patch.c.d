/tmp/exp/b/obj/runtime/core/patch.c.o: runtime/core/patch.c \
 runtime/core/patch.h runtime/arch/code.h runtime/format/event.h \
 runtime/format/portable.h runtime/format/map.h \
 runtime/arch/x86_64/target.h runtime/format/x86_64.h \
 runtime/core/module.h runtime/core/function.h runtime/core/image.h \
 runtime/format/module.h runtime/base/memory.h runtime/core/stubs.h \
 runtime/base/system.h runtime/base/x86_64/machine.h
runtime/core/patch.h:
runtime/arch/code.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/format/map.h:
runtime/arch/x86_64/target.h:
runtime/format/x86_64.h:
runtime/core/module.h:
runtime/core/function.h:
runtime/core/image.h:
runtime/format/module.h:
runtime/base/memory.h:
runtime/core/stubs.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
