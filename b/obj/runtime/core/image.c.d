/tmp/exp/b/obj/runtime/core/image.c.o: runtime/core/image.c \
 runtime/core/image.h runtime/base/system.h runtime/base/x86_64/machine.h \
 runtime/base/text.h
runtime/core/image.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/base/text.h:
