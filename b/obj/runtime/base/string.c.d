/tmp/exp/b/obj/runtime/base/string.c.o: runtime/base/string.c
