/tmp/exp/b/obj/runtime/handlers/x86_64/trace.S.o: \
 runtime/handlers/x86_64/trace.S runtime/arch/x86_64/assembly.inc \
 runtime/format/event.h runtime/handlers/hot.h
runtime/arch/x86_64/assembly.inc:
runtime/format/event.h:
runtime/handlers/hot.h:
