/tmp/exp/b/obj/runtime/format/glob.c.o: runtime/format/glob.c \
 runtime/format/glob.h runtime/format/portable.h
runtime/format/glob.h:
runtime/format/portable.h:
