# Builds each tool from its own folder, tools/NAME/, against one archive of the other folders.

TOOLS_NAMES := sledctl sledmap sledtrace
TOOLS_SOURCES := $(wildcard tools/*/*.c tools/*/*/*.c)
TOOLS_SHARED := $(filter-out $(foreach name,$(TOOLS_NAMES),tools/$(name)/%),$(TOOLS_SOURCES))
TOOLS_FLAGS = $(C_FLAGS) -Itools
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

# It goes on production machines, with the runtime, so it needs only libc.
$(BUILD)/bin/sledctl: TOOLS_LIBS :=

ifdef TARGET
SLEDCTL_SOURCES := $(wildcard tools/sledctl/*.c) $(COMMON_SOURCES) \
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
