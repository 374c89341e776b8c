/tmp/exp/b/obj/runtime/base/clock.c.o: runtime/base/clock.c \
 runtime/base/clock.h runtime/base/system.h runtime/base/x86_64/machine.h \
 runtime/format/trace.h runtime/format/event.h runtime/format/portable.h \
 runtime/base/loader.h
runtime/base/clock.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/format/trace.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/base/loader.h:
