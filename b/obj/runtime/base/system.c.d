/tmp/exp/b/obj/runtime/base/system.c.o: runtime/base/system.c \
 runtime/base/system.h runtime/base/x86_64/machine.h
runtime/base/system.h:
runtime/base/x86_64/machine.h:
