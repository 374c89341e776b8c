# The runtime: libsled.so.1, and libsled.a for fully static programs.

RUNTIME_FOLDERS := os arch/$(ARCH) program unwind patch shadow session values recorder recorder/file recorder/log recorder/stores \
	recorder/earlier recorder/off_cpu recorder/samples recorder/snapshot itt itt/client jit callout imports blocking plans lifecycle control api
RUNTIME_SOURCES := $(COMMON_SOURCES) $(wildcard $(RUNTIME_FOLDERS:%=runtime/%/*.c))
# FASTPATH=c leaves out the optional assembly, for the C that it stands in for.
RUNTIME_ASSEMBLY := $(filter-out $(if $(filter c,$(FASTPATH)),%_fast.S), \
	$(wildcard runtime/arch/$(ARCH)/*.S))

# APX's registers count as general ones, but trampolines do not save them.
WITHOUT_APX := $(shell $(TARGET_CC) -mno-apxf -E -x c /dev/null >/dev/null 2>&1 && echo -mno-apxf)

-include runtime/arch/$(ARCH)/module.mk

# Its code runs between a function and its caller, so it may touch only general registers, and must
# itself be free of sleds and sanitizers whatever CFLAGS says.
GENERAL_REGISTERS := -mgeneral-regs-only
RUNTIME_FLAGS = $(filter-out -fplugin% -fsanitize% -flto% -pg -finstrument%,$(C_FLAGS)) \
	-D_FILE_OFFSET_BITS=64 -Iruntime/include -Iruntime/arch/$(ARCH) -fPIC -fvisibility=hidden $(GENERAL_REGISTERS) $(ARCH_FLAGS) $(WITHOUT_APX) \
	-ftls-model=initial-exec -fno-plt -fasynchronous-unwind-tables -fno-strict-aliasing -fno-stack-protector -U_FORTIFY_SOURCE

runtime_objects = $(patsubst %,$(BUILD)/obj/runtime/%.o,$(patsubst runtime/%,%,$(1)))
RUNTIME_OBJECTS := $(call runtime_objects, \
	$(filter-out runtime/os/loader_%,$(RUNTIME_SOURCES)) $(RUNTIME_ASSEMBLY))
# Globs match demangled names, with the demangler that GCC ships for every target.
DEMANGLER = $(shell $(TARGET_CC) -print-file-name=libsupc++.a) $(TARGET_LIBIBERTY)
# Before GCC 13 it does not know C++20's modules; libiberty's helps out, if the target has one.
TARGET_LIBIBERTY := $(if $(filter 11% 12%,$(shell $(TARGET_CC) -dumpversion)),$(wildcard $(shell $(TARGET_CC) -print-file-name=libiberty.a)))
RUNTIME_FLAGS += $(if $(TARGET_LIBIBERTY),-DSLED_HAS_LIBIBERTY)
LIBGCOV = $(if $(filter --coverage,$(CFLAGS)),-lgcov)
TARGET_OBJCOPY ?= $(shell $(TARGET_CC) -print-prog-name=objcopy)

# Changes with FASTPATH, so that the libraries are linked again.
FASTPATH_STAMP := $(BUILD)/obj/fastpath-$(or $(FASTPATH),assembly).stamp

.PHONY: runtime
all: runtime
runtime: $(addprefix $(BUILD)/lib/,libsled.so.1 libsled.so libsled.a libsled-static.o) \
	$(BUILD)/portable/libsled.so.1

$(BUILD)/obj/runtime/%.o: runtime/% $(COMPILERS_STAMP)
	$(call step,CC) $(TARGET_CC) $(RUNTIME_FLAGS) $(DEPEND) -c $< -o $@

# Otherwise GCC would turn the loop in memset into a call of memset.
$(BUILD)/obj/runtime/os/string.c.o: RUNTIME_FLAGS += -fno-builtin -fno-tree-loop-distribute-patterns

$(FASTPATH_STAMP):
	@mkdir -p $(@D) && rm -f $(@D)/fastpath-*.stamp && touch $@

$(BUILD)/lib/libsled.so.1 $(BUILD)/lib/libsled-static.o: $(FASTPATH_STAMP)

# For the tests: the library as FASTPATH=c makes it.
$(BUILD)/portable/libsled.so.1: $(filter-out %_fast.S.o,$(RUNTIME_OBJECTS))
$(BUILD)/lib/libsled.so.1: $(RUNTIME_OBJECTS)

# Bound at once: lazy binding would change registers at a sled.
$(BUILD)/lib/libsled.so.1 $(BUILD)/portable/libsled.so.1: \
		$(call runtime_objects,os/loader_dynamic.c) runtime/libsled.map
	$(call step,LINK) $(TARGET_CC) -shared $(filter %.o,$^) $(DEMANGLER) $(LDFLAGS) -pthread -ldl \
		-Wl,-soname,$(@F),--version-script,runtime/libsled.map,-z,now,-z,nodelete,-z,defs -o $@

$(BUILD)/lib/libsled.so: $(BUILD)/lib/libsled.so.1
	$(call step,LINK) ln -sf $(<F) $@

$(BUILD)/lib/libsled-static.o: $(RUNTIME_OBJECTS) $(call runtime_objects,os/loader_static.c)
	$(call step,LINK) $(TARGET_CC) -r -nostdlib $(filter %.o,$^) $(DEMANGLER) $(LIBGCOV) -o $@ && \
		$(TARGET_OBJCOPY) --localize-hidden --wildcard --keep-global-symbol='sled_*' $@

# A program's only reference to the runtime is weak, which would pull nothing from a real archive.
$(BUILD)/lib/libsled.a:
	$(call step,GEN) echo 'INPUT(libsled-static.o)' >$@

include runtime/itt/collector/module.mk
