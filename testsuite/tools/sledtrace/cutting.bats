#!/usr/bin/env bats
# --thread, --from, --to, --under, --min-time and --depth.
# shellcheck disable=SC2154 # bats' `run` sets $output and $stderr
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

setup() {
  need jq
  cd "$BATS_TEST_TMPDIR" || return
  write <<'TRACE'
events 1 1 0 0  in 1 0  in 2 10 argument 7 in 3 20 in 2 25 out 2 28 out 3 40 out 2 50
  in 3 60 in 4 62 out 4 64 out 3 80  out 1 100
events 2 1 0 0  in 4 30 in 3 35 out 3 45 out 4 70
ending 1 100 0
TRACE
}

# assert_calls OPTION… <<ROWS: depth, function, start, total, self, marks and argument, as they end.
assert_calls() {
  run -0 --separate-stderr sledtrace tree --calls --format=csv "$@" trace.sled </dev/null
  assert_equal "$(sed 1d <<<"$output" | cut -d, -f4- | sed 's/,*$//')" "$(cat)"
}

# assert_annotations OPTION… <<ROWS: time and kind.
assert_annotations() {
  run -0 --separate-stderr sledtrace annotations --format=csv "$@" trace.sled </dev/null
  assert_equal "$(sed 1d <<<"$output" | cut -d, -f1,4 | xargs)" "$(cat)"
}

# assert_refuses STATUS MESSAGE ARGUMENT…
assert_refuses() {
  run "-$1" sledtrace "${@:3}" trace.sled
  assert_equal "$output" "sledtrace: $2"
}

@test "--thread takes tids and globs of names" {
  for threads in 101 worker 'w*' '101, w?rker'; do
    assert_calls --thread="$threads" <<<$'1,g,35,10,10\n0,h,30,40,30'
  done
  assert_equal "$(sledtrace tree --thread=app,101 trace.sled)" "$(sledtrace tree trace.sled)"
}

@test "--depth gives the time of deeper calls to their callers" {
  assert_calls --depth=2 --thread=app <<<$'1,f,10,40,40,,7\n1,g,60,20,20\n0,main,0,100,40'
}

@test "--min-time keeps calls of exactly that length, and gives the rest to their callers" {
  assert_calls --min-time=20ns <<'ROWS'
2,g,20,20,20
1,f,10,40,20,,7
1,g,60,20,20
0,main,0,100,40
0,h,30,40,40
ROWS
  assert_prints export --format=folded --min-time=0.021US trace.sled <<<$'main 60\nmain;f 40\nh 40'
}

@test "--under makes roots, from which depth and recursion are counted" {
  assert_totals --under=g trace.sled <<<$'g,3,50,45\nf,1,3,3\nh,1,2,2'
  assert_totals --under=f trace.sled <<<$'f,2,40,23\ng,1,20,17'
  assert_prints export --format=folded --under=f,h --depth=1 trace.sled <<<$'h 42\nf 40'
}

@test "a call that straddles the range is cut to it, and marked" {
  assert_calls --from=26ns --to=62ns --thread=app <<'ROWS'
3,f,26,2,2,inherited
2,g,26,14,12,inherited
1,f,26,24,10,inherited,7
1,g,60,2,2,unfinished
0,main,26,36,10,"inherited, unfinished"
ROWS
  assert_calls --from=50ns --to=60ns --thread=app <<<'0,main,50,10,10,"inherited, unfinished"'
}

@test "--min-time judges the whole of a call that the range cuts" {
  assert_calls --from=39ns --to=40ns --min-time=40ns --thread=app --under=f <<'ROWS'
0,f,39,1,1,"inherited, unfinished",7
ROWS
}

write_fiber() {
  write <<'TRACE'
events 1 1 0 0  in 1 0 switch 1 10 in 2 10 switch 0 20 out 1 100
events 2 1 0 0  switch 1 60 in 3 65 out 3 70 out 2 80 switch 0 80
ending 1 100 0
TRACE
}

@test "only the parked time that lies in the range is taken from a call" {
  write_fiber
  assert_totals --under=f --from=40ns --to=75ns trace.sled <<<$'f,0,15,10\ng,1,5,5'
}

@test "a fiber's call belongs to the thread that it began on" {
  write_fiber
  assert_totals --thread=worker trace.sled <<<'g,1,5,5'
  assert_totals --thread=app --under=f trace.sled <<<'f,1,30,30'
}

@test "the pieces of a task that outlives its caller share one fate" {
  write_annotated <<'TRACE'
events 1 1 0 0  in 1 0 in 2 10 begin 2 12 out 2 20 in 3 30 out 3 35 end 1 50 out 1 100
ending 1 100 0
TRACE
  assert_totals --under=f trace.sled <<<$'load,1,38,38\nf,1,10,2'
  assert_totals --depth=2 trace.sled <<<$'main,1,100,90\nf,1,10,10'
  assert_totals --min-time=35ns trace.sled <<<$'main,1,100,60\nload,1,38,38\nf,1,10,2'
  assert_calls --under=load --from=15ns --depth=1 <<'ROWS'
0,load,15,5,5,"inherited, goes on"
0,load,20,30,30,"inherited, continued"
ROWS
  assert_calls --under=load --from=20ns --depth=1 <<<'0,load,20,30,30,inherited'
  assert_calls --under=load --to=20ns <<<'0,load,12,8,8,unfinished'
}

@test "annotations go by where and when they are made, and a span by its beginning" {
  write_annotated <<'TRACE'
events 1 1 0 0  in 1 0 marker 5 3 1 in 2 10 begin 2 11 start 12 3 1 9 end 1 14 out 2 20
  counter 30 3 2 5 out 1 100
events 2 1 0 0  marker 13 3 1 stop 40 3 1 9
ending 1 100 0
TRACE
  local in_f='11,task_begin 12,overlapped_begin 14,task_end 40,overlapped_end'
  assert_annotations --under=f <<<"$in_f"
  assert_annotations --thread=app --from=11ns --to=30ns <<<"$in_f"
  assert_annotations --thread=worker <<<'13,marker'
  assert_annotations --from=13ns <<<'13,marker 14,task_end 30,counter'
  assert_annotations --depth=2 --to=12ns <<<'5,marker'
  assert_totals --under=f trace.sled <<<$'save,1,28,0\nf,1,10,7\nload,1,3,3'
  assert_refuses 2 "--min-time does not apply to annotations, which are listed as they happen; for \
the long tasks, use 'sledtrace tree --calls'" annotations --min-time=1ms
}

@test "slowest and a timeline see only what is kept" {
  assert_equal "$(sledtrace slowest --format=json --from=30ns --under=g --min-time=15ns h,g trace.sled |
    jq -c 'map(.total_ns)')" '[20,10]'
  assert_equal "$(sledtrace export --format=chrome --min-time=41ns trace.sled |
    jq -r '.traceEvents[] | select(.ph != "M") | .ph + .name' | xargs)" 'Bmain Emain'
  run -1 sledtrace slowest --depth=1 g trace.sled
  assert_contains "$output" "no call of 'g' is left after cutting down"
}

@test "a profile takes --under and --depth, and refuses the rest" {
  write <<'TRACE'
profile node 1 0 1 1 100 30 100 100  node 2 1 2 1 50 30 50 50  node 3 2 3 1 20 15 20 20
node 4 3 2 1 5 5 5 5  node 5 1 3 1 20 20 20 20
took 1 100 1 took 2 50 1 took 3 20 1 took 4 5 1 took 5 20 1
ending 1 100 0
TRACE
  assert_totals --depth=2 trace.sled <<<$'main,1,100,30\nf,1,50,50\ng,1,20,20'
  assert_totals --under=g trace.sled <<<$'g,2,40,35\nf,1,5,5'
  assert_equal "${lines[2]}" f,1,5,5,5,5,5,5,5
  for option in --thread=app --from=1ns --to=1s --min-time=1ns; do
    assert_refuses 1 "trace.sled: is a profile, which has only totals; for --thread, --from, --to or \
--min-time, record with mode=trace or mode=flight" report $option
  done
}

@test "a filter that matches nothing says so" {
  assert_refuses 1 "'10' matches no thread; 'sledtrace info' lists their tids and names" report --thread=10
  assert_refuses 1 "'x*' matches no function or task; one that was inlined has no sleds, and \
'sledtrace report' lists those that ran" report --under='x*'
  assert_refuses 0 'nothing is left after cutting down; widen the options, or leave one out' \
    export --format=folded --thread=worker --under=f
  assert_refuses 0 'nothing is left after cutting down: --from is past the end, which is at 100 ns' \
    export --format=folded --from=1s
}

@test "bad values are usage errors" {
  assert_refuses 2 "--from: '5' is not a time; give a time with its unit, such as 500ns, 20us, 30ms or 2s" tree --from=5
  assert_refuses 2 '--to must be later than --from; both count from the start of the trace' tree --from=2s --to=1s
  assert_refuses 2 '--depth: 0 is out of range; give 1 to 2147483647' tree --depth=0
  assert_refuses 2 "option '--under' needs a value" tree --under=,
  assert_refuses 2 '--thread is given twice; give one list, with commas' tree --thread=100 --thread=101
  assert_refuses 2 "unknown option '--min_time'; did you mean '--min-time'?" tree --min_time=1s
  assert_refuses 2 'info describes whole traces; to cut them down, use report or tree' info --depth=1
}

@test "the help of every command that reads calls has the options" {
  for command in report tree slowest annotations diff export; do
    assert_contains "$(sledtrace $command --help)" '--min-time=TIME'
  done
}

@test "calls that are over before --from change nothing after it, wherever it falls" {
  # One trace has its events in a saved buffer, from which such calls are taken out unplayed.
  for chunk in events buffer; do
    mkdir $chunk
    write $chunk/trace.sled <<TRACE
waits $chunk 1 1 0 0  in 1 0  in 2 2 in 3 4 out 3 6 jump 2 7 in 4 8 out 4 9 tail 2 9
  in 2 12 in 3 13 jump 3 14 lapse 3 18 in 4 19 out 4 20 stall 26 4 1 in 4 27 out 4 28 off 35 5 1 out 2 36
  in 3 40 argument 7 in 3 41 out 3 42 in 4 43 in 2 44 out 2 45 unwind 2 50
  in 2 0xfffffff0 in 3 0xfffffff1 out 3 0xfffffff2 in 3 0x100000001 out 3 0x100000002 out 2 0x100000003
  in 4 0x100000005 out 4 0x100000006 out 1 0x100000009
ending 1 0x100000009 0
TRACE
  done
  for from in 5 6 9 10 19 21 30 43 46 55 4294967283 4294967298 4294967301; do
    for chunk in events buffer; do
      (cd $chunk && sledtrace tree --calls --format=csv --from=${from}ns trace.sled >said 2>&1)
    done
    assert_equal "$from $(<events/said)" "$from $(<buffer/said)"
  done
  assert_equal "$(sledtrace report --format=csv --from=19ns events/trace.sled | grep ^h, | cut -d, -f2)" 4
}
