/tmp/exp/b/obj/runtime/record/log.c.o: runtime/record/log.c \
 runtime/record/log.h runtime/format/trace.h runtime/format/event.h \
 runtime/format/portable.h runtime/base/process.h runtime/base/system.h \
 runtime/base/x86_64/machine.h runtime/base/text.h \
 runtime/record/writer.h runtime/core/options.h
runtime/record/log.h:
runtime/format/trace.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/base/process.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/base/text.h:
runtime/record/writer.h:
runtime/core/options.h:
