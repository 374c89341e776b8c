# The formatter, the linters and the type check. Each file is a target, so that -j helps.

files_named = $(sort $(shell find .ci plugin runtime tools testsuite docs -type f \( $(1) \)))
C_AND_CXX := $(call files_named,-name '*.[ch]' -o -name '*.cc' -o -name '*.hpp')
PAGE_SCRIPTS := $(wildcard tools/output/html/page/*.js)
JAVASCRIPT := $(call files_named,-name '*.js')
PYTHON := $(call files_named,-name '*.py')
SHELL_SCRIPTS = $(call files_named,-name '*.bats' -o -name '*.bash') \
	$(shell grep -rlE '^\#!.*[/ ](ba)?sh$$' .ci plugin runtime tools testsuite docs)

PLUGIN_UNITS := $(PLUGIN_UNIT) plugin/libdir.cc
PRODUCT_SOURCES := $(sort $(filter %.c %.cc,$(PLUGIN_UNITS) $(RUNTIME_SOURCES) $(TOOLS_SOURCES)))
OTHER_SOURCES := $(filter %.c %.cc,$(filter testsuite/% docs/%,$(C_AND_CXX)))
OTHER_FLAGS = -D_GNU_SOURCE -DSLED_VERSION='"$(VERSION)"' -Iruntime -Iruntime/include -Itools -Itestsuite/support/include \
	-isystem $(ITTAPI)/include -isystem /usr/share/duktape

# runtime/common/ is built into all three parts, and checked as the tools build it.
flags_of = $(strip $(if $(filter $(1),$(TOOLS_SOURCES)),$(TOOLS_FLAGS), \
	$(if $(filter $(1),$(RUNTIME_SOURCES)),$(RUNTIME_FLAGS), \
	$(if $(filter $(1),$(PLUGIN_UNITS)),$(PLUGIN_FLAGS), \
	$(OTHER_FLAGS) $(if $(filter %.cc,$(1)),-std=gnu++$(if $(shell grep -l co_await $(1)),20,17))))))

# The runtime and the test programs are read as the target's code; the rest runs on this machine.
runs_on_target = $(filter-out $(TOOLS_SOURCES) $(PLUGIN_UNITS),$(1))
compiler_of = $(if $(filter %.cc,$(1)),$(CXX),$(if $(call runs_on_target,$(1)),$(TARGET_CC),$(CC)))
TARGET_SOURCES = $(PLUGIN_UNIT) $(wildcard runtime/arch/$(ARCH)/*.c)

TIDY_TARGETS := $(addprefix tidy/,$(PRODUCT_SOURCES) $(OTHER_SOURCES))
TYPE_TARGETS := $(addprefix types/,$(PRODUCT_SOURCES))

.PHONY: format lint lint-format lint-tidy lint-types lint-shell lint-python lint-javascript
.PHONY: lint-layers lint-aarch64 lint-target $(TIDY_TARGETS) $(TYPE_TARGETS)

format: ## lay out all C, C++ and JavaScript with clang-format
	@clang-format -i $(C_AND_CXX) $(JAVASCRIPT)

lint: lint-layers lint-format lint-types lint-shell lint-python lint-javascript lint-tidy lint-aarch64 ## run the linters and the type check

lint-aarch64:
	@$(MAKE) --no-print-directory TARGET=aarch64-linux-gnu lint-target

# What differs between targets. The whole runtime sees the target's types, and is quick to check.
lint-target: $(addprefix types/,$(TARGET_SOURCES) $(RUNTIME_SOURCES)) $(addprefix tidy/,$(TARGET_SOURCES) \
	$(if $(TARGET),$(shell grep -l __$(ARCH)__ $(OTHER_SOURCES))))

lint-layers: ## check the order of the folders, and what each may use
# Includes are read for every processor, and symbols for the one that is built. The plugin is one
# object, so only its includes are read.
lint-layers: $(call runtime_objects,$(RUNTIME_SOURCES) $(RUNTIME_ASSEMBLY)) \
		$(call tools_objects,$(TOOLS_SOURCES))
	@python3 -B .ci/lint_layers.py .ci/layers.txt $^

lint-format:
	@clang-format --dry-run -Werror $(C_AND_CXX) $(JAVASCRIPT)

lint-shell:
	@shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_SCRIPTS)

lint-python:
	@mypy --strict --no-error-summary --cache-dir=$(BUILD)/mypy $(PYTHON)

lint-javascript:
	@downloads/node_modules/.bin/tsc --allowJs --checkJs --strict --noEmit --noUnusedLocals \
		--noUnusedParameters --noImplicitReturns --skipLibCheck --target es2022 $(PAGE_SCRIPTS)

types/$(PLUGIN_UNIT) tidy/$(PLUGIN_UNIT): $(PLUGIN_UNIT)

lint-types: $(TYPE_TARGETS)
$(TYPE_TARGETS): types/%:
	@$(call compiler_of,$*) $(call flags_of,$*) $(WARNINGS) -Werror -fsyntax-only $*

# Warnings are GCC's to give; Clang only has to read the file. Its count of those it hid is noise.
# To keep CI short, the analyser gets this many steps for each function; Clang's default is 225000.
ANALYSER_STEPS ?= 15000
TIDY_FLAGS = -w -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_STEPS)
tidy/testsuite/%: ANALYSER_STEPS = 2000
# It lies in the build's folder, which may be outside the tree.
tidy/$(PLUGIN_UNIT): TIDY_CONFIG := --config-file=.clang-tidy
lint-tidy: $(TIDY_TARGETS)
$(TIDY_TARGETS): tidy/%:
	@clang-tidy --quiet $(TIDY_CONFIG) $* -- $(filter-out -f% -m% -W%,$(call flags_of,$*)) $(TIDY_FLAGS) \
		$(if $(call runs_on_target,$*),$(TARGET:%=--target=%))
