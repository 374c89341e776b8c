/tmp/exp/b/obj/runtime/handlers/x86_64/itt.S.o: \
 runtime/handlers/x86_64/itt.S runtime/arch/x86_64/assembly.inc
runtime/arch/x86_64/assembly.inc:
