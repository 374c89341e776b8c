#!/usr/bin/env bats
# When the runtime starts.

load ../../support/shell/sled

@test "in a static program the runtime starts before the program's constructors" {
  compile app runtime/session/early_constructor.c -static -lsled
  assert_equal "$(trace)" 1
}
