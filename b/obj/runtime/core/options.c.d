/tmp/exp/b/obj/runtime/core/options.c.o: runtime/core/options.c \
 runtime/core/options.h runtime/base/text.h runtime/base/message.h \
 runtime/core/value.h runtime/format/glob.h runtime/format/portable.h \
 runtime/format/spelling.h
runtime/core/options.h:
runtime/base/text.h:
runtime/base/message.h:
runtime/core/value.h:
runtime/format/glob.h:
runtime/format/portable.h:
runtime/format/spelling.h:
