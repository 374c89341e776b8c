# Builds everything under build/. Each top-level folder has one module.mk; `make help` lists targets.

VERSION := 0.1.0

prefix ?= /usr/local
bindir ?= $(prefix)/bin
libdir ?= $(prefix)/lib
includedir ?= $(prefix)/include

ifeq ($(origin CC),default)
CC := gcc
endif
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
BUILD ?= build

WARNINGS := -Wall -Wextra -Wconversion -Wshadow
C_FLAGS = -std=gnu11 $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes $(WERROR) \
	-D_GNU_SOURCE -DSLED_VERSION='"$(VERSION)"' -Iruntime $(CPPFLAGS) $(CFLAGS)
DEPEND := -MMD -MP
FORMAT_SOURCES := $(wildcard runtime/format/*.c)

# Starts a recipe line: makes the target's folder, and prints a short line unless V=1.
ifeq ($(V),1)
step = mkdir -p $(@D) &&
else
step = @printf '  %-6s %s\n' $(1) $@ && mkdir -p $(@D) &&
endif

.DELETE_ON_ERROR:
.PHONY: all clean help

all: ## build the plugin, the runtime and the tools

include plugin/module.mk runtime/module.mk tools/module.mk testsuite/module.mk

clean: ## remove everything built
	rm -rf $(BUILD)

help: ## list these targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 14

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
