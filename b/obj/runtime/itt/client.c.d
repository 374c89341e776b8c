/tmp/exp/b/obj/runtime/itt/client.c.o: runtime/itt/client.c \
 runtime/itt/client.h runtime/base/names.h runtime/itt/protocol.h \
 runtime/format/portable.h runtime/base/loader.h runtime/base/memory.h \
 runtime/base/signals.h runtime/base/system.h \
 runtime/base/x86_64/machine.h
runtime/itt/client.h:
runtime/base/names.h:
runtime/itt/protocol.h:
runtime/format/portable.h:
runtime/base/loader.h:
runtime/base/memory.h:
runtime/base/signals.h:
runtime/base/system.h:
runtime/base/x86_64/machine.h:
