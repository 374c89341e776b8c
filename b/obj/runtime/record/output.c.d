/tmp/exp/b/obj/runtime/record/output.c.o: runtime/record/output.c \
 runtime/record/output.h runtime/core/options.h runtime/base/text.h \
 runtime/base/clock.h runtime/base/system.h runtime/base/x86_64/machine.h \
 runtime/format/trace.h runtime/format/event.h runtime/format/portable.h \
 runtime/base/message.h
runtime/record/output.h:
runtime/core/options.h:
runtime/base/text.h:
runtime/base/clock.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/format/trace.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/base/message.h:
