/tmp/exp/b/obj/runtime/core/select.c.o: runtime/core/select.c \
 runtime/core/select.h runtime/core/module.h runtime/core/function.h \
 runtime/format/event.h runtime/format/portable.h runtime/format/map.h \
 runtime/core/image.h runtime/format/module.h runtime/core/options.h \
 runtime/base/text.h runtime/base/memory.h runtime/format/glob.h
runtime/core/select.h:
runtime/core/module.h:
runtime/core/function.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/format/map.h:
runtime/core/image.h:
runtime/format/module.h:
runtime/core/options.h:
runtime/base/text.h:
runtime/base/memory.h:
runtime/format/glob.h:
