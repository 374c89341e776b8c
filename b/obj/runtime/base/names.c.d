/tmp/exp/b/obj/runtime/base/names.c.o: runtime/base/names.c \
 runtime/base/names.h runtime/base/memory.h runtime/base/process.h \
 runtime/base/system.h runtime/base/x86_64/machine.h
runtime/base/names.h:
runtime/base/memory.h:
runtime/base/process.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
