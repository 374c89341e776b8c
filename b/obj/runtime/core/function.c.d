/tmp/exp/b/obj/runtime/core/function.c.o: runtime/core/function.c \
 runtime/core/function.h runtime/format/event.h runtime/format/portable.h \
 runtime/format/map.h runtime/base/memory.h runtime/base/text.h
runtime/core/function.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/format/map.h:
runtime/base/memory.h:
runtime/base/text.h:
