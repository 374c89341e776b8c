#!/usr/bin/env bats
# stuck= saves a snapshot while a call is still open.
# shellcheck disable=SC2154 # bats sets $stderr

load flight

setup_file() {
  build_once runtime/recorder/stuck.c -lsled
}

# watch OPTIONS SCENARIO: with no mode named.
watch() {
  rm -f trace.sled*
  SLED_OPTIONS="output=trace.sled $1" ./app "$2"
}

# field NAME TRACE: as a number or a bare string.
field() {
  sledtrace info --format=json "$2" 2>/dev/null | jq -r --arg name "$1" '.. | objects | .[$name] // empty'
}

# paths TRACE: without their counts.
paths() {
  call_paths "$1" 2>/dev/null | cut -d' ' -f1
}

@test "each stuck call gets one snapshot, which names it, its thread and how long it was open" {
  run -0 --separate-stderr watch stuck=handle@50ms twice
  [[ ${stderr_lines[0]} =~ ^'sled: handle has been open for '[0-9.]+' '(ms|s)" in thread $output; the snapshot is in trace.sled.snap1"$ ]]
  assert_files trace.sled trace.sled.snap{1,2}
  sledtrace info --check trace.sled.snap1
  assert_equal "$(info trigger trace.sled.snap1)" 'stuck call'
  assert_equal "$(field stuck_call trace.sled.snap1) $(field stuck_tid trace.sled.snap1)" "handle $output"
  (($(field stuck_time_ns trace.sled.snap1) >= 49500000))
  assert_equal "$(call_paths trace.sled.snap1)" $'twice 1\ntwice;handle 1001\ntwice;handle;blocks 1'
  assert_equal "$(arguments handle trace.sled.snap2 | tail -2)" $'1\n2'
}

@test "a recursion is one stuck call, and three threads that are stuck together are one incident" {
  watch stuck=handle@50ms recursion
  assert_files trace.sled trace.sled.snap1
  run -0 --separate-stderr watch stuck=handle@50ms threads
  assert_files trace.sled trace.sled.snap1
  grep -x "$(field stuck_tid trace.sled.snap1)" <<<"$output"
  assert_contains "$stderr" 'the first of 3 stuck calls that overlap; the snapshot is in trace.sled.snap1'
  assert_contains "$(call_paths trace.sled.snap1)" 'worker;handle;blocks 3'
}

@test "the call and its callers are in the snapshot when the ring has wrapped" {
  run -0 watch 'stuck=handle@200ms buffer=64K' wraps
  assert_contains "$output" 'the ring was too small to hold the start of the stuck call'
  assert_contains "$(paths trace.sled.snap1)" 'wraps;handle;spins;step'
  (($(sledtrace report --format=csv trace.sled.snap1 2>/dev/null |
    awk -F, '$1 == "handle" { print $3 }') >= 199000000))
}

@test "calls that have ended are not stuck" {
  watch stuck=handle@400ms ended
  assert_files trace.sled
}

# bats test_tags=x86_64
@test "nor is one that has returned through code without sleds" {
  watch stuck=naps@400ms jumped_and_ended
  assert_files trace.sled
}

@test "a call that has jumped to code without sleds is caught, and marked" {
  run -0 watch stuck=naps@50ms jumped
  assert_contains "$output" 'naps may have been open for'
  assert_equal "$(field stuck_marks trace.sled.snap1)" 'may have ended'
}

@test "a call on a fiber is caught once, whether the fiber waits or runs" {
  run -0 watch stuck=handle@100ms fibers
  assert_files trace.sled trace.sled.snap{1,2}
  assert_contains "$(sledtrace info trace.sled.snap1 2>&1)" 'left in yields < handle < fiber_main'
  assert_contains "$(paths trace.sled.snap2)" 'fiber_main;handle;blocks'
}

@test "max_snapshots holds" {
  run -0 watch 'stuck=handle@50ms max_snapshots=2' too_many
  assert_files trace.sled trace.sled.snap{1,2}
  assert_contains "$output" 'max_snapshots=2 is reached, so slow=, stuck= and signal= save no more'
}

@test "slow= on the same call saves that snapshot again at its end" {
  run -0 watch 'stuck=handle@50ms slow=handle@20ms' once
  [[ $output =~ 'handle has been open for '.*'snap1'.*'handle took '.*'snap1' ]]
  assert_files trace.sled trace.sled.snap1
  assert_equal "$(info trigger trace.sled.snap1)" 'slow call'
  (($(field slow_time_ns trace.sled.snap1) >= 249000000))
}

@test "no narrowing hides the watched function, and the budget keeps it" {
  for each in once:{only=step,depth=1,under=step,min_time=10s} frequent:budget=1%; do
    watch "stuck=handle@300ms ${each#*:}" "${each%%:*}"
    assert_equal "$(field stuck_call trace.sled.snap1)" handle
    assert_contains "$(paths trace.sled.snap1)" handle
  done
}

@test "a forked child is watched" {
  watch stuck=handle@50ms forks
  assert_contains "$(paths trace.sled.*.snap1)" 'forks;once;handle;blocks'
}

@test "the snapshot is saved while malloc, the loader and stderr are locked" {
  watch stuck=handle@50ms wedged
  assert_contains "$(paths trace.sled.snap1)" 'wedged;handle;holds_locks'
}

# bats test_tags=native,x86_64
@test "a call that was open before the start counts from then, even on a thread with no event" {
  for each in 'late late;handle;starts;blocks' 'silent hangs;handle;signals_and_waits'; do
    rm -f trace.sled*
    run -0 ./app "${each% *}"
    [[ $output =~ 'handle has been open for at least '.*' in thread '([0-9]+) ]]
    assert_equal "$(field stuck_tid trace.sled.snap1)" "${BASH_REMATCH[1]}"
    assert_files trace.sled trace.sled.snap1
    assert_equal "$(field stuck_marks trace.sled.snap1)" 'at least'
    assert_contains "$(sledtrace export --format=folded trace.sled.snap1)" "${each#* }"
  done
}

@test "a process that never exits still warns of a glob that matches nothing" {
  SLED_OPTIONS='stuck=handel@1s output=trace.sled' ./app once 2>errors 3>&- &
  for _ in {1..200}; do
    [ ! -s errors ] || break
    sleep 0.1
  done
  kill $!
  assert_contains "$(<errors)" "stuck=handel@1s matches no function so far (did you mean 'handle'?)"
}

@test "mistakes are reported" {
  run -0 watch stuck=handel@1s,naps@100s jumped
  assert_contains "$output" "stuck=handel@1s matched no function (did you mean 'handle'?)"
  run -2 watch stuck=handle none
  assert_contains "$output" 'as in stuck=handle_request@30ms'
}
