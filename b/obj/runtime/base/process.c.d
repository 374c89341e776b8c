/tmp/exp/b/obj/runtime/base/process.c.o: runtime/base/process.c \
 runtime/base/process.h runtime/base/system.h \
 runtime/base/x86_64/machine.h
runtime/base/process.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
