# The demo: the commands that a user types, on an example, with the Sled that was just built.

.PHONY: demo

demo: all ## trace an example and print the report
	@mkdir -p $(BUILD)/demo && rm -f $(BUILD)/demo/spell.sled*
	$(CC) -O2 -fplugin=$(BUILD)/lib/sled.so docs/examples/spell.c -o $(BUILD)/demo/spell
	LD_LIBRARY_PATH=$(BUILD)/lib SLED_OPTIONS=output=$(BUILD)/demo/spell.sled $(BUILD)/demo/spell
	$(BUILD)/bin/sledtrace report $(BUILD)/demo/spell.sled
	$(BUILD)/bin/sledtrace tree $(BUILD)/demo/spell.sled
	$(BUILD)/bin/sledtrace export --format=chrome -o $(BUILD)/demo/spell.json $(BUILD)/demo/spell.sled
	@echo
	@echo 'One request in 1,000 is slow: compare p50 and max of handle_request, then see the tree.'
	@echo 'For the timeline, open $(BUILD)/demo/spell.json in speedscope.'
