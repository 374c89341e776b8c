#!/usr/bin/env bats
# Reading flight recordings, profiles, arguments, min_time and the budget's drops.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load ../../support/shell/written_traces

LATEST='note: a flight recording holds only the latest stretch of each thread'

# info FILTER: of trace.sled's JSON.
info() {
  sledtrace info --format=json trace.sled 2>/dev/null | jq -c ".[0] | $1"
}

@test "what several snapshots of one recording have in common is said once" {
  local name
  for name in a b c; do
    write $name <<<'flight events 1 1 0 0  in 2 10 out 2 20  ending 7 100 0'
  done
  write d <<<'flight events 1 1 0 0  in 2 10 out 2 20  ending 4 100 0'
  run -0 --separate-stderr sledtrace slowest f a b c d
  assert_equal "$stderr" "sledtrace: a: $LATEST; likewise in 3 more
sledtrace: d: incomplete: tracing stopped early because the disk was nearly full"
}

@test "a ring is read from its last gap, in any order, and a buffer beats a slot of its number" {
  write <<'TRACE'
flight
buffer 1 9 0 1  open 1 0 70 in 4 75 out 4 80 out 1 100
slot 1 9 0 1  open 1 0 70
slot 1 5 0 1  open 1 0 10 in 4 11 out 4 12
chunk 0 word 0 word 0 word 0
slot 2 3 0 1  open 4 0 20 out 4 25
slot 1 8 0 2  open 1 0 50 open 2 1 50 out 2 70 word 0 in 4 1 in 4 2 in 4 3
slot 1 7 0 2  open 1 0 40 open 2 1 40 in 3 45 out 3 50
ending 1 100 0
TRACE
  assert_prints tree trace.sled <<'TEXT'
calls  total   self  function
    0  60 ns  25 ns  main  [inherited]
    0  30 ns  25 ns    f  [inherited]
    1   5 ns   5 ns      g
    1   5 ns   5 ns    h
    0   5 ns   5 ns  h  [inherited]
TEXT
  assert_notices "$LATEST"
  assert_equal "$(info '[.mode, .state, .threads[].reach_ns]')" '["flight","whole",60,80]'
  run -0 sledtrace info --check trace.sled
  assert_equal "$output" ''
}

@test "open calls that a chunk had no room to state are unknown" {
  write <<<'flight slot 1 4 0 3  open 1 0 10 in 4 20 out 4 30 out 3 40 out 2 50 in 4 60 out 4 70
    ending 1 70 0'
  assert_paths <<<$'main;[unknown];h 1\nmain;h 1'
  assert_notices "$LATEST"
}

@test "a snapshot names its trigger, and open calls are not timed through the saving" {
  write <<'TRACE'
flight
events 2 6 0 1  open 1 0 10 in 2 20 out 2 50 in 3 55
events 1 1 0 0  in 4 30
trigger 1 2 2 20 50 ending 7 900 0
TRACE
  assert_totals <<<$'main,0,45,15\nf,1,30,30\nh,1,20,20\ng,1,0,0'
  assert_equal "$(info '[.trigger, .triggered_ns, .slow_call, .slow_tid, .slow_time_ns, .state]')" \
    '["slow call",50,"f",101,30,"whole"]'
}

@test "a damaged chunk inside a snapshot is named" {
  write <<<'flight events 1 4 0 0 in 2 1 out 2 2  events 1 5 0 0 in 3 3 out 3 4 tear 4
    events 1 6 0 0 in 4 5 out 4 6 ending 7 9 0'
  assert_paths <<<$'f 1\nh 1'
  assert_contains "$stderr" 'fail their check'
}

@test "a fiber that is left in a flight recording is suspended, and gives no duration" {
  write <<<'flight slot 1 1 0 0  in 1 0 close 1 10 in 2 10 close 1 30 open 1 0 30 out 1 50
    ending 1 50 0'
  assert_prints report trace.sled <<'TEXT'
calls  total   self  min  p50  p90  p99  max  function
    1  30 ns  30 ns    -    -    -    -    -  main  [inherited, suspended]
    1  20 ns  20 ns    -    -    -    -    -  f  [suspended]
TEXT
  assert_equal "$(sledtrace report --format=json trace.sled | jq -c 'map(.p50_ns)')" '[null,null]'
}

@test "min_time applies to a buffer that was never saved" {
  write <<<'min_time 10 buffer 1 1 0 0  in 1 0 in 2 1 in 3 2 out 3 3 out 2 10 in 4 20 out 4 30 in 2 31'
  assert_paths <<<$'main 1\nmain;h 1\nmain;f 1'
  assert_equal "$(info .min_time_ns)" 10
}

@test "arguments are shown call by call, and stay with a call that outlives a task" {
  write_annotated <<'TRACE'
events 1 1 0 0  begin 2 0 in 1 0 argument 42 in 2 10 argument -1 out 2 20 in 3 20 out 3 30 end 1 40
  out 1 50 in 4 60 argument 0x7ffc00001000 out 4 70
ending 1 70 0
TRACE
  assert_equal "$(sledtrace tree --calls trace.sled | grep arg= | cut -c30-)" \
    "$(printf '%s\n' '  main  arg=42 {' '    f  arg=-1' '  } main  arg=42  [goes on]' \
      'main  arg=42  [continued]' 'h  arg=0x7ffc00001000')"
  assert_equal "$(sledtrace tree --calls --format=json trace.sled | jq -c 'map(.argument)')" \
    '["-1",null,"42",null,"42","0x7ffc00001000"]'
  assert_equal "$(sledtrace export --format=chrome trace.sled |
    jq -c '[.traceEvents[].args.argument | values]')" '["-1","42","42","0x7ffc00001000"]'
}

write_profile() {
  write <<'TRACE'
profile
node 1 0 1 1 100 40 -1 0
node 2 1 2 2 60 30 20 40  took 2 20 1 took 2 40 1
node 3 2 3 1 30 20 30 30  took 3 30 1
node 4 3 2 1 10 10 10 10  took 4 10 1
node 5 0 1 1 7 7 7 7  took 5 7 1
buffer 1 6 0 1  open 1 0 100 in 2 105 out 2 120 out 1 130
ending 1 130 0
TRACE
}

@test "a profile's nodes and unsaved buffers add up, and recursion counts once" {
  write_profile
  assert_prints report --format=csv trace.sled <<'CSV'
function,calls,total_ns,self_ns,min_ns,p50_ns,p90_ns,p99_ns,max_ns
main,2,137,62,7,7,7,7,7
f,4,75,55,10,15,40,40,40
g,1,30,20,30,30,30,30,30
CSV
  assert_prints tree trace.sled <<'TEXT'
calls   total   self  function
    2  137 ns  62 ns  main
    3   75 ns  45 ns    f
    1   30 ns  20 ns      g
    1   10 ns  10 ns        f
TEXT
  assert_paths <<<$'main 2\nmain;f 3\nmain;f;g 1\nmain;f;g;f 1'
  assert_notices
  assert_equal "$(info '[.mode, .calls, .state]')" '["profile",7,"whole"]'
}

@test "a profile's percentiles are within 1%, and its extremes exact" {
  write <<<'profile node 1 0 2 1000000002 9 9 77 999999
    took 1 77 1 took 1 1024 600000000 took 1 33791 400000000 took 1 999999 1 ending 1 9 0'
  sledtrace report --format=json trace.sled | jq -e '.[0] | .min_ns == 77 and .max_ns == 999999 and
    (.p50_ns / 1024 - 1 | fabs) < 0.01 and (.p99_ns / 33791 - 1 | fabs) < 0.01'
}

@test "what needs single calls refuses a profile, and writes nothing" {
  write_profile
  echo kept >out
  for command in 'tree --calls --format=csv' annotations 'export --format=chrome -o out'; do
    # shellcheck disable=SC2086 # it is several words
    run -1 --separate-stderr sledtrace $command trace.sled
    assert_equal "$output$(<out)" kept
    assert_contains "$stderr" 'record with mode=trace or mode=flight'
  done
}

@test "a profile that was full, killed in an update or damaged says so" {
  write <<<'profile node 1 0 1 1 50 20 -1 0 node 2 0xffffffff 2 3 30 10 -1 0
    node 3 0xffffffff 3 4 20 20 -1 0 node 4 9 4 1 1 1 -1 0 ending 1 50 12'
  assert_prints tree trace.sled <<'TEXT'
calls  total   self  function
    1  50 ns  20 ns  main
    0  30 ns   0 ns  [other paths]
    3  30 ns  10 ns    f
    4  20 ns  20 ns    g
TEXT
  assert_contains "$stderr" 'incomplete: the profile was full'
  assert_contains "$stderr" 'incomplete: the profile ended in the middle of an update, so up to 12 '
  assert_contains "$stderr" 'damaged: the call paths at byte '
}

@test "a dropped call ends when it was dropped, but not before the previous event" {
  for mode in '' flight; do
    write <<TRACE
$mode drop 2 25 restore 2 200 drop 3 305 restore 3 350 drop 4 510
events 1 1 0 0  in 1 0 in 2 10 out 2 12 in 2 20 close 1 100
  in 3 300 in 2 310 out 2 320 unwind 1 400 in 4 500
ending 1 900 0
TRACE
    assert_prints report --format=csv trace.sled <<'CSV'
function,calls,total_ns,self_ns,min_ns,p50_ns,p90_ns,p99_ns,max_ns,marks
main,1,900,863,900,900,900,900,900,unfinished
g [partial],1,20,10,,,,,,"unpatched, partial"
f [partial],3,17,17,2,2,10,10,10,"unpatched, partial"
h [partial],1,10,10,,,,,,"unpatched, partial"
CSV
  done
}

@test "drops take one line, are listed by info, and are marked in every form" {
  write <<<'drop 1 5 drop 2 5 drop 3 5 drop 4 6 restore 2 7 drop 2 8
    events 1 1 0 0 in 2 1 out 2 2 ending 1 9 0'
  assert_paths <<<'f [partial] 1'
  assert_notices "incomplete: the budget dropped main, f, g and 1 more, so their figures are \
partial; 'sledtrace info' says when"
  assert_equal "$(info '.dropped | map([.[]])')" \
    '[[5,null,"main"],[5,7,"f"],[8,null,"f"],[5,null,"g"],[6,null,"h"]]'
  for command in report tree; do
    assert_contains "$(sledtrace $command trace.sled)" 'f  [partial]'
    assert_equal "$(sledtrace $command --format=json trace.sled | jq -c 'map([.function, .marks])')" \
      '[["f","partial"]]'
  done
}

# ./app calls tiny from spin a million times, and the last call sleeps; or, given a file to
# create, it goes on until it is killed.
build_spinner() {
  cat >spinner.c <<'C'
#include <stdio.h>
#include <unistd.h>
__attribute__((noipa)) void tiny(int nap) { if (nap) usleep(200000); }
__attribute__((noipa)) void spin(int nap) { for (int i = 1000000; i--;) tiny(nap && !i); }
int main(int count, char **words) {
  spin(count == 1);
  if (count == 1) return 0;
  fclose(fopen(words[1], "w"));
  for (alarm(60);;) spin(0);
}
C
  build spinner.c -O1
}

@test "in a real run, the time after a drop is the caller's, in every mode" {
  build_spinner
  for mode in trace flight profile; do
    trace mode=$mode budget=5%
    sledtrace report --format=json trace.sled >rows
    jq -e 'INDEX(.function) | (.tiny.marks | contains("partial")) and .spin.self_ns > 190000000' rows
  done
}

@test "a ring or profile that is being written is read without damage or impossible paths" {
  build_spinner
  for mode in flight profile; do
    SLED_OPTIONS="mode=$mode output=$mode.sled" ./app $mode.ready 3>&- &
    until [ -e $mode.ready ]; do sleep 0.02; done
    for _ in 1 2 3 4 5; do call_paths $mode.sled; done >paths 2>notices
    kill $!
    grep -qE '^main;spin;tiny [0-9]+$' paths
    assert_equal "$(grep -vE '^main(;spin(;tiny)?)? [0-9]+$' paths)" ''
    assert_equal "$(grep -v "$LATEST" notices | sort -u)" \
      "sledtrace: $mode.sled: unended: the process is still writing it"
  done
}

@test "info abridges a long list of dropped functions, but not in JSON" {
  {
    echo 'module 10 200 cd34 /lib/many.so'
    for id in {10..119}; do echo "function $id $id f$id"; done
    for id in {10..119}; do echo "drop $id 20"; done
    echo 'drop 2 10 restore 119 30 events 1 1 0 0  in 1 0 out 1 40 ending 1 50 0'
  } | write
  assert_equal "$(sledtrace info trace.sled 2>/dev/null | sed -n '/^dropped/,$p')" "\
dropped  restored  function
  10 ns         -  f
  20 ns     30 ns  f119
  20 ns         -  f10
  20 ns         -  f11
  20 ns         -  f12
  20 ns         -  [106 more; --format=json lists them]"
  assert_equal "$(sledtrace info --format=json trace.sled 2>/dev/null | jq '.[0].dropped | length')" 111
}
