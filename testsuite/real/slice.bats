#!/usr/bin/env bats
# A slice of `make check-real`, with no result kept from an earlier run.

load ../support/shell/sled

real() {
  SLED_BUILD=$SLED_BUILD CC=$CC CXX=$CXX REAL_WORK=$BATS_FILE_TMPDIR \
    python3 -B "$TESTSUITE/real/check_real.py" "$@"
}

@test "a sample of GCC's own tests passes unpatched, traced and over ITT" {
  need python3 "/usr/src/gcc-$("$CC" -dumpversion)/patches"
  run -0 real torture --one-in 100
  assert_contains "$output" "passed"
}

@test "zlib gains only sleds, at every return and tail call, and their counts are an emulator's" {
  need python3 valgrind /usr/src/binutils/patches
  run -0 real code-zlib
  assert_contains "$output" "tail-exit"
}
