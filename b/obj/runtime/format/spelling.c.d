/tmp/exp/b/obj/runtime/format/spelling.c.o: runtime/format/spelling.c \
 runtime/format/spelling.h runtime/format/portable.h
runtime/format/spelling.h:
runtime/format/portable.h:
