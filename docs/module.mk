# The man pages, the completions and the demo.

.PHONY: manual demo screenshot

MAN := $(BUILD)/share/man
MAN_PAGES := $(addprefix $(MAN)/,man1/sledctl.1 man1/sledmap.1 man1/sledtrace.1 man7/sled.7 \
	man7/SLED_OPTIONS.7)
COMPLETIONS := $(TOOLS:$(BUILD)/bin/%=$(BUILD)/share/bash-completion/completions/%)

all: manual
manual: $(MAN_PAGES) $(COMPLETIONS) ## build only the man pages and bash's completions

# The pages of docs/ that make up each man page, and its line for apropos.
pages_of_sled.7 := reference/options reference/libcalls reference/waits guides/production guides/compiling reference/plugin
pages_of_sledctl.1 := reference/sledctl
pages_of_sledmap.1 := reference/sledmap
pages_of_sledtrace.1 := reference/sledtrace guides/diff reference/exports guides/html
summary_of_sled.7 := sled, SLED_OPTIONS \\- function tracing for GCC: run-time options and plugin arguments
summary_of_sledctl.1 := sledctl \\- start, stop and save the tracing of a running process
summary_of_sledmap.1 := sledmap \\- show which functions of a binary have sleds
summary_of_sledtrace.1 := sledtrace \\- record function traces, report on them and export them

man_section = $(subst .,,$(suffix $(1)))
man_sources = $(pages_of_$(1):%=docs/%.md)
MAN_PAGE_OF_FILE := $(foreach page,$(notdir $(MAN_PAGES)), \
	$(patsubst %,%.md=$(basename $(page))($(call man_section,$(page))),$(pages_of_$(page))))
write_man_page = LC_ALL=C awk -f docs/man/markdown.awk -v name=$(basename $(@F)) \
	-v section=$(call man_section,$@) -v version=$(VERSION) -v summary='$(summary_of_$(@F))' \
	-v pages='$(strip $(MAN_PAGE_OF_FILE))' -v help='$(1)' $(call man_sources,$(@F)) >$@

$(MAN_PAGES): docs/man/markdown.awk docs/module.mk \
	$(foreach page,$(notdir $(MAN_PAGES)),$(call man_sources,$(page)))

$(MAN)/man1/%.1: $(BUILD)/bin/%
	$(call step,MAN) $(call write_man_page,$< --help)

$(MAN)/man7/sled.7:
	$(call step,MAN) $(call write_man_page,)

$(MAN)/man7/SLED_OPTIONS.7:
	$(call step,MAN) echo '.so man7/sled.7' >$@

# Each tool has a whole copy, since they can be installed apart.
$(COMPLETIONS): tools/packaging/completion/sled.bash
	$(call step,COPY) cp $< $@

# A first build is long, so it uses every core unless -j says otherwise.
demo: ## build, attach to an example server, and explain its slow request
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) all
	@CC='$(TARGET_CC)' docs/examples/demo $(BUILD)

screenshot: demo ## remake the README's picture from the demo
	NODE_PATH=downloads/node_modules node testsuite/support/viewers/page.js $(BUILD)/demo/store.html \
		'await page.screenshot({path: "docs/html.png"})'
