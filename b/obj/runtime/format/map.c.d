/tmp/exp/b/obj/runtime/format/map.c.o: runtime/format/map.c \
 runtime/format/map.h runtime/format/portable.h
runtime/format/map.h:
runtime/format/portable.h:
