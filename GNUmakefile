# Builds everything under build/. Each top-level folder has one module.mk; `make help` lists targets.

VERSION := 0.2.0

# A cross compiler's runtime must not replace this machine's.
DEFAULT_PREFIX = /usr/local$(TARGET:%=/%)
prefix ?= $(DEFAULT_PREFIX)
bindir ?= $(prefix)/bin
libdir ?= $(prefix)/lib
includedir ?= $(prefix)/include
datadir ?= $(prefix)/share

ifeq ($(origin CC),default)
CC := gcc
endif
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

# CC and CXX build the plugin and the tools, which run here. The plugin is for TARGET_CC, which also
# builds the runtime. Unlike CC, TARGET is not taken from the environment, where it can mean anything.
TARGET :=
TARGET_CC ?= $(if $(TARGET),$(TARGET)-gcc,$(CC))
TARGET_CXX ?= $(if $(filter-out $(CC),$(TARGET_CC)),$(shell echo '$(TARGET_CC)' | sed -E 's/(.*)gcc/\1g++/'),$(CXX))
ARCH := $(firstword $(subst -, ,$(shell $(TARGET_CC) -dumpmachine)))
BUILD ?= build$(if $(TARGET),/$(TARGET))
# What an object depends on is kept by its path, so under another spelling it would not be remade.
override BUILD := $(patsubst $(CURDIR)/%,%,$(BUILD))

WARNINGS := -Wall -Wextra -Wconversion -Wshadow
C_FLAGS = -std=gnu11 $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes \
	-Werror=implicit-function-declaration $(WERROR) \
	-D_GNU_SOURCE -DSLED_VERSION='"$(VERSION)"' -Iruntime $(CPPFLAGS) $(CFLAGS)
DEPEND := -MMD -MP
COMMON_SOURCES := $(wildcard runtime/common/*/*.c)

# Starts a recipe line: makes the target's folder, and prints a short line unless V=1.
ifeq ($(V),1)
step = mkdir -p $(@D) &&
else
step = @printf '  %-6s %s\n' $(1) $@ && mkdir -p $(@D) &&
endif

# Every object depends on this file, which changes when a compiler or the version does.
COMPILERS_STAMP := $(BUILD)/obj/compilers.stamp

.DELETE_ON_ERROR:
.PHONY: all clean help

all: ## build the plugin, the runtime and the tools

include plugin/module.mk runtime/module.mk tools/module.mk testsuite/module.mk docs/module.mk \
	.ci/module.mk
include testsuite/fuzz/module.mk tools/packaging/module.mk

.PHONY: identify-compilers
$(COMPILERS_STAMP): identify-compilers
	@mkdir -p $(@D) && now=$$({ export LC_ALL=C; $(CC) -v; $(CXX) -v; $(TARGET_CC) -v; } 2>&1 | \
		grep -E '^Target:| version '; echo $(VERSION)); echo "$$now" | cmp -s - $@ || echo "$$now" >$@

clean: ## remove everything built
	rm -rf $(BUILD)

help: ## list these targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 17

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
