/tmp/exp/b/obj/runtime/arch/x86_64/code.c.o: runtime/arch/x86_64/code.c \
 runtime/arch/code.h runtime/format/event.h runtime/format/portable.h \
 runtime/format/map.h runtime/arch/x86_64/target.h \
 runtime/format/x86_64.h
runtime/arch/code.h:
runtime/format/event.h:
runtime/format/portable.h:
runtime/format/map.h:
runtime/arch/x86_64/target.h:
runtime/format/x86_64.h:
