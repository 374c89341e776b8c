#!/usr/bin/env bats
# Running, waiting and preempted time in the reports, on traces whose times are known by construction.
# shellcheck disable=SC2154 # bats' `run` sets $stderr
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces
load waits

# assert_split ARGUMENT… <<ROWS: each row's function, total, running, waiting, preempted and unclassified.
assert_split() {
  need jq
  run -0 --separate-stderr sledtrace "$@" --format=json </dev/null
  assert_equal "$(jq -r '.[] | [.function // .thread, .total_ns, .running_ns, .waiting_ns,
    .preempted_ns, .unclassified_ns] | map(tostring) | join(" ")' <<<"$output")" "$(cat)"
}

@test "report splits each total, after the released fields, and sorts by the parts" {
  write_request
  assert_prints report trace.sled <<'TEXT'
calls   total    self  running  waiting  preempted     min     p50     p90     p99     max  function
    1  900 ns  200 ns   330 ns   450 ns     120 ns  900 ns  900 ns  900 ns  900 ns  900 ns  main
    1  700 ns  200 ns   130 ns   450 ns     120 ns  700 ns  700 ns  700 ns  700 ns  700 ns  f
    1  400 ns  400 ns    30 ns   350 ns      20 ns  400 ns  400 ns  400 ns  400 ns  400 ns  fdatasync
    1  100 ns  100 ns     0 ns   100 ns       0 ns  100 ns  100 ns  100 ns  100 ns  100 ns  pthread_mutex_lock
TEXT
  assert_prints report --format=csv --top=1 trace.sled <<'CSV'
function,calls,total_ns,self_ns,min_ns,p50_ns,p90_ns,p99_ns,max_ns,running_ns,waiting_ns,preempted_ns
main,1,900,200,900,900,900,900,900,330,450,120
CSV
  assert_split report --by=thread trace.sled <<<'app 900 330 450 120 0'

  write_with_waits <<<'events 1 1 0 0  in 2 0 off 9 1 0 out 2 90  in 3 90 off 110 20 0 out 3 110
    in 4 110 off 120 2 8 out 4 120  ending 1 120 0'
  for pair in running:f,g,h waiting:g,h,f waiting_ns:g,h,f preempted:h,f,g; do
    assert_equal "$(sledtrace report --sort="${pair%:*}" trace.sled | awk 'NR > 1 { print $NF }' | paste -sd,)" "${pair#*:}"
    assert_equal "$(sledtrace report --sort="${pair%:*}" --format=csv trace.sled | sed 1d | cut -d, -f1 | paste -sd,)" "${pair#*:}"
  done
}

@test "a recursion's waits count once, and a task has its own through a move, but a span has none" {
  write_annotated <<'TRACE'
waits events 1 1 0 0  in 2 0 start 0 3 1 9 in 2 10 begin 2 20 off 50 25 5 out 2 60 off 80 0 15 end 1 90
  stop 95 1 1 9 out 2 100  ending 1 100 0
TRACE
  assert_split report trace.sled <<'ROWS'
f 100 55 25 20 0
save 95 null null null null
load 70 25 25 20 0
ROWS
}

@test "cutting down keeps the part of a wait that is in range, and a hidden callee's is its caller's" {
  write_request
  assert_split report --from=200ns --to=650ns trace.sled <<'ROWS'
main 450 60 320 70 0
f 450 60 320 70 0
fdatasync 350 10 320 20 0
ROWS
  assert_equal "$(sledtrace export --format=folded --weight=waiting --depth=2 trace.sled)" 'main;f 450'
  assert_equal "$(sledtrace export --format=folded --weight=waiting --min-time=200ns trace.sled)" \
    $'main;f 100\nmain;f;fdatasync 350'
  assert_split tree --under=fdatasync trace.sled <<<'fdatasync 400 30 350 20 0'
}

