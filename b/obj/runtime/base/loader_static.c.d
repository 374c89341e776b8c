/tmp/exp/b/obj/runtime/base/loader_static.c.o: \
 runtime/base/loader_static.c runtime/base/loader.h
runtime/base/loader.h:
