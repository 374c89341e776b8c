#!/usr/bin/env bats
# sledtrace slowest, on traces whose times are known by construction.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load ../../support/shell/written_traces

# Four calls of f. g always takes the most time, but h is what makes the third slow.
write_requests() {
  write <<'TRACE'
events 1 1 0 0  in 1 0
  in 2 0 in 3 5 out 3 105 out 2 110
  in 2 200 in 3 205 out 3 305 out 2 310
  in 2 400 in 3 405 in 4 410 out 4 440 in 4 440 out 4 470 out 3 572 out 2 577
  out 1 600
events 2 1 0 0  in 2 0 in 3 5 out 3 95 out 2 125
ending 1 600 0
TRACE
}

# assert_slowest JQ ARGUMENT… <<LINES: one line for each call.
assert_slowest() {
  need jq
  run -0 --separate-stderr sledtrace slowest --format=json "${@:2}" </dev/null
  assert_equal "$(jq -c ".[] | $1" <<<"$output")" "$(cat)"
}

PATHS='[.paths[] | [(.path | join(";")), .excess_ns]]'

@test "the slowest calls come first, each with the paths where it spent more than is typical" {
  write_requests
  assert_prints slowest f trace.sled <<'TEXT'
1. f took 177 ns
at 0.000000400 s in process 100, thread 100 (app), in trace.sled
a typical call takes 110 ns (the median of 4)
excess    self  typical  calls  typical  path
 60 ns   60 ns     0 ns      2        0  f > g > h
  7 ns  107 ns   100 ns      1        1  f > g

2. f took 125 ns
at 0.000000000 s in process 100, thread 101 (worker), in trace.sled
a typical call takes 110 ns (the median of 4)
excess   self  typical  calls  typical  path
 25 ns  35 ns    10 ns      1        1  f

3. f took 110 ns
at 0.000000000 s in process 100, thread 100 (app), in trace.sled
a typical call takes 110 ns (the median of 4)
it spent no more than that on any path
TEXT
  assert_notices
}

@test "JSON says the same, and --top and --paths limit it" {
  write_requests
  assert_prints slowest --format=json --top=1 --paths=1 f trace.sled <<'JSON'
[
  {"function": "f", "argument": null, "trace": "trace.sled", "pid": 100, "tid": 100, "thread": "app", "start_ns": 400, "total_ns": 177, "stalled_ns": 0, "typical_ns": 110, "whole_calls": 4, "marks": "", "paths": [
    {"path": ["f", "g", "h"], "excess_ns": 60, "self_ns": 60, "typical_self_ns": 0, "calls": 2, "typical_calls": 0, "marks": ""}], "more_paths": 1, "typical_marks": ""}
]
JSON
  run -0 sledtrace slowest --top=1 --paths=1 f trace.sled
  assert_equal "${lines[-1]}" "and 1 more; see --paths"
}

@test "a recursive call is a part of the outermost, and a call with no other says so" {
  write <<<'events 1 1 0 0  in 2 0 in 2 10 in 2 20 out 2 70 out 2 80 out 2 85  ending 1 90 0'
  assert_prints slowest f trace.sled <<'TEXT'
1. f took 85 ns
at 0.000000000 s in process 100, thread 100 (app), in trace.sled
no other whole call to compare it with, so this is where all its time went
 self  calls  path
50 ns      1  f > f > f
20 ns      1  f > f
15 ns      1  f
TEXT
  assert_slowest "[.typical_ns, $PATHS]" --paths=1 f trace.sled <<<'[null,[["f;f;f",null]]]'
}

@test "text shows the two ends of a long path" {
  write <<<"events 1 1 0 0 in 2 0 $(printf 'in 3 0 %.0s' {1..18}) in 4 0 ending 1 9 0"
  run -0 sledtrace slowest f trace.sled
  assert_equal "${lines[-1]}" \
    "9 ns      1  f > g > g > g > g > g > (8 more) > g > g > g > g > g > h  [unfinished]"
}

@test "inherited and unfinished calls are listed as lower bounds, and are never typical" {
  write <<'TRACE'
events 1 1 0 0  open 2 0 0 out 2 50  in 2 60 out 2 70  in 2 100 in 3 110
ending 1 300 0
TRACE
  assert_slowest "[.total_ns, .typical_ns, .whole_calls, .marks, $PATHS]" f trace.sled <<'ROWS'
[200,10,1,"unfinished",[["f;g",190]]]
[50,10,1,"inherited",[["f",40]]]
[10,null,1,"",[["f",null]]]
ROWS
  run -0 sledtrace slowest f trace.sled
  assert_equal "${lines[0]}" "1. f took at least 200 ns  [unfinished]"
}

@test "each function that a glob matches has its own typical call" {
  write <<'TRACE'
events 1 1 0 0  in 3 0 out 3 10 in 3 10 out 3 90  in 4 100 out 4 150 in 4 150 out 4 210
ending 1 300 0
TRACE
  assert_slowest '[.function, .total_ns, .typical_ns]' --top=2 '?' trace.sled <<'ROWS'
["g",80,10]
["h",60,50]
ROWS
}

@test "a task that outlives its caller is one call" {
  write_annotated <<'TRACE'
events 1 1 0 0  in 2 0 begin 2 10 out 2 20 in 3 30 out 3 70 end 1 80
ending 1 90 0
TRACE
  assert_slowest "[.start_ns, .total_ns, .marks, [.paths[] | [.path, .self_ns]]]" load trace.sled \
    <<<'[10,70,"",[[["load","g"],40],[["load"],30]]]'
}

@test "the slowest of many calls are found wherever they lie" {
  local i time=0 calls=
  for ((i = 1; i <= 100; i++)); do
    calls+=" in 2 $time out 2 $((time += i * 37 % 101))"
  done
  write <<<"events 1 1 0 0 $calls ending 1 $time 0"
  assert_slowest '[.total_ns, .typical_ns]' f trace.sled <<<$'[100,50]\n[99,50]\n[98,50]'
}

@test "a real call comes with its argument, and once, though several snapshots hold it" {
  cat >naps.c <<'C'
#include <unistd.h>
__attribute__((noipa)) int nap(long id) { return usleep(id < 0 ? 20000 : 0) + 1; }
int main(void) { nap(7); nap(-1); nap(-2); nap(8); return 0; }
C
  build naps.c
  SLED_OPTIONS='slow=nap@10ms output=trace.sled quiet=1' ./app
  [ -e trace.sled.snap2 ]
  need jq
  run -0 --separate-stderr sledtrace slowest --top=9 --format=json nap trace.sled.snap* trace.sled
  assert_equal "$(jq -c 'map([.argument, .whole_calls]) | sort' <<<"$output")" \
    '[["-1",4],["-2",4],["7",4],["8",4]]'
  run -0 --separate-stderr sledtrace slowest --top=9 nap trace.sled
  assert_contains "$output" ", with argument 7"

  SLED_OPTIONS='mode=profile output=profile.sled quiet=1' ./app
  run -1 sledtrace slowest nap profile.sled
  assert_equal "$output" \
    "sledtrace: profile.sled: is a profile, which has only totals; for single calls, record with mode=trace or mode=flight"
}

@test "a glob that finds no function, or no call, is explained" {
  write <<<'events 1 1 0 0  in 2 0 out 2 10  ending 1 20 0'
  local unmatched="sledtrace: 'nope' matches no function or task; one that was inlined has no sleds, and 'sledtrace report' lists those that ran"
  run -1 sledtrace slowest nope trace.sled
  assert_equal "$output" "$unmatched"
  run -0 --separate-stderr sledtrace slowest f,nope trace.sled
  assert_equal "$stderr" "$unmatched"
  run -1 sledtrace slowest g trace.sled
  assert_equal "$output" \
    "sledtrace: no call of 'g' was recorded; 'sledtrace report' lists the functions that ran"
  run -2 sledtrace slowest trace.sled
  assert_contains "$output" "name a function and a trace"
}
