# The test suite: prove drives bats files (whole programs) and cmocka programs (units).

# A unit test is testsuite/unit/PART/NAME.c. Its line `/* Links: FILE… */` names the sources under test.
UNIT_TESTS := $(patsubst testsuite/unit/%.c,$(BUILD)/unit/%,$(wildcard testsuite/unit/*/*.c))
unit_links = $(shell sed -n 's|^/\* Links: \(.*\) \*/$$|\1|p' testsuite/unit/$(1).c)
unit_sources = $(filter-out -%,$(call unit_links,$(1)))
# They run on this machine, but with the target's kind of char.
UNIT_FLAGS_aarch64 := -funsigned-char
UNIT_INCLUDES := -Itools -Iruntime/include -Iruntime/arch/$(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# The slowest come first, so that no processor idles at the end.
SUITES := real fuzz install stress plugin runtime/* tools/* compat lint
ALL_TESTS := $(UNIT_TESTS) $(wildcard $(SUITES:%=testsuite/%/*.bats))
include testsuite/real/module.mk
# Files whose every test is tagged out (support/shell/run-test) would show as skipped.
OTHER_TAGS := $(filter-out $(ARCH),x86_64 aarch64) $(if $(TARGET),native)
ALL_TESTS := $(filter-out $(shell grep -lw $(OTHER_TAGS:%=-e file_tags=%) $(filter %.bats,$(ALL_TESTS))),$(ALL_TESTS))
CHOSEN_TESTS := $(if $(TESTS),$(strip $(foreach test,$(ALL_TESTS), \
	$(if $(strip $(foreach part,$(TESTS),$(findstring /$(part),$(test)))),$(test)))),$(ALL_TESTS))
JOBS ?= $(shell nproc)
# Intel's ITT client, where .ci/setup puts it.
ITTAPI ?= $(CURDIR)/downloads/ittapi
TEST_ENVIRONMENT = SLED_BUILD=$(abspath $(BUILD)) CC='$(TARGET_CC)' CXX='$(TARGET_CXX)' \
	HOST_CC='$(CC)' SLED_TARGET='$(TARGET)' \
	SLED_BUILD_FLAGS='$(strip $(CPPFLAGS) $(CFLAGS) $(FASTPATH:%=FASTPATH=%))' ITTAPI='$(ITTAPI)'
PROVE = $(TEST_ENVIRONMENT) $(TARGET:%=testsuite/support/shell/emulate %) \
	prove --jobs $(JOBS) --failures --comments --directives --exec testsuite/support/shell/run-test

# Most of the tools' tests read traces that no compiler had a part in.
COMPILERS ?= 11 12 13 14 15 16
COMPILER_TESTS := plugin/ runtime/ stress/ real/duktape real/threads install/ tools/sledmap/ export/xray \
	help/tutorial xray/maps \
	$(addprefix sledtrace/,annotations lines merging modes real_traces record report slowest stalls)

.PHONY: check check-aarch64 check-packages check-compilers check-stress coverage bench samples

check: all $(filter $(UNIT_TESTS),$(CHOSEN_TESTS)) ## run the tests; TESTS=runtime/process runs some
	$(if $(CHOSEN_TESTS),,$(error no test matches '$(TESTS)'; name a folder or file of testsuite/))
	@$(PROVE) $(CHOSEN_TESTS)

check-aarch64: tools ## build for AArch64 and run the tests under qemu-user; TESTS runs some
	@$(MAKE) --no-print-directory check TARGET=aarch64-linux-gnu BUILD=$(BUILD)/aarch64-linux-gnu \
		TOOLS_FROM=$(abspath $(BUILD))

check-compilers: ## build and test with each GCC of COMPILERS='11 ... 16'; TESTS runs some
	@export PATH="$$PATH:$(CURDIR)/downloads/bin"; failed=; for version in $(COMPILERS); do \
		command -v gcc-$$version >/dev/null || \
			{ echo "there is no gcc-$$version; '.ci/setup gcc $$version' gets it" >&2; exit 1; }; \
		$(MAKE) --no-print-directory check CC=gcc-$$version CXX=g++-$$version \
			BUILD=$(BUILD)/gcc-$$version TESTS='$(or $(TESTS),$(COMPILER_TESTS))' || failed="$$failed $$version"; \
	done; [ -z "$$failed" ] || { echo "failed with GCC$$failed" >&2; exit 1; }

check-packages: all ## try the tarball, the packages, two compilers and zlib's builds; needs root
	@$(PROVE) testsuite/install/packages/*.bats

check-stress: all ## run the stress tests at full size; SLED_SEED=N varies them
	@SLED_STRESS=1 $(PROVE) $(filter testsuite/stress/%,$(CHOSEN_TESTS))

# The runtime's counters are plain memory, so they count inside sleds too. The plugin's references
# are all weak, and would pull nothing from libgcov.
GCOV ?= gcov
COVERAGE_BUILD = $(BUILD)/coverage
COVERAGE_FLAGS := --coverage -fprofile-update=atomic
coverage: ## count the lines that the tests run, by folder; TESTS runs some
	@mkdir -p $(COVERAGE_BUILD) && find $(COVERAGE_BUILD) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory check BUILD=$(COVERAGE_BUILD) CFLAGS='-O1 -g $(COVERAGE_FLAGS)' \
		CXXFLAGS='-O0 $(COVERAGE_FLAGS)' LDFLAGS='--coverage -Wl,-u,__gcov_init,-u,__gcov_merge_add'; \
		status=$$?; python3 -B .ci/coverage.py $(GCOV) $(COVERAGE_BUILD) && exit $$status

bench: all ## measure Sled beside its peers; BENCH=calls runs one group
	@$(TEST_ENVIRONMENT) python3 -B testsuite/bench/main.py $(BENCH)

samples: all ## keep this version's map and traces, for a release that changes a format
	@$(TEST_ENVIRONMENT) $(TARGET:%=testsuite/support/shell/emulate %) testsuite/compat/make-samples \
		testsuite/compat/$(VERSION)-$(ARCH)

tidy/testsuite/unit/%: OTHER_FLAGS += $(UNIT_INCLUDES)

# These two are built with the runtime's own headers.
tidy/testsuite/stress/repatch.c tidy/testsuite/support/faults/failing.c: OTHER_FLAGS += \
	-Itestsuite/support/faults -Iruntime/arch/$(ARCH)

tidy/testsuite/runtime/recorder/hit_registers.c: OTHER_FLAGS += -Iruntime/arch/$(ARCH)
tidy/testsuite/runtime/patching/spread.c: OTHER_FLAGS += -DGAP_1=0 -DGAP_2=0 -DDATA=0

# Clang does not take GCC's pragma for SVE.
tidy/testsuite/runtime/patching/registers.c: TIDY_FLAGS += $(if $(TARGET),-march=armv8-a+sve)

tidy/testsuite/runtime/jit/orc.cc: OTHER_FLAGS += -isystem /usr/include/llvm-19 \
	-isystem /usr/include/llvm-c-19

UNIT_FLAGS = $(C_FLAGS) -Wno-conversion $(UNIT_INCLUDES) -fsanitize=address,undefined \
	-fno-sanitize-recover=all $(UNIT_FLAGS_$(ARCH))

# The test is compiled apart, or gcov would confuse it with the source of the same name.
.SECONDEXPANSION:
$(BUILD)/unit/%: testsuite/unit/%.c $$(call unit_sources,$$*) $(COMPILERS_STAMP) \
		$(wildcard $(foreach part,runtime tools,$(part)/*/*.h $(part)/*/*/*.h))
	$(call step,CC) $(CC) $(UNIT_FLAGS) -c $< -o $@.o && \
		$(CC) $(UNIT_FLAGS) $@.o $(call unit_links,$*) $(LDFLAGS) -lcmocka -o $@
