#!/usr/bin/env bats
# The traces of a process tree are read on one clock.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build tools/sledtrace/relay.c
}

setup() {
  need jq
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR/app" .
}

# relay CLOCK CLOCK-AFTER-EXEC: writes three traces, and the program's own readings to ./readings.
relay() {
  local options="mode=trace quiet=1 args=turn output=traces/"
  mkdir traces
  SLED_OPTIONS="$options $1" ./app "$options $2" >readings
  assert_equal "$(find traces -type f | wc -l)" 3
}

assert_one_clock() {
  sledtrace tree --calls --format=json traces/* 2>notices |
    jq 'map(select(.function == "turn")) | sort_by(.start_ns)' >turns
  assert_equal "$(jq -r '.[].argument' turns)" "$(seq 0 39)"
  assert_equal "$(grep -c 'different boots' notices)" 0
  # Some one offset puts every reading inside its call.
  jq -r '.[] | "\(.start_ns) \(.start_ns + .total_ns)"' turns | paste - readings | {
    local least=0 most=$((1 << 62))
    while read -r start end _ reading; do
      least=$((reading - end > least ? reading - end : least))
      most=$((reading - start < most ? reading - start : most))
    done
    [ "$least" -le "$most" ] || fail "the clocks disagree by $((least - most)) ns"
  }
}

@test "a parent, its child and the program that it runs take turns on one clock" {
  relay '' ''
  assert_one_clock
}

@test "they do so with clock=monotonic" {
  relay clock=monotonic clock=monotonic
  assert_one_clock
}

@test "they do so when one has clock=monotonic and the others the counter" {
  relay '' clock=monotonic
  assert_one_clock
}

@test "a time range is the same moment in every process" {
  relay '' clock=monotonic
  assert_one_clock
  run -0 --separate-stderr sledtrace tree --calls --format=json --under=turn traces/* \
    --from="$(jq '.[18].start_ns' turns)ns" --to="$(jq '.[24].start_ns' turns)ns"
  assert_equal "$(jq -r 'sort_by(.start_ns)[].argument' <<<"$output")" "$(seq 18 23)"
}

@test "traces of different boots draw a warning" {
  relay '' ''
  local all=(traces/*) at
  at=$(grep -abo "$(head -c15 /proc/sys/kernel/random/boot_id)" "${all[0]}" | cut -d: -f1)
  printf x | dd of="${all[0]}" bs=1 seek="$at" conv=notrunc status=none
  run -0 --separate-stderr sledtrace report "${all[@]}"
  assert_equal "$(grep boots <<<"$stderr")" "sledtrace: ${all[0]} and ${all[1]} are from different \
boots or machines, so their durations hold but their times cannot be compared; for a timeline, give \
one at a time"
}