@test "a wait is no longer than the time that there was for it, and leaves out stalls and other fibers" {
  write_with_waits <<'TRACE'
events 1 1 0 0  in 2 0 stall 50 20 1 off 50 1000 1000 out 2 50
  in 3 50 switch 7 60 in 4 60 off 90 30 0 out 4 90 switch 0 90 off 95 0 5 out 3 95  ending 1 95 0
TRACE
  assert_split report trace.sled <<'ROWS'
f 30 0 30 0 0
h 30 0 30 0 0
g 15 10 0 5 0
ROWS
  assert_split report --from=25ns --to=50ns trace.sled <<<'f 5 0 5 0 0'
}

@test "time before a thread's first event and after its last does not pass for running" {
  write_with_waits <<'TRACE'
events 1 1 0 0  open 1 0 0 stall 110 10 1 in 2 110 off 150 30 0 out 2 160 in 3 200
events 2 1 0 0  in 4 500 extended 600 14 3 10 20 30 out 4 600
ending 2 900 0
TRACE
  assert_split report trace.sled <<'ROWS'
main 890 60 830 0 800
g 700 0 700 0 700
h 100 40 40 20 30
f 50 20 30 0 0
ROWS
  assert_prints tree --depth=1 --thread=app trace.sled <<'TEXT'
calls   total    self  running  waiting  preempted  unclassified  function
    0  890 ns  890 ns    60 ns    30 ns       0 ns        800 ns  main  [inherited, unfinished]
TEXT
  assert_prints export --format=folded --weight=off-cpu --thread=app trace.sled <<'LINES'
main;[unclassified] 100
main;g;[unclassified] 700
main;f 30
LINES
  [[ $(sledtrace report --format=csv trace.sled | head -1) == *,preempted_ns,unclassified_ns,marks ]]

  write_with_waits <<<'events 1 1 0 0  in 6 0 lock 10 1 64 101 0  ending 2 900 0'
  assert_split report trace.sled <<<'pthread_mutex_lock 900 10 890 0 0'
}

@test "tree --calls gives each call's split, and a library's descriptor, path, error and lock" {
  write_request
  assert_prints tree --calls trace.sled <<'TEXT'
         seconds      total  function
process 100, thread 100 (app)
     0.000000000             main {
     0.000000100               f {
     0.000000150     400 ns      fdatasync  fd 7, "/a "b"\x1b</script>", EIO  (30 ns running, 350 ns waiting, 20 ns preempted)
     0.000000700     100 ns      pthread_mutex_lock  mutex 0x4040, first held by thread 101  (0 ns running, 100 ns waiting, 0 ns preempted)
     0.000000800     700 ns    } f  (130 ns running, 450 ns waiting, 120 ns preempted)
     0.000000900     900 ns  } main  (330 ns running, 450 ns waiting, 120 ns preempted)
TEXT
  assert_prints tree --calls --format=csv --min-time=100ns --under='fdatasync,pthread*' trace.sled <<'CSV'
pid,tid,fiber,depth,function,start_ns,total_ns,self_ns,marks,argument,running_ns,waiting_ns,preempted_ns,unclassified_ns,descriptor,target,error,lock_kind,lock_address,holder_tid
100,100,0,0,fdatasync,150,400,400,,,30,350,20,0,7,"/a ""b""\x1b</script>",EIO,,,
100,100,0,0,pthread_mutex_lock,700,100,100,,,0,100,0,0,,,,mutex,0x4040,101
CSV
}

@test "diff says whether a function ran longer or waited longer" {
  write_with_waits old <<<'events 1 1 0 0  in 2 0 in 3 0 off 40 30 0 out 3 50 out 2 100  ending 1 100 0'
  write_with_waits new <<<'events 1 1 0 0  in 2 0 in 3 0 off 200 180 10 out 3 210 in 3 210 out 3 220
    out 2 300  ending 1 300 0'
  assert_prints diff old new <<'TEXT'
   self  old total  new total   change  running  waiting  preempted  old calls  new calls  function
+170 ns      50 ns     220 ns  +340.0%   +10 ns  +150 ns     +10 ns          1          2  g
 +30 ns     100 ns     300 ns  +200.0%   +40 ns  +150 ns     +10 ns          1          1  f
TEXT
  assert_equal "$(sledtrace diff --format=csv --measure=self old new | cut -d, -f1,12-)" \
    $'function,running_change_ns,waiting_change_ns,preempted_change_ns\ng,10,150,10\nf,30,0,0'
  assert_equal "$(sledtrace diff --format=csv --measure=mean --top=1 old new | tail -1 | cut -d, -f12-)" -5,60,5
  [[ $(sledtrace diff --measure=p50 old new) != *waiting* ]]
}

