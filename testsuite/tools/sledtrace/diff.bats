#!/usr/bin/env bats
# sledtrace diff, on traces whose times are known by construction.
# shellcheck disable=SC2154 # bats' `run` sets $stderr
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

# write_run FILE SCRIPT: a whole trace of one thread. In SCRIPT, "ms" stands for six zeros.
write_run() {
  write "$1" <<<"${2//ms/000000}"$'\nending 1 999000000 0'
}

write_pair() {
  write_run old 'events 1 1 0 0  in 1 0  in 2 10ms out 2 50ms  in 3 50ms out 3 60ms  out 1 100ms'
  write_run new 'events 1 1 0 0  in 1 0  in 2 10ms out 2 40ms in 2 40ms out 2 70ms  in 4 70ms out 4 75ms  out 1 115ms'
}

# assert_rows ARGUMENT… <<ROWS: the CSV, up to the marks.
assert_rows() {
  run --separate-stderr sledtrace diff --format=csv "$@" </dev/null
  assert_equal "$(sed 1d <<<"$output" | cut -d, -f1-9)" "$(cat)"
}

@test "diff puts first the function that lost the time, and shows those of one side" {
  write_pair
  assert_prints diff old new <<'TEXT'
    self  old total  new total  change  old calls  new calls  function
+20.0 ms    40.0 ms    60.0 ms  +50.0%          1          2  f
+5.00 ms          -    5.00 ms       -          0          1  h  [only new]
   +0 ns     100 ms     115 ms  +15.0%          1          1  main
-10.0 ms    10.0 ms          -       -          1          0  g  [only old]
TEXT
  assert_notices
  assert_prints diff --format=csv --top=2 --measure=mean old new <<'CSV'
function,self_change_ns,old_ns,new_ns,change_percent,old_calls,new_calls,status,marks,kind,domain
f,20000000,40000000,30000000,-25.00,1,2,,,function,
h,5000000,,5000000,,0,1,only new,,function,
CSV
  need jq
  assert_equal "$(sledtrace diff --format=json old new | jq -c 'map(.change_percent)')" '[50,null,15,null]'
}

@test "the check fails only above the percentage, and lists every row that fails" {
  write_pair
  run -0 sledtrace diff --fail-if-slower=50% old new
  run -1 sledtrace diff --fail-if-slower=49.9% old new
  run -0 sledtrace diff --fail-if-slower=0% old old
  run -0 sledtrace diff --fail-if-slower=20% --measure=p50 old new
  assert_rows --fail-if-slower=10% --top=1 old new <<'ROWS'
f,20000000,40000000,60000000,50.00,1,2,too slow,
main,0,100000000,115000000,15.00,1,1,too slow,
ROWS
  assert_equal "$status $stderr" '1 sledtrace: not judged, being new or incomplete: h
sledtrace: more than 10% slower: f and 1 more'
}

@test "growth under the floor passes, and is mentioned" {
  write_run old 'events 1 1 0 0  in 1 0  in 2 0 out 2 1ms  out 1 500ms'
  write_run new 'events 1 1 0 0  in 1 0  in 2 0 out 2 5ms  out 1 500ms'
  run -0 --separate-stderr sledtrace diff --fail-if-slower=10% old new
  assert_equal "$stderr" 'sledtrace: slower, but by less than the floor of 5.00 ms: f'
  run -1 sledtrace diff --fail-if-slower=10% --floor=4ms old new
  write_run old 'events 1 1 0 0  in 1 0 out 1 10'
  write_run new 'events 1 1 0 0  in 1 0 out 1 1ms'
  run -0 sledtrace diff --fail-if-slower=10% old new
  run -1 sledtrace diff --fail-if-slower=10% --floor=0 old new
}

@test "clones and namesakes count as one function, whose time counts once" {
  write_run old 'function 5 80 _Z1ki
    events 1 1 0 0  in 2 0 out 2 40  in 5 40 out 5 50'
  write_run new 'function 5 80 f.part.0
    function 6 96 f
    function 7 112 _Z1ki.isra.0
    events 1 1 0 0  in 2 0 in 5 10 out 5 30 out 2 40  in 6 40 out 6 50  in 7 50 out 7 55'
  assert_rows old new <<<$'f,10,40,50,25.00,1,3,,\nk(int),-5,10,5,-50.00,1,1,,'
}

@test "a task does not match a function of its name" {
  write_run old 'events 1 1 0 0  in 2 0 out 2 40'
  write_annotated new <<<'events 1 1 0 0  begin 6 0 end 4 50 ending 1 50 0'
  assert_rows --fail-if-slower=1% old new <<<$'f,50,,50,,0,1,only new,\nf,-40,40,,,1,0,only old,'
  assert_equal "$status" 1
  assert_contains "$stderr" 'no function can be compared'
}

@test "each side can be several traces, or a profile" {
  write_pair
  cp old old2
  assert_rows --top=1 old old2 vs new <<<'h,5000000,,5000000,,0,1,only new,'
  assert_contains "$stderr" 'sum of 2 old and of 1 new traces'
  write_run profiled 'profile node 1 0 1 1 100ms 70ms 100ms 100ms  node 2 1 2 3 30ms 30ms 10ms 10ms took 2 10ms 3'
  assert_rows --top=1 --measure=p90 profiled new <<<'f,30000000,10000000,30000000,200.00,3,2,,'
  assert_contains "$stderr" 'different modes'
  for words in old 'old new old2' 'vs new' 'old vs' '--floor=1ms old new' '--fail-if-slower=10 old new'; do
    # shellcheck disable=SC2086 # it is several words
    run -2 sledtrace diff $words
  done
}

@test "the check does not pass on a trace that lacks calls, unless that is allowed" {
  calls='events 1 1 0 0  in 1 0 in 2 0 out 2 40ms out 1 100ms'
  write_run whole "$calls"
  write unended <<<"${calls//ms/000000}"
  write_run dropped "${calls/40ms/90ms} drop 2 95ms"
  write_run flown "flight $calls"
  write_run thinned "min_time 5 $calls"
  head -c -8 whole >damaged
  for trace in unended dropped flown thinned damaged; do
    run -1 --separate-stderr sledtrace diff --fail-if-slower=10% whole $trace
    assert_contains "$stderr" 'so the check fails'
    run -1 sledtrace diff --fail-if-slower=10% $trace whole
  done
  run -0 sledtrace diff --fail-if-slower=10% --allow=unended whole unended
  run -1 sledtrace diff --fail-if-slower=10% --allow=incomplete whole damaged
  assert_rows --fail-if-slower=10% --allow=incomplete --top=1 whole dropped <<<'f,50000000,40000000,90000000,,1,1,,partial'
  assert_equal "$status" 0
  assert_contains "$stderr" 'not judged, being new or incomplete: f'
}

@test "the check fails when cutting down leaves nothing in which a slowdown could show" {
  for side in old:50 new:90; do
    write_annotated "${side%:*}" <<<"events 1 1 0 0  in 1 0 in 2 10 span 47 1 2 0 10 20
      out 2 ${side#*:}000000 out 1 100000000 ending 1 100000000 0"
  done
  for cut in --thread=worker --under=g --from=1s --min-time=1s '--from=1ms --to=10ms' \
    '--to=10ms --measure=self'; do
    # shellcheck disable=SC2086 # it may be several words
    run -1 --separate-stderr sledtrace diff --fail-if-slower=10% $cut old new
    assert_contains "$stderr" 'no function can be compared, so the check fails; cut down less'
  done
  run -0 sledtrace diff --fail-if-slower=10% --under=f --to=60ms old old
}

@test "a closed pipe does not hide a failed check" {
  write_pair
  # shellcheck disable=SC2016 # these are Perl's variables
  run -1 perl -e 'pipe my $r, my $w; close $r; open STDOUT, ">&", $w; exec @ARGV' \
    sledtrace diff --fail-if-slower=10% old new
  assert_contains "$output" 'more than 10% slower'
}

@test "a function with no name matches by address only in the same build" {
  for id in cd34 ef56; do
    write_run $id "module 10 1 $id /absent/libk.so"$'\nfunction 10 16\nevents 1 1 0 0 in 10 0 out 10 40'
  done
  assert_rows cd34 cd34 <<<'libk.so+0x10,0,40,40,0.00,1,1,,'
  assert_rows cd34 ef56 <<<$'libk.so+0x10,40,,40,,0,1,only new,\nlibk.so+0x10,-40,40,,,1,0,only old,'
}
