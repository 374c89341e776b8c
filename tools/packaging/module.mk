# Installing, the source tarball and the Debian packages.

ifneq ($(filter-out /%,$(firstword $(libdir))),)
$(error '$(libdir)' is not an absolute path, so programs could not find the runtime there; give prefix in full)
endif

.PHONY: install uninstall uninstall-all dist deb

# GCC hands the name in -fplugin=sled.so to dlopen, which knows /usr/local/lib only through
# ldconfig's cache. ldconfig reads only files named lib*, but lists each under its soname: so the
# plugin is installed as libsled-plugin.so, with the soname sled.so and a link of that name.
$(BUILD)/install/sled.so: private override LDFLAGS += -Wl,-soname,sled.so

quoted = '$(subst ','\'',$(1))'
settings = $(foreach name,$(1),$(name)=$(call quoted,$($(name))))
INSTALL_SETTINGS = $(call settings,DESTDIR prefix bindir libdir includedir datadir DEFAULT_PREFIX \
	BUILD VERSION TARGET_CC TARGET_SLEDCTL ARCH)

install: all ## install under prefix=/usr/local; DESTDIR is honoured
	@$(INSTALL_SETTINGS) tools/packaging/install

uninstall: ## remove this compiler's plugin, and the rest with the last one
	@$(INSTALL_SETTINGS) tools/packaging/uninstall

uninstall-all: ## remove Sled, whatever compilers it was installed for
	@$(INSTALL_SETTINGS) tools/packaging/uninstall --all

dist: ## make the source tarball, in build/
	@tools/packaging/dist sled-$(VERSION) $(call quoted,$(BUILD))

DEB := $(BUILD)/deb
deb: ## make the Debian packages sled-runtime and sled, in build/
	$(if $(TARGET),$(error packages are built on the architecture that they are for; leave out TARGET))
	@tools/packaging/maintainer >/dev/null
	@rm -rf $(DEB)
	@$(MAKE) --no-print-directory install DESTDIR=$(abspath $(DEB))/sled prefix=/usr \
		libdir=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	@$(call settings,VERSION TARGET_CC) tools/packaging/deb $(DEB) $(BUILD)
