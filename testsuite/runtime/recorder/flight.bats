#!/usr/bin/env bats
# mode=flight: what the rings keep, and the ways to save them.
# shellcheck disable=SC2154 # bats sets $stderr

load flight

setup_file() {
  build_once runtime/recorder/flight.c -rdynamic -lsled
}

# assert_latest_steps TRACE: of 20,000, with 64K rings. A step and its argument take 32 bytes,
# and the part being filled, an eighth of the ring, may be empty or full.
assert_latest_steps() {
  local kept
  sledtrace info --check --allow=unended "$1"
  arguments step "$1" >numbers
  kept=$(wc -l <numbers)
  ((kept * 32 > 54 * 1024 && kept * 32 <= 72 * 1024)) || fail "$kept steps"
  assert_equal "$(<numbers)" "$(seq $((20000 - kept)) 19999)"
  assert_call_paths "$1" <<<"main;steps;climb;step $kept"
}

@test "at the exit, a crash or SIGKILL, a ring holds the latest calls, under those that began earlier" {
  for ending in 0:exit 139:fault 137:kill; do
    COUNT=20000 THEN=${ending#*:} run "-${ending%:*}" fly buffer=64K args=step -- steps
    assert_files trace.sled
    assert_latest_steps trace.sled
  done
}

@test "a signal saves a snapshot, and says where" {
  COUNT=20000 THEN=signal run -0 --separate-stderr fly buffer=64K args=step signal=USR2 quiet=0 -- steps
  assert_equal "${stderr_lines[0]}" "sled: a snapshot is in trace.sled.snap1"
  assert_files trace.sled trace.sled.snap1
  assert_equal "$(stat -c %a trace.sled.snap1)" 600
  assert_equal "$(arguments step trace.sled.snap1 | tail -1)" 19999
  sledtrace info --check trace.sled.snap1
}

@test "the program's own handler is never replaced, and the conflict is reported" {
  THEN=signal run -0 --separate-stderr fly signal=USR2 -- steps already-handled
  assert_equal "$output" $'handled\ndone'
  assert_equal "$stderr" "sled: the program already handles or ignores the signal in signal=, so it will save no snapshot; choose another, such as RTMIN+4"
  assert_files trace.sled
  THEN=handle run -0 --separate-stderr fly signal=USR2 -- steps
  assert_equal "$output" $'handled\ndone'
  assert_equal "$stderr" "sled: the program took over the signal in signal=, so from then on it saved no snapshot; choose another, such as RTMIN+4"
  assert_files trace.sled
}

@test "sled_snapshot saves beside the trace or where it is told, and destroys nothing" {
  local -x COUNT=20000 THEN=ask
  assert_equal "$(fly buffer=64K args=step -- steps)" $'0\ndone'
  assert_latest_steps trace.sled.snap1
  trace mode=flight -- steps
  assert_files trace.sled trace.sled.old1 trace.sled.old1.snap1 trace.sled.snap1
  assert_equal "$(SNAPSHOT=mine fly buffer=64K args=step -- steps)" $'0\ndone'
  assert_latest_steps mine
  echo precious >notes
  SNAPSHOT=notes run -0 fly -- steps
  assert_equal "$output" $'sled: no snapshot was saved: notes exists and is not a trace; choose another output\n-1\ndone'
  assert_equal "$(<notes)" precious
  run -0 trace -- steps
  assert_equal "$output" $'sled: sled_snapshot: there is no flight recording; start tracing with mode=flight\n-1\ndone'
}

@test "snapshots taken among busy threads and ending ones are all sound" {
  snapshots=$(sized 15 300)
  for options in buffer=64K buffer=512K 'buffer=64K min_time=1ns'; do
    COUNT=$snapshots fly "$options" -- busy
    for ((number = 1; number <= snapshots; number++)); do
      sledtrace info --check trace.sled.snap$number >/dev/null
      call_paths trace.sled.snap$number >paths
      assert_equal "$(grep -vE '^(main(;busy)?|brief(;step)?|spin(;pair(;filler)?)?) ' paths)" ''
      grep -qx "brief;step $number" paths || ((number > 7))
      # Each of two threads may be inside a pair where its window begins, and where it ends.
      awk '/pair /{ pairs = $2 } /filler /{ fillers = $2 } END { exit !(pairs && (fillers - 2 * pairs) ^ 2 <= 16) }' paths
    done
  done
}

@test "so are those taken while pauses make the threads change rings" {
  COUNT=$(sized 20 300) fly buffer=256K -- busy_with_pauses
  sledtrace info --check trace.sled* >/dev/null
}

@test "a window knows 511 calls that began before it, and shows any others as unknown" {
  for depth in 509 510; do
    COUNT=$depth run -137 fly buffer=512K -- deep
    call_paths >>paths
  done
  assert_equal "$(sed -E 's/(descend;){509}/509;/; s/ [0-9]+$//' paths)" $'main;deep;509;step\nmain;deep;509;[unknown];step'
}

@test "snapshots count towards max_size, and one that would pass it does not end the recording" {
  COUNT=400 run -0 --separate-stderr fly buffer=64K max_size=128K -- asks_often
  assert_equal "$(uniq <<<"$output")" $'0\n-1\ndone'
  assert_equal "$(uniq <<<"$stderr")" "sled: no snapshot was saved: it would pass max_size; raise that"
  (($(cat trace.sled* | wc -c) <= 128 * 1024))
  sledtrace info --check trace.sled
  assert_equal "$(reported_calls step)" "step 1"
}

@test "a ring that does not fit in max_size is reported" {
  run -0 fly max_size=1M -- steps
  assert_equal "$output" $'sled: trace.sled has reached max_size; raise it, or lower buffer=, which each thread takes. Tracing stops here.\ndone'
  assert_equal "$(info state)" incomplete
}

# qemu keeps 250K of each thread that has ended.
# bats test_tags=native
@test "10,000 short threads share one ring, which holds the last of them" {
  COUNT=10000 fly args=step -- relay
  sledtrace info --check trace.sled
  # Main's ring and theirs, and each thread's name.
  (($(stat -c %s trace.sled) < 2 * 4200 * 1024 + 100 * 10000))
  assert_equal "$(arguments step | sort -n)" "$(seq $((10000 - 64)) 9999)"
}

@test "calls made during pauses do not push others out of the ring" {
  fly args=step -- pauses
  sledtrace info --check trace.sled
  assert_equal "$(arguments step)" "$(seq 0 49)"
  assert_equal "$(reported_calls filler)" ""
}

@test "the file does not grow with the run" {
  COUNT=10 fly buffer=64K -- steps
  size=$(stat -c %s trace.sled)
  COUNT=5000000 fly buffer=64K -- steps
  # A few readings of the clock.
  (($(stat -c %s trace.sled) - size < 1024))
}

@test "slow, signal or buffer alone chooses mode=flight, and other modes report them as ignored" {
  for option in slow=handle@1s signal=RTMIN+4 buffer=1M; do
    THEN=ask SLED_OPTIONS="$option output=trace.sled quiet=1" run -0 ./app steps
    assert_equal "$output" $'0\ndone'
    run -0 trace $option -- steps
    assert_equal "$output" "sled: option '${option%=*}' is ignored without mode=flight"$'\ndone'
  done
  for option in slow=handle@1s signal=USR1 buffer=1M max_snapshots=1 args=step min_time=1s; do
    run -0 trace mode=profile $option -- steps
    assert_equal "$output" "sled: option '${option%=*}' is ignored with mode=profile"$'\ndone'
    assert_equal "$(reported_calls step)" "step 1"
  done
}

@test "a bad value is named with its remedy, and the program runs untraced" {
  while IFS='|' read -r option advice; do
    run -0 fly "$option" -- steps
    assert_equal "$output" "sled: bad value '${option#*=}' for ${option%=*}; $advice. Running untraced."$'\ndone'
    [ ! -e trace.sled ]
  done <<CASES
slow=handle|give each function with a time, as in slow=handle_request@30ms
slow=@3ms|give each function with a time, as in slow=handle_request@30ms
slow=a@3ms,b|give each function with a time, as in slow=handle_request@30ms
slow=handle@30|give a time with its unit, such as 500ns, 20us, 30ms or 2s
slow=|give 1 to 31 of GLOB@TIME,...
args=|give function names or globs, as in args=parse*,main
buffer=4|give at least 64K
buffer=5G|give at most 4G
buffer=big|give a size such as 500K, 64M or 2G
max_snapshots=0|give a whole number, from 1
signal=KILL|use USR1, USR2, HUP, QUIT, PWR, URG, WINCH, RTMIN+N or RTMAX-N
signal=RTMIN+99|use USR1, USR2, HUP, QUIT, PWR, URG, WINCH, RTMIN+N or RTMAX-N
CASES
}
