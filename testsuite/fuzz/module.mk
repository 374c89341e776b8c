# Builds a libFuzzer program from each parser's harness. testsuite/fuzz/fuzz.bats runs them.

FUZZ_CC ?= clang-19
FUZZ_SECONDS ?= 60
FUZZ_SEED ?= 1
FUZZ_SANITIZERS := -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
# Warnings are GCC's to give. Unoptimised, no read is dropped before ASan sees it.
FUZZ_FLAGS = -O0 -gline-tables-only $(FUZZ_SANITIZERS) -w -D_GNU_SOURCE \
	-DSLED_VERSION='"$(VERSION)"' -Iruntime -Iruntime/include -Itools $(DEPEND)
FUZZERS := $(addprefix $(BUILD)/fuzz/,options glob list map trace xray jit)

fuzz_objects = $(patsubst %,$(BUILD)/obj/fuzz/%.o,$(basename $(1)))
FUZZ_TOOLS := $(call fuzz_objects,$(COMMON_SOURCES) testsuite/fuzz/tool.c \
	$(filter-out tools/output/% tools/live/%,$(TOOLS_SHARED)))

.PHONY: fuzz fuzzers

fuzz: all fuzzers ## fuzz each parser for FUZZ_SECONDS=60, from FUZZ_SEED=1
	@FUZZ_SECONDS=$(FUZZ_SECONDS) FUZZ_SEED=$(FUZZ_SEED) $(PROVE) testsuite/fuzz/fuzz.bats

fuzzers: $(FUZZERS)

$(BUILD)/fuzz/options: $(call fuzz_objects,runtime/session/options.c $(COMMON_SOURCES))
$(BUILD)/fuzz/glob: $(call fuzz_objects,$(patsubst %,runtime/common/text/%.c,glob glob_set nearest spelling))
$(BUILD)/fuzz/jit: $(call fuzz_objects,runtime/jit/wire.c runtime/jit/batch.c runtime/common/text/text.c)
$(BUILD)/fuzz/list: $(call fuzz_objects,plugin/list.cc plugin/lines.cc runtime/common/text/glob.c)
$(BUILD)/fuzz/list: FUZZ_LIBS = -lstdc++
$(BUILD)/fuzz/map $(BUILD)/fuzz/xray: $(FUZZ_TOOLS)
$(BUILD)/fuzz/trace: $(FUZZ_TOOLS) $(call fuzz_objects,$(filter tools/output/%,$(TOOLS_SHARED)))
$(BUILD)/fuzz/trace $(BUILD)/fuzz/xray: $(call fuzz_objects,testsuite/fuzz/cut.c)
$(BUILD)/fuzz/map $(BUILD)/fuzz/trace $(BUILD)/fuzz/xray: FUZZ_LIBS = $(TOOLS_LIBS) \
	-Wl,--wrap=file_bytes_open,--wrap=elf_file_open,--wrap=cli_fail

$(FUZZERS): $(BUILD)/fuzz/%: $(call fuzz_objects,testsuite/fuzz/%.c testsuite/fuzz/fuzz.c)
	$(call step,LINK) $(FUZZ_CC) $(FUZZ_SANITIZERS) $^ $(FUZZ_LIBS) -o $@

$(BUILD)/obj/fuzz/%.o: %.c
	$(call step,CC) $(FUZZ_CC) -std=gnu11 $(FUZZ_FLAGS) -c $< -o $@

$(BUILD)/obj/fuzz/%.o: %.cc
	$(call step,CXX) $(FUZZ_CC) -std=gnu++14 $(FUZZ_FLAGS) -include testsuite/fuzz/no_gcc.h -c $< -o $@
