#!/usr/bin/env bats
# mode=profile: exact counts and times in bounded memory. Most files check its call paths too.

load ../../support/shell/processes

setup_file() {
  build_once runtime/recorder/profile.c -rdynamic
}

profile() {
  rm -f trace.sled*
  trace mode=profile "$@"
}

# figure FUNCTION COLUMN
figure() {
  sledtrace report --format=csv trace.sled 2>/dev/null |
    awk -F, -v name="$1" -v column="$2" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } $1 == name { print $at[column] }'
}

# assert_between LOW VALUE HIGH PERCENT: with that much to spare.
assert_between() {
  (($1 * (100 - $4) <= $2 * 100 && $2 * 100 <= $3 * (100 + $4))) || fail "$2 is not from $1 to $3"
}

# assert_sum TOTAL PART…: each figure was rounded to a nanosecond.
assert_sum() {
  local parts="${*:2}"
  ((($1 - (${parts// /+})) ** 2 <= $# ** 2)) || fail "$1 is not the sum of $parts"
}

@test "times and percentiles lie within what the program measured itself" {
  profile clock=monotonic -- durations | sed '$d' >bounds
  mapfile -t inside < <(cut -d' ' -f1 bounds | sort -n)
  mapfile -t outside < <(cut -d' ' -f2 bounds | sort -n)
  assert_equal "$(reported_calls 'lasts|leaf')" $'lasts 200\nleaf 60000'
  assert_between "${inside[0]}" "$(figure lasts min_ns)" "${outside[0]}" 0
  assert_between "${inside[199]}" "$(figure lasts max_ns)" "${outside[199]}" 0
  for percent in 50 90 99; do
    assert_between "${inside[2 * percent - 1]}" "$(figure lasts p${percent}_ns)" "${outside[2 * percent - 1]}" 4
  done
  read -r least most < <(awk '{ least += $1; most += $2 } END { printf "%.0f %.0f\n", least, most }' bounds)
  assert_between "$least" "$(figure lasts total_ns)" "$most" 0
}

@test "a call's total is its own time and its callees' totals" {
  profile -- durations
  assert_sum "$(figure durations total_ns)" "$(figure durations self_ns)" "$(figure lasts total_ns)" "$(figure leaf total_ns)"
  assert_sum "$(figure main total_ns)" "$(figure main self_ns)" "$(figure durations total_ns)"
}

@test "200 threads, 8 at a time, are counted exactly and reuse their memory" {
  COUNT=10000 profile -- crowds
  sledtrace info --check trace.sled
  assert_call_paths <<<$'main 1\nmain;crowds 1\nwork 200\nwork;leaf 2000000'
  # Each living thread has buffers of up to 100K, and 64K of figures.
  (($(stat -c %s trace.sled) < 9 * 180 * 1024))
}

@test "a full profile gathers new paths together, and each function's figures stay exact" {
  COUNT=16 profile max_size=4M clock=monotonic -- branches
  assert_equal "$(reported_calls 'left|right')" $'left 131071\nright 131071'
  assert_contains "$(call_paths 2>/dev/null)" '[other paths];left '
  (($(stat -c %s trace.sled) <= 4 << 20))
  total=$(figure branches total_ns)
  assert_sum "$total" "$(figure branches self_ns)" "$(figure left self_ns)" "$(figure right self_ns)"
  # Recursion is not counted twice.
  for name in left right; do assert_between "$(figure $name self_ns)" "$(figure $name total_ns)" "$total" 0; done
}

@test "a hundred times the calls take no more memory or disk, in a profile or a flight recording" {
  for options in mode=profile 'mode=flight buffer=256K'; do
    small=$(COUNT=100000 profile "$options" -- long_run | head -1)
    size=$(stat -c %s trace.sled)
    large=$(COUNT=10000000 profile "$options" -- long_run | head -1)
    # A longer run meets more lengths of call, whose counts can take a profile another block or two.
    ((small > 0 && large - small < 512 && $(stat -c %s trace.sled) - size < 65536))
  done
}

@test "a profile that was paused says so" {
  cat >paused.c <<'C'
#include "traced.h"
#include <sled/sled.h>
TRACED void unseen(void) {}
int main(void) { sled_pause(); unseen(); sled_resume(); return 0; }
C
  build paused.c -lsled
  trace mode=profile
  assert_equal "$(reported_calls 'main|unseen')" "main 1"
  assert_contains "$(sledtrace report trace.sled 2>&1)" "the program paused tracing"
}
