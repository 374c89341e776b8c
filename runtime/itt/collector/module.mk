# Sled's ITT collector. Its logic is part of libsled.so.1, so that a process has one recorder;
# libsled-collector.so, from ../shim/, only has the names that clients look for.

COLLECTOR_SOURCES := $(wildcard runtime/itt/collector/*.c)
SHIM_SOURCES := $(wildcard runtime/itt/shim/*.c)
RUNTIME_SOURCES += $(COLLECTOR_SOURCES) $(SHIM_SOURCES)

runtime: $(BUILD)/lib/libsled-collector.so

$(BUILD)/lib/libsled.so.1: $(call runtime_objects,$(COLLECTOR_SOURCES))

# This folder runs only as ordinary code, called by a client, so it may handle floating-point values.
$(call runtime_objects,$(COLLECTOR_SOURCES)) $(COLLECTOR_SOURCES:%=types/%): GENERAL_REGISTERS :=

$(BUILD)/lib/libsled-collector.so: $(call runtime_objects,$(SHIM_SOURCES)) $(BUILD)/lib/libsled.so.1
	$(call step,LINK) $(TARGET_CC) -shared $^ $(LDFLAGS) \
		-Wl,-soname,$(@F),-rpath,'$$ORIGIN',-z,now,-z,nodelete,-z,defs -o $@
