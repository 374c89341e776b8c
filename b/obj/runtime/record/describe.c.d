/tmp/exp/b/obj/runtime/record/describe.c.o: runtime/record/describe.c \
 runtime/record/describe.h runtime/core/module.h runtime/core/function.h \
 runtime/format/event.h runtime/format/portable.h runtime/format/map.h \
 runtime/core/image.h runtime/format/module.h runtime/core/options.h \
 runtime/base/text.h runtime/base/system.h runtime/base/x86_64/machine.h \
 runtime/record/writer.h runtime/format/trace.h
runtime/record/describe.h:
runtime/core/module.h:
runtime/core/function.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/format/map.h:
runtime/core/image.h:
runtime/format/module.h:
runtime/core/options.h:
runtime/base/text.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/record/writer.h:
runtime/format/trace.h:
