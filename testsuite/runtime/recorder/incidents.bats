#!/usr/bin/env bats
# Slow calls that overlap share one snapshot, and retain= says which snapshots stay.
# shellcheck disable=SC2154 # bats sets $stderr

load flight

setup_file() {
  build_once runtime/recorder/incidents.c -rdynamic
}

# numbers TRACE: of the calls of handle, in order of size.
numbers() {
  arguments handle "$1" | sort -n | xargs
}

# triggers: for each snapshot, the number of the call that set it off, in order of size.
triggers() {
  local snapshot ns
  for snapshot in trace.sled.snap*; do
    sledtrace info --check "$snapshot" >/dev/null
    ns=$(sledtrace info --format=json "$snapshot" 2>/dev/null | jq '.. | objects | .slow_time_ns // empty')
    sledtrace slowest --top=100 --format=json handle "$snapshot" 2>/dev/null |
      jq --argjson ns "$ns" 'map(select(.marks == "")) | min_by(.total_ns + .stalled_ns - $ns | fabs) | .argument | tonumber'
  done | sort -n | xargs
}

@test "a stall of six threads is one snapshot, with each call whole and what the lock's holder did" {
  run -0 --separate-stderr fly slow=handle@20ms buffer=64K quiet=0 -- two_stalls
  assert_files trace.sled trace.sled.snap{1,2}
  assert_equal "$(grep -c 'the worst of 6 slow calls that overlap; the snapshot is in trace.sled.snap.$' <<<"$stderr")" 2
  assert_equal "$(triggers)" '3 9'
  assert_contains "$(numbers trace.sled.snap1)" '0 1 2 3 4 5'
  assert_contains "$(numbers trace.sled.snap2)" '6 7 8 9 10 11'
  assert_equal "$(reported_calls 'evict|step' trace.sled.snap1)" $'evict 1\nstep 600'
}

@test "a call that ends after its incident was saved joins that snapshot, even at max_snapshots" {
  run -0 fly slow=handle@10ms buffer=64K max_snapshots=1 -- straggles
  assert_equal "$output" 'done'
  assert_files trace.sled trace.sled.snap1
  assert_equal "$(triggers), $(numbers trace.sled.snap1)" '0, 0 11 12 13'
  assert_contains "$(sledtrace report trace.sled.snap1 2>&1)" 'went round its ring during the incident'
  assert_equal "$(echo .sled*)" '.sled*'
}

@test "a snapshot that is waiting for other calls is saved at the exit" {
  fly slow=handle@10ms -- exits_early
  assert_equal "$(triggers)" 11
}

@test "calls that overlap for ever still get a snapshot" {
  fly slow=handle@10ms -- overload
  assert_files trace.sled trace.sled.snap1
  sledtrace info --check trace.sled.snap1
}

@test "retain= keeps the first, the latest or the slowest" {
  for each in 'first 20 150' 'latest 5 6' 'slowest 150 250'; do
    TIMES=20,150,7,250,8,5,6 run -0 fly slow=handle@4ms max_snapshots=2 "retain=${each%% *}" -- series
    assert_files trace.sled trace.sled.snap{1,2}
    assert_equal "$(triggers)" "${each#* }"
  done
}

@test "a file that has taken a snapshot's name is not replaced" {
  TIMES=5,swap,40 fly slow=handle@4ms max_snapshots=1 retain=latest -- series
  assert_equal "$(<trace.sled.snap1)" precious
  assert_equal "$(numbers trace.sled.snap2)" '5 40'
}

@test "replacing gives back the old file's share of max_size, and begins when that is used up" {
  TIMES=fill,5,6,7,8,9,10,11,12,13,14,15,60 run -0 fly slow=handle@4ms buffer=64K max_size=400K retain=latest -- series
  assert_equal "$output" 'done'
  (($(cat trace.sled* | wc -c) <= 400 * 1024))
  assert_equal "$(triggers | awk '{ print $NF }')" 60
}

@test "the slowest takes the space of several lesser snapshots, and the next run moves all aside" {
  TIMES=5,6,7,8,9,10,11,12,13,14,15,16,fill,400 run -0 fly slow=handle@4ms buffer=64K max_size=196K retain=slowest -- series
  assert_equal "$output" 'done'
  (($(cat trace.sled* | wc -c) <= 196 * 1024))
  assert_equal "$(triggers | awk '{ print $NF }')" 400
  TIMES=0 trace mode=flight -- series
  assert_equal "$(echo trace.sled.snap*)" 'trace.sled.snap*'
}

@test "a stream of slow calls replaces files only at a bounded rate, and the latest still stays" {
  SECONDS=0
  COUNT=150 run -0 --separate-stderr fly slow=handle@1ms max_snapshots=1 retain=latest quiet=0 -- stream
  # The first, a burst of 33, one a second, and the last two.
  (($(grep -c 'the snapshot is in' <<<"$stderr") <= 37 + SECONDS))
  assert_equal "$(arguments handle trace.sled.snap1 | tail -1)" 3
}
