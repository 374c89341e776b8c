# Sled on other people's code: all of it in check-real, and a slice in check.

.PHONY: check-real

check-real: all ## try Sled on GCC's tests, Redis, nginx, zlib and more; REAL=zlib runs one part
	@$(TEST_ENVIRONMENT) $(TARGET:%=testsuite/support/shell/emulate %) \
		python3 -B testsuite/real/check_real.py --jobs $(JOBS) $(REAL)