@test "a trace without waits is never taken to have run throughout" {
  need jq
  write_request
  write plain 200 <<<'events 1 1 0 0  in 2 0 out 2 100  ending 1 100 0'
  for command in report tree; do
    run -0 --separate-stderr sledtrace $command --format=json trace.sled plain
    [[ $output != *running* && $stderr == *'trace.sled was recorded with waits=1 and plain without'* ]]
  done
  assert_split tree --calls --under=f --depth=1 trace.sled plain <<<$'f 700 130 450 120 0\nf 100 null null null null'
  run -0 --separate-stderr sledtrace diff plain trace.sled
  [[ $output != *running* && $stderr == *'only the new side was recorded with waits=1'* ]]
  run -1 sledtrace report --sort=waiting plain
  assert_equal "$output" 'sledtrace: plain: does not tell running from waiting; for that --sort, record with waits=1'
  run -1 sledtrace export --format=folded --weight=off-cpu trace.sled plain
  assert_equal "$output" 'sledtrace: plain: does not tell running from waiting; for that --weight, record with waits=1'
}

@test "each weight of folded stacks has its part of self time" {
  write_request
  weighed() { sledtrace export --format=folded --weight="$1" trace.sled | paste -sd,; }
  assert_equal "$(weighed running)" 'main 200,main;f 100,main;f;fdatasync 30'
  assert_equal "$(weighed waiting)" 'main;f;fdatasync 350,main;f;pthread_mutex_lock 100'
  assert_equal "$(weighed preempted)" 'main;f 100,main;f;fdatasync 20'
  assert_equal "$(weighed off-cpu)" 'main;f 100,main;f;fdatasync 370,main;f;pthread_mutex_lock 100'
}

@test "a malformed event of waiting is damage" {
  local event
  for event in '14 1 5' '15 2 3 0' '15 4 3 0 9 0' '16 2 1 64' '16 3 0 64 1' '16 3 99 64 1' '17 1 1'; do
    write_with_waits <<<"events 1 1 0 0  in 2 0 extended 10 $event out 2 20  ending 1 20 0"
    run sledtrace report trace.sled
    [[ $output == *'damaged: '*'hold a malformed event of waiting'* ]] || fail "$event: $output"
  done
}

@test "a call that was cut short counts in min to max only if it outlasted every whole one" {
  need jq
  write_annotated <<'TRACE'
events 1 1 0 0  in 2 0 out 2 100 in 2 100 out 2 300 start 300 3 1 8 stop 400 1 1 8
  in 3 400 out 3 410 in 4 900 in 2 990 start 995 3 1 9
events 2 1 0 0  in 3 0
ending 2 1000 0
TRACE
  spread() { sledtrace report --format=csv "$@" trace.sled | sed 1d | cut -d, -f1,2,5,6,9 | paste -sd' '; }
  assert_equal "$(spread)" 'g,2,10,10,1000 f,3,100,100,200 save,2,100,100,100 h,1,100,100,100'
  assert_equal "$(spread --to=105ns --under=f)" 'f,2,100,100,100'
  [[ $(sledtrace export --format=html trace.sled) == *'"calls":3,"total":310,'*'"min":100,"p50":100,'* ]]
}

@test "the tools say how much the clocks could not place, if it is a hundredth of the trace" {
  for unplaced in 9 10; do
    write <<<"waits  events 1 1 0 0  in 1 0 extended 500 14 4 100 0 0 $unplaced out 1 1000  ending 1 1000 0"
    sledtrace report trace.sled >/dev/null 2>"said.$unplaced"
  done
  assert_equal "$(<said.9)" ''
  assert_contains "$(<said.10)" '10 ns of what is shown as running was spent off the processor'
}
