/tmp/exp/b/obj/runtime/record/writer.c.o: runtime/record/writer.c \
 runtime/record/writer.h runtime/core/options.h runtime/base/text.h \
 runtime/format/trace.h runtime/format/event.h runtime/format/portable.h \
 runtime/base/clock.h runtime/base/system.h runtime/base/x86_64/machine.h \
 runtime/base/memory.h runtime/base/message.h runtime/base/process.h \
 runtime/base/signals.h runtime/core/value.h runtime/record/output.h
runtime/record/writer.h:
runtime/core/options.h:
runtime/base/text.h:
runtime/format/trace.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/base/clock.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/base/memory.h:
runtime/base/message.h:
runtime/base/process.h:
runtime/base/signals.h:
runtime/core/value.h:
runtime/record/output.h:
