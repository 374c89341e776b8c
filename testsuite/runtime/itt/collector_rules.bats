# Sled's collector gives ITT's calls the meanings that Intel's manual does.
# shellcheck disable=SC2154 # bats' `run` sets $stderr
# Intel's client is built only for this machine.
# bats file_tags=native

load ../../support/shell/sled
load collector

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  compile_on_intel_client rules runtime/itt/rules.c
}

use() {
  OPTIONS=quiet=0 into_collector "$BATS_FILE_TMPDIR/rules" "$1"
}

@test "a domain that was disabled before the collector came stays so" {
  use disabled
  assert_call_paths <<<$'first 1\nwanted 1'
}

@test "events of one name nest, and an end takes the nearest open start" {
  use events
  assert_equal "$(reported_calls step)" 'step 3'
  local times ends
  mapfile -t times < <(annotations time_ns)
  mapfile -t ends < <(annotations duration_ns | tail -3)
  assert_equal "${ends[*]}" "$((times[3] - times[2])) $((times[4] - times[1])) $((times[5] - times[0]))"
}

@test "starts that never end are instants, and nesting that is too deep to follow is stated" {
  use instants
  run -0 --separate-stderr reported_calls step
  assert_equal "$output $stderr" 'step 16384 '
  assert_equal "$(sledtrace export --format=chrome trace.sled | grep -c '"ph":"i"')" $((40000 - 16384))
  use abyss
  run -0 --separate-stderr reported_calls step
  assert_contains "$stderr" 'an event was nested more than 16384 deep'
}

@test "text metadata with a length of 0 or -1 runs to its NUL" {
  use texts
  assert_equal "$(annotations value)" $'no length\nnone either\nunknown\ncut'
}

@test "a domain has one frame: no id ends it, its own id does not restart it, and another's does" {
  use frames
  assert_equal "$(annotations kind name | grep -v ^task_end | xargs)" "frame_begin app frame_end app \
task_begin again frame_begin app task_begin another frame_end app frame_begin app frame_end app"
}
