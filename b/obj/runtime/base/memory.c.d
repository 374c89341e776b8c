/tmp/exp/b/obj/runtime/base/memory.c.o: runtime/base/memory.c \
 runtime/base/memory.h runtime/base/process.h runtime/base/system.h \
 runtime/base/x86_64/machine.h
runtime/base/memory.h:
runtime/base/process.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
