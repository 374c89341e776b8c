# Builds the plugin twice: lib/sled.so, whose programs find the runtime by soname alone, and
# install/sled.so, whose programs also look in $(libdir).

PLUGIN_HEADERS := $(shell $(TARGET_CC) -print-file-name=plugin)/include
PLUGIN_SOURCES := $(wildcard plugin/*.cc plugin/target/$(ARCH)*.cc)
PLUGIN_FLAGS = -std=gnu++14 $(WARNINGS) $(WERROR) -fPIC -fno-rtti -fno-exceptions \
	-fvisibility=hidden -DSLED_VERSION='"$(VERSION)"' -Iplugin -Iruntime \
	-isystem $(PLUGIN_HEADERS) $(CPPFLAGS) $(CXXFLAGS)

OBJCOPY ?= objcopy
PLUGIN_OBJ := $(BUILD)/obj/plugin
# GCC's headers take longer to read than all of the plugin, so its files are compiled as one.
# The name tells Clang's analyser to look into the files that it includes.
PLUGIN_UNIT := $(PLUGIN_OBJ)/UnifiedSource.cc
PLUGIN_OBJECTS := $(patsubst %,$(PLUGIN_OBJ)/text/%.o,fortran glob spelling) $(PLUGIN_UNIT:.cc=.o)

.PHONY: plugin plugin-headers plugin-libdir plugin-sources

all: plugin
plugin: $(BUILD)/lib/sled.so $(BUILD)/install/sled.so ## build only the GCC plugin

$(BUILD)/lib/sled.so: $(PLUGIN_OBJ)/libdir.o
$(BUILD)/install/sled.so: $(PLUGIN_OBJ)/libdir-installed.o
$(BUILD)/lib/sled.so $(BUILD)/install/sled.so: $(PLUGIN_OBJECTS) plugin/sled.map
	$(call step,LD) $(CXX) -shared $(CXXFLAGS) $(LDFLAGS) \
		-Wl,--no-as-needed,--version-script,plugin/sled.map $(filter %.o,$^) -o $@

$(PLUGIN_UNIT): plugin-sources
	@mkdir -p $(@D) && now=$$(printf '#include "%s" // NOLINT(bugprone-suspicious-include)\n' \
		$(patsubst plugin/%,%,$(filter-out plugin/libdir.cc,$(PLUGIN_SOURCES)))); \
		echo "$$now" | cmp -s - $@ || echo "$$now" >$@

# With weak references, another GCC can load the plugin far enough to be told to rebuild it.
$(PLUGIN_UNIT:.cc=.o): $(PLUGIN_UNIT) $(COMPILERS_STAMP) | plugin-headers
	$(call step,CXX) $(CXX) $(PLUGIN_FLAGS) -fno-lto $(DEPEND) -c $< -o $@ && $(OBJCOPY) --weaken $@

$(PLUGIN_OBJ)/text/%.o: runtime/common/text/%.c $(COMPILERS_STAMP)
	$(call step,CC) $(CC) $(C_FLAGS) -fPIC -fvisibility=hidden $(DEPEND) -c $< -o $@

$(PLUGIN_OBJ)/libdir.o: plugin/libdir.cc plugin/libdir.h $(COMPILERS_STAMP)
	$(call step,CXX) $(CXX) $(PLUGIN_FLAGS) -c $< -o $@

$(PLUGIN_OBJ)/libdir-installed.o: plugin/libdir.cc plugin/libdir.h $(PLUGIN_OBJ)/libdir.stamp \
		$(COMPILERS_STAMP)
	$(call step,CXX) $(CXX) $(PLUGIN_FLAGS) -DSLED_LIBDIR='"$(libdir)"' -c $< -o $@

$(PLUGIN_OBJ)/libdir.stamp: plugin-libdir
	@mkdir -p $(@D) && echo '$(libdir)' | cmp -s - $@ || echo '$(libdir)' >$@

plugin-headers:
	$(if $(wildcard $(PLUGIN_HEADERS)/gcc-plugin.h),,$(error $(TARGET_CC) has no plugin headers; install \
		gcc-$(shell $(TARGET_CC) -dumpversion)-plugin-dev$(TARGET:%=-%) (Debian, Ubuntu) or gcc-plugin-devel (Fedora)))
