/tmp/exp/b/obj/runtime/core/value.c.o: runtime/core/value.c \
 runtime/core/value.h runtime/base/text.h runtime/format/spelling.h \
 runtime/format/portable.h
runtime/core/value.h:
runtime/base/text.h:
runtime/format/spelling.h:
runtime/format/portable.h:
