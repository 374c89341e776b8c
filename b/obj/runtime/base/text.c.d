/tmp/exp/b/obj/runtime/base/text.c.o: runtime/base/text.c \
 runtime/base/text.h
runtime/base/text.h:
