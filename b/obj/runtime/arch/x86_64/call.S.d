/tmp/exp/b/obj/runtime/arch/x86_64/call.S.o: runtime/arch/x86_64/call.S \
 runtime/arch/x86_64/assembly.inc
runtime/arch/x86_64/assembly.inc:
