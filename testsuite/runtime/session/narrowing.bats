#!/usr/bin/env bats
# under, depth, min_time and budget.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/session/phases.c -lsled
  compile "$BATS_FILE_TMPDIR/slow.so" support/collectors/slow_collector.c -shared -fPIC
}

# collect_slowly OPTIONS SCENARIO
collect_slowly() {
  SLED_OPTIONS="mode=itt $1" INTEL_LIBITTNOTIFY64=$BATS_FILE_TMPDIR/slow.so run -0 --separate-stderr ./app "$2"
}

# assert_narrowed OPTION… <<PATHS
assert_narrowed() {
  local paths mode
  paths=$(cat)
  for mode in trace flight profile; do
    trace mode=$mode "$@" -- subsystems
    assert_call_paths <<<"$paths"
    sledtrace info --check trace.sled
  done
  collect "$@" -- subsystems
  assert_collected <<<"$paths"
}

@test "under records only inside those functions, even when they are left by longjmp" {
  assert_narrowed under=query <<'PATHS'
query 20000
query;parse 20000
query;parse;tiny 40000
PATHS
}

@test "depth records only so deep" {
  assert_narrowed depth=3 <<'PATHS'
main 1
main;subsystems 1
main;subsystems;parse 20000
main;subsystems;query 20000
PATHS
}

@test "with under, depth counts from there" {
  assert_narrowed under=query depth=2 <<<$'query 20000\nquery;parse 20000'
}

@test "min_time keeps the slow calls and their callers, in a small file or ring" {
  for options in mode=trace 'mode=flight buffer=64K'; do
    # shellcheck disable=SC2086 # two options
    trace $options min_time=200ms -- rarely_slow
    assert_equal "$(reported_calls 'main|nap')" $'main 1\nnap 2'
    # A short call that spans a carry in the clock's low half is kept.
    (($(sledtrace export --format=folded --weight=calls trace.sled | awk '{ n += $2 } END { print n }') <= 10))
    (($(stat -c %s trace.sled) < 200000))
    sledtrace info --check trace.sled
  done
}

@test "a budget drops the hot function of each phase, and keeps their callers and what was named" {
  for mode in trace flight; do
    trace mode=$mode budget=5% args=named -- two_phases
    run -0 --separate-stderr sledtrace report trace.sled
    assert_contains "$stderr" partial
    assert_equal "$(grep -E 'tiny|request|named' <<<"$output" | grep -F partial | grep -oE '[a-z_]*tiny' | sort)" \
      $'other_tiny\ntiny'
    assert_equal "$(reported_calls 'request|named')" $'named 50000\nrequest 101'
    (($(call_paths | awk '/tiny/ { n += $NF } END { print n }') < 500000))
    sledtrace info --check --allow=incomplete trace.sled
  done
}

@test "a budget drops nothing that keep names, and still drops the rest" {
  trace mode=profile budget=5% 'keep=other_*,nothing' -- two_phases 2>messages
  assert_equal "$(reported_calls other_tiny)" 'other_tiny 2500000'
  (($(call_paths | awk '/;tiny/ { n += $NF } END { print n }') < 500000))
  assert_contains "$(<messages)" nothing
}

@test "a budget holds in a profile, and under a collector with its tasks balanced" {
  trace mode=profile budget=5% -- two_phases
  call_paths >trace.paths
  collect budget=5% -- two_phases
  collected >itt.paths
  for paths in trace.paths itt.paths; do
    assert_equal "$(grep -vE ';request;[a-z_]*(tiny|named)[^;]* [0-9]+$' $paths)" \
      $'main 1\nmain;two_phases 1\nmain;two_phases;request 101'
    (($(awk '/tiny/ { n += $NF } END { print n }' $paths) < 500000))
  done
}

@test "under a collector, a budget drops a hot function that depth hides" {
  collect budget=5% depth=3 -- hidden
}

@test "under a collector, a call that is open as the budget drops its function ends where it returns" {
  collect budget=5% -- dropped_while_open
  assert_equal "$(collected | grep -v ';open_and_hot;open_and_hot ')" 'main 1
main;dropped_while_open 1
main;dropped_while_open;afterwards 1
main;dropped_while_open;open_and_hot 1
main;dropped_while_open;open_and_hot;named 1'
}

@test "a function that has cooled is patched again" {
  trace budget=5% -- cools
  assert_equal "$(call_paths | awk '/;parse;tiny/ { print $NF }')" 2
}

@test "with no budget, a run that tracing slowed badly ends by naming the culprit" {
  SLED_OPTIONS='mode=flight output=trace.sled' run -0 --separate-stderr ./app hot
  [[ $stderr =~ 'tracing took much of this run'\''s time, and '(99|100)'% of the calls were to tiny; leave' ]]
  SLED_OPTIONS='mode=flight output=trace.sled' run -0 --separate-stderr ./app nap
  [[ $stderr != *"tracing took"* ]]
}

@test "a budget counts the time that a collector takes to end a task" {
  collect_slowly budget=5% many_sizeable
  [[ $output =~ ended\ ([0-9]+) ]]
  ((BASH_REMATCH[1] > 2 && BASH_REMATCH[1] < 3000))
  assert_equal "$stderr" ''
}

@test "with no budget, a run that a collector slowed badly names the culprit too" {
  for options in '' depth=9; do
    collect_slowly "$options" many_sizeable
    assert_contains "$output" 'ended 12002'
    [[ $stderr =~ 'tracing took much of this run'\''s time, and '(9.|100)'% of the calls were to sizeable; leave' ]]
  done
  collect_slowly '' nap
  assert_equal "$stderr" ''
}

@test "depth and under do not hide a function that slow watches" {
  for option in depth=1 under=parse; do
    trace mode=flight $option slow=nap@100ms -- nap
    assert_equal "$(reported_calls nap trace.sled.snap1)" "nap 1"
  done
  # The first run's snapshot has moved aside with its trace.
  assert_equal "$(echo trace.sled*)" "trace.sled trace.sled.old1 trace.sled.old1.snap1 trace.sled.snap1"
  assert_contains "$(sledtrace report trace.sled trace.sled.snap1 2>&1)" "windows of one recording"
}

@test "one stall under a recursion saves one snapshot" {
  trace mode=flight slow=descend@100ms -- stalls_deep
  assert_equal "$(echo trace.sled.snap*)" trace.sled.snap1
  assert_equal "$(reported_calls descend trace.sled.snap1)" "descend 21"
}
