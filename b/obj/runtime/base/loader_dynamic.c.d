/tmp/exp/b/obj/runtime/base/loader_dynamic.c.o: \
 runtime/base/loader_dynamic.c runtime/base/loader.h \
 runtime/base/system.h runtime/base/x86_64/machine.h runtime/base/text.h
runtime/base/loader.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
runtime/base/text.h:
