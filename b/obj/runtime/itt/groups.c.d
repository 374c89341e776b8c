/tmp/exp/b/obj/runtime/itt/groups.c.o: runtime/itt/groups.c \
 runtime/itt/protocol.h runtime/format/portable.h
runtime/itt/protocol.h:
runtime/format/portable.h:
