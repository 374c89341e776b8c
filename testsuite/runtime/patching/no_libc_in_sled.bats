#!/usr/bin/env bats
# A sled reaches no part of libc that allocates or uses vector registers, and no finished trace.

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/patching/no_libc_in_sled.c -lsled
}

@test "a child that must open its trace in TMPDIR keeps its floating-point arguments" {
  here=$PWD
  cd /proc
  assert_equal "$(TMPDIR=$here SLED_OPTIONS=quiet=1 "$here/app" child_adds 2>/dev/null)" $'3.75\ndone'
  assert_equal "$(reported_calls add "$here"/*.sled)" "add 1"
}

@test "thread-local storage is reached without the loader, whatever the linker" {
  assert_equal "$(nm -u "$SLED_BUILD/lib/libsled-static.o" | grep -c tls_get_addr)" 0
}

@test "a thread's first call allocates nothing, even when the cheap keys are gone" {
  compile app runtime/patching/many_keys.c -pthread -rdynamic
  compile library.so support/programs/plugin_library.c -fplugin="$PLUGIN" -shared -fPIC
  assert_equal "$(trace)" "0 allocations, freed"
  assert_call_paths <<<$'run 300\nrun;work 300'
}

@test "a stopped trace can be truncated" {
  ./app truncates
  assert_call_paths <<<'add 1'
}

@test "a skipped call ends where it is caught, though the catcher is not traced" {
  trace only=fails,add -- catches
  # The call has ended before the marker that follows the catch.
  assert_equal "$(sledtrace export --format=chrome trace.sled |
    jq -r '(.traceEvents? // .) | map(select(.name == "caught" or .ph == "E")) | sort_by(.ts)[].ph' | tr -d '\n')" EiE
}

@test "a child that starts tracing itself is told of a glob that matched nothing" {
  assert_contains "$(./app forks_then_starts 2>&1)" "only=typo matched no function"
}
