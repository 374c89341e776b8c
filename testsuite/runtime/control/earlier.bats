#!/usr/bin/env bats
# Calls that were already open when tracing started.
# bats file_tags=x86_64
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/sled

MODES=(trace flight profile)

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local common=(runtime/control/earlier.c -fplugin="$PLUGIN" -D_GNU_SOURCE -lsled -pthread)
  compile stripped "${common[@]}" -s
  compile plain "${common[@]}" -O0
  compile framed "${common[@]}" -fno-omit-frame-pointer
}

# play SCENE [OPTION…]: runs the build that BUILD names.
play() {
  START="output=trace.sled quiet=1 ${*:2}" "$BATS_FILE_TMPDIR/${BUILD:-stripped}" "$1"
}

# Each path of the tree with its calls, and a * if it is marked as begun earlier.
paths() {
  sledtrace tree "${1:-trace.sled}" | awk 'NR > 1 {
    match($0, /s  +[^ ]+ +.?s  +/); rest = substr($0, RSTART + RLENGTH)
    indent = RSTART + RLENGTH; if (!margin) margin = indent
    depth = (indent - margin) / 2; split(rest, words, " ")
    path[depth] = (depth ? path[depth - 1] ";" : "") words[1]
    print path[depth], $1 (rest ~ /inherited/ ? "*" : "") }' | LC_ALL=C sort
}

# assert_leaves SCENE [OPTION…] <<PATHS: the counted calls, in each mode and build.
assert_leaves() {
  local expected mode
  expected=$(cat)
  for BUILD in stripped plain framed; do
    for mode in "${MODES[@]}"; do
      echo "$1, $BUILD, $mode"
      play "$@" "mode=$mode"
      assert_call_paths <<<"$expected"
      sledtrace info --check trace.sled >/dev/null
    done
  done
}

@test "open calls lead the paths, are marked, and are never counted or given a duration" {
  for mode in "${MODES[@]}"; do
    play outer "mode=$mode"
    assert_equal "$(paths)" 'main 0*
main;outer 0*
main;outer;inner 0*
main;outer;inner;leaf 2
main;outer;leaf 1'
    assert_equal "$(reported_calls 'inner|leaf')" $'inner 0\nleaf 3'
    assert_equal "$(sledtrace report trace.sled | grep -cE '( +-){5}  inner ')" 1
  done
}

@test "a call whose return is its thread's first event is timed from the start" {
  play returns
  assert_equal "$(paths)" $'main 0*\nmain;returns 0*\nmain;returns;dozes 0*'
  ns=$(sledtrace export --format=folded trace.sled | sed -n 's/^main;returns;dozes //p')
  [ "$ns" -ge 49000000 ]
}

@test "paths pass through libc, cold parts, realigned frames and signal handlers" {
  assert_leaves sorts <<<'main;sorts;compare;inner;leaf 2'
  assert_leaves has_cold_part <<<$'main;has_cold_part;rare;inner;leaf 2\nmain;has_cold_part;leaf 1'
  assert_leaves grows <<<'main;grows;inner;leaf 2'
  for scene in signalled signalled_aside; do
    assert_leaves $scene <<<"main;$scene;handler;inner;leaf 2"$'\n'"main;$scene;leaf 1"
  done
  assert_leaves jumps <<<'main;jumps;leaf 1'
}

@test "a first event that comes as the session ends has its callers too" {
  play restarts
  assert_equal "$(call_paths ./*.sled | cut -d' ' -f1)" 'ticker;ticks;leaf'
}

@test "a deep recursion is found whole" {
  play deep
  assert_call_paths <<<"main;deep$(printf ';descend%.0s' {1..3000});inner;leaf 2"
}

@test "callers that cannot be found are said to be unknown" {
  assert_leaves blind <<<$'[unknown];outer;inner;leaf 2\n[unknown];outer;leaf 1'
  play on_fiber
  assert_call_paths <<<$'[unknown];leaf 1\nouter;inner;leaf 2\nouter;leaf 1'
  play blind depth=2
  assert_contains "$(sledtrace tree trace.sled 2>&1)" 'could not be unwound to its start'
}

@test "the options that choose calls apply to those that were open" {
  assert_leaves outer skip=outer <<<$'main;inner;leaf 2\nmain;leaf 1'
  play outer only=leaf,inner
  assert_call_paths <<<$'inner;leaf 2\nleaf 1'
  play outer under=inner
  assert_call_paths <<<'inner;leaf 2'
  play outer depth=3
  assert_call_paths <<<'main;outer;leaf 1'
}

@test "slow= passes over a call whose start it did not see" {
  play returns slow=dozes@1ms
  assert_equal "$(echo ./*.sled)" ./trace.sled
}

ASLEEP='locker 0*
locker;takes_lock 0*
main 0*
main;hangs 0*
pusher 0*
pusher;pushes 0*
sleeper 0*
sleeper;naps 0*
waker 0*
waker;leaf 1
waker;waits 0*'

@test "threads that sleep throughout are shown where they are, once" {
  for BUILD in stripped plain framed; do
    for mode in "${MODES[@]}"; do
      echo "$BUILD, $mode"
      play hangs "mode=$mode"
      assert_equal "$(paths)" "$ASLEEP"
      sledtrace info --check trace.sled >/dev/null
      assert_equal "$(sledtrace info trace.sled | grep -cE 'locker|pusher|sleeper|waker|cancelled')" 4
    done
    SNAPSHOT=snapshot.sled play hangs mode=flight
    assert_equal "$(paths snapshot.sled)" "$ASLEEP"
  done
}

@test "they are in the trace of a process that was killed" {
  KILL=1 play hangs || true
  assert_equal "$(paths)" "$ASLEEP"
}

@test "a thread that spins with no event is said to be unseen" {
  play spins
  run --separate-stderr sledtrace tree trace.sled
  assert_contains "$stderr" 'kept running but made no traced call, so its open calls are unknown'
  assert_contains "$(sledtrace info trace.sled)" spinner
}

@test "a sleeper's frame of no fixed size is not guessed at" {
  play unframed
  assert_equal "$(paths | grep -v ^main)" $'[unknown] 0\n[unknown];naps_on_array 0*'
}
