/tmp/exp/b/obj/runtime/base/signals.c.o: runtime/base/signals.c \
 runtime/base/signals.h runtime/base/system.h \
 runtime/base/x86_64/machine.h
runtime/base/signals.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
