/tmp/exp/b/obj/runtime/base/message.c.o: runtime/base/message.c \
 runtime/base/message.h runtime/base/signals.h runtime/base/system.h \
 runtime/base/x86_64/machine.h runtime/base/text.h
runtime/base/message.h:
runtime/base/signals.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/base/text.h:
