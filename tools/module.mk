# Builds each tool from its own folder, tools/NAME/, against one archive of the other folders.

TOOLS_NAMES := sledctl sledmap sledtrace
# tools/live/ has a folder for each processor whose threads can be steered. Elsewhere, and in a
# cross build, which has no libdw for its target, only the control socket is left.
HOST_ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
LIVE_BY_SOCKET := $(patsubst %,tools/live/%.c,channel grant order plans process their_folder) $(wildcard tools/live/other/*.c)
LIVE_SOURCES := $(if $(wildcard tools/live/$(HOST_ARCH)), \
	$(wildcard tools/live/*.c tools/live/inspect/*.c tools/live/$(HOST_ARCH)/*.c),$(LIVE_BY_SOCKET) tools/live/planner.c)
TOOLS_SOURCES := $(filter-out tools/live/%,$(wildcard tools/*/*.c tools/*/*/*.c)) $(LIVE_SOURCES)
TOOLS_SHARED := $(filter-out $(foreach name,$(TOOLS_NAMES),tools/$(name)/%),$(TOOLS_SOURCES))
TOOLS_FLAGS = $(C_FLAGS) -Itools -DSLED_LIBDIR='"$(libdir)"'
TOOLS_LIBS := -ldw -lelf -lyaml -lzstd -liberty -lm
TOOLS := $(TOOLS_NAMES:%=$(BUILD)/bin/%)

tools_objects = $(patsubst %.c,$(BUILD)/obj/tools/%.o,$(1))
TOOLS_ARCHIVE := $(BUILD)/obj/tools/shared.a

.PHONY: tools
all: tools
tools: $(TOOLS) ## build only the tools

# They are the same for every target, so a second build may take them from the first one's folder.
ifdef TOOLS_FROM
$(TOOLS): $(BUILD)/bin/%: $(TOOLS_FROM)/bin/%
	$(call step,COPY) cp -f $< $@
else
$(foreach name,$(TOOLS_NAMES),$(eval $(BUILD)/bin/$(name): $(call tools_objects,$(wildcard tools/$(name)/*.c))))
$(TOOLS): $(TOOLS_ARCHIVE)
	$(call step,LINK) $(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(TOOLS_ARCHIVE) $(TOOLS_LIBS) -o $@
endif

$(BUILD)/bin/sledtrace: TOOLS_LIBS += -lncursesw -ltinfo

# It goes on production machines, with the runtime, so it needs little.
$(BUILD)/bin/sledctl: TOOLS_LIBS := -ldw -lelf -liberty

$(call tools_objects,tools/live/runtime_file.c): $(PLUGIN_OBJ)/libdir.stamp

# It is copied into other processes, so whatever CFLAGS says, it may refer to nothing outside itself.
$(call tools_objects,tools/live/courier.c): tools/live/courier.c $(COMPILERS_STAMP)
	$(call step,CC) $(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(WERROR) -Iruntime -Itools -O1 -fPIC \
		-fno-stack-protector -fno-jump-tables -fno-builtin -mgeneral-regs-only \
		$(DEPEND) -c $< -o $@ && ! nm -u $@ | grep -v _GLOBAL_OFFSET_TABLE_ && ! readelf -SW $@ | grep '\.rodata'

ifdef TARGET
SLEDCTL_SOURCES := $(wildcard tools/sledctl/*.c) $(LIVE_BY_SOCKET) tools/live/cross/planner.c $(COMMON_SOURCES) \
	$(patsubst %,tools/util/%.c,cli escape progress runtime_options xalloc)
TARGET_SLEDCTL := $(BUILD)/lib/sled/$(ARCH)/sledctl
tools: $(TARGET_SLEDCTL)
# The host's copy stands for the headers, which it depends on.
$(TARGET_SLEDCTL): $(SLEDCTL_SOURCES) $(BUILD)/bin/sledctl
	$(call step,CC) $(TARGET_CC) $(TOOLS_FLAGS) $(LDFLAGS) $(SLEDCTL_SOURCES) -o $@
endif

# Made afresh and by appending, since files of different folders may share a name.
$(TOOLS_ARCHIVE): $(call tools_objects,$(TOOLS_SHARED) $(COMMON_SOURCES))
	$(call step,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/obj/tools/%.o: %.c $(COMPILERS_STAMP)
	$(call step,CC) $(CC) $(TOOLS_FLAGS) $(DEPEND) -c $< -o $@

# The assembler embeds these, so the compiler does not list them.
$(call tools_objects,tools/output/html/html_page.c): $(wildcard tools/output/html/page/*)
