#!/usr/bin/env bats
# sledtrace's reports and exports, on sound traces whose times are known by construction.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load ../../support/shell/written_traces

write_simple() {
  write <<'TRACE'
events 1 1 0 0  in 1 10  in 2 20 in 3 25 out 3 35 out 2 50  in 2 60 tail 2 70 in 4 70 out 4 75  out 1 110
ending 1 120 0
TRACE
}

@test "report gives each function's calls and times, and says nothing of a whole trace" {
  write_simple
  assert_prints report --format=csv trace.sled <<'CSV'
function,calls,total_ns,self_ns,min_ns,p50_ns,p90_ns,p99_ns,max_ns
main,1,100,55,100,100,100,100,100
f,2,40,30,10,10,30,30,30
g,1,10,10,10,10,10,10,10
h,1,5,5,5,5,5,5,5
CSV
  assert_notices
  assert_prints report trace.sled <<'TEXT'
calls   total   self     min     p50     p90     p99     max  function
    1  100 ns  55 ns  100 ns  100 ns  100 ns  100 ns  100 ns  main
    2   40 ns  30 ns   10 ns   10 ns   30 ns   30 ns   30 ns  f
    1   10 ns  10 ns   10 ns   10 ns   10 ns   10 ns   10 ns  g
    1    5 ns   5 ns    5 ns    5 ns    5 ns    5 ns    5 ns  h
TEXT
}

@test "tree merges calls by path, and a tail callee is its caller's sibling" {
  write_simple
  assert_prints tree trace.sled <<'TEXT'
calls   total   self  function
    1  100 ns  55 ns  main
    2   40 ns  30 ns    f
    1   10 ns  10 ns      g
    1    5 ns   5 ns    h
TEXT
}

@test "tree --calls shows every call" {
  write_simple
  assert_prints tree --calls trace.sled <<'TEXT'
         seconds      total  function
process 100, thread 100 (app)
     0.000000010             main {
     0.000000020               f {
     0.000000025      10 ns      g
     0.000000050      30 ns    } f
     0.000000060      10 ns    f  [tail call]
     0.000000070       5 ns    h
     0.000000110     100 ns  } main
TEXT
}

@test "folded stacks weigh self time or calls" {
  write_simple
  assert_prints export --format=folded trace.sled <<<$'main 55\nmain;f 30\nmain;f;g 10\nmain;h 5'
  assert_paths <<<$'main 1\nmain;f 2\nmain;f;g 1\nmain;h 1'
}

@test "info describes the process, its modules and its threads" {
  need jq
  write_simple
  assert_prints info trace.sled <<TEXT
trace        trace.sled
bytes        $(stat -c %s trace.sled)
process      app
pid          100
parent_pid   1
command      ./app an argument
options      mode=trace
mode         trace
clock        counter
started      1970-01-01T00:00:00Z
duration     120 ns
calls        5
events       10
lost_events  0
ending       the process exited
state        whole

functions  patched  build id  module
        9        4  ab12      /bin/app

tid  calls  events  thread
100      5      10  app
101      0       0  worker
TEXT
  assert_equal "$(sledtrace info --format=json trace.sled |
    jq -c '.[] | [.command, .duration_ns, .modules[].path, .threads[].tid]')" \
    '[["./app","an argument"],120,"/bin/app",100,101]'
  assert_equal "$(sledtrace info --format=json trace.sled |
    jq -c '.[] | [.trace, .stalls, .stalled_ns, .pauses, .paused_ns, .ignored_threads, .dropped]')" \
    '["trace.sled",0,0,0,0,0,[]]'
  run -2 sledtrace info --format=csv missing.sled
}

@test "calls that did not return are counted and marked; unfinished ones last to the trace's end" {
  write <<'TRACE'
events 1 1 0 0  in 1 0  in 2 10 in 3 20 unwind 2 30  in 4 40 close 1 45
ending 1 50 0
events 2 1 0 0  in 2 60 out 2 90
TRACE
  assert_prints tree --calls --format=csv trace.sled <<'CSV'
pid,tid,fiber,depth,function,start_ns,total_ns,self_ns,marks,argument
100,100,0,2,g,20,10,10,unwound,
100,100,0,1,f,10,20,10,unwound,
100,100,0,1,h,40,5,5,unpatched,
100,100,0,0,main,0,90,65,"unfinished, self at least",
100,101,0,0,f,60,30,30,,
CSV
  assert_notices
}

@test "recursion counts total time once, on each thread" {
  write <<'TRACE'
events 1 1 0 0  in 2 0 in 3 10 in 2 20 out 2 30 out 3 40 out 2 50
events 2 1 0 0  in 2 0 out 2 7
TRACE
  assert_totals <<<$'f,3,57,37\ng,1,30,20'
}

@test "ticks follow the clock points, pass an epoch, and never run backwards" {
  write-trace >trace.sled <<'TRACE'
process 100 400  clock 4000 11500  clock 1000 10000  clock 5000 12000  clock 3000 10500
module 1 1 - app
function 1 16 f
events 1 1 0 0  in 1 600 out 1 2000  in 1 2000 out 1 3500  in 1 3400 out 1 3300
in 1 5000 out 1 4294972296
TRACE
  assert_equal "$(sledtrace tree --calls --format=csv trace.sled | cut -d, -f6,7)" \
    $'start_ns,total_ns\n100,450\n550,750\n1300,0\n2300,2147483648'
}

@test "functions of one name keep their own rows, and share a path" {
  write <<'TRACE'
function 5 80 _ZN1AC1Ev
function 6 96 _ZN1AC2Ev
events 1 1 0 0  in 5 0 in 6 10 out 6 20 out 5 30  in 6 40 out 6 45
TRACE
  assert_totals <<<$'A::A(),1,30,20\nA::A(),2,15,15'
  assert_paths <<<$'A::A() 2\nA::A();A::A() 1'
}

@test "a library loaded twice has one row a function" {
  write <<'TRACE'
module 10 1 cd /lib/a.so
function 10 16 plug
module 200000000 1 cd /lib/copy.so
function 200000000 16 plug
events 1 1 0 0  in 10 0 out 10 5  in 200000000 10 out 200000000 12
TRACE
  assert_totals <<<'plug,2,7,7'
}

@test "a forked child lines up with its parent, and its inherited calls are not counted again" {
  write <<<'events 1 1 0 0  in 1 0 in 2 10 out 2 30 out 1 100  ending 1 100 0'
  for depth in 0 2; do
    write-trace >child.sled <<TRACE
process 200 9000  clock 9000 5020  clock 9200 5120
module 1 3 ab12 /bin/app
function 1 16 main
function 2 32 f
function 3 48 g
events 1 1 0 $depth  open 1 0 5 open 2 1 6 open 3 1 7  out 2 9010  in 3 9020 out 3 9040 out 1 9060
ending 1 9060 0
TRACE
    assert_totals child.sled trace.sled ./trace.sled <<<$'main,1,130,95\nf,1,25,25\ng,1,10,10'
    assert_notices
    assert_contains "$(sledtrace tree --calls --format=csv child.sled trace.sled)" ',1,g,30,10,10,'
    assert_call_paths child.sled <<<'main;g 1'
  done
}

write_fibers() {
  write <<'TRACE'
events 1 1 0 0  in 1 0  switch 7 10 in 2 10 in 3 20 switch 0 30  switch 7 100 out 2 110 switch 0 110
out 1 120
events 2 1 0 0  in 2 40  switch 7 50 out 3 60 in 4 60 out 4 65 switch 0 70  out 2 80
ending 1 120 0
TRACE
}

@test "a fiber keeps its paths from thread to thread, and parked time is not counted" {
  write_fibers
  assert_totals <<<$'main,1,90,90\nf,2,70,45\ng,1,20,20\nh,1,5,5'
  assert_paths <<<$'main 1\nf 2\nf;g 1\nf;h 1'
  assert_notices
}

@test "a fiber can be resumed before the thread that left it has said so" {
  write <<'TRACE'
events 1 1 0 0  switch 7 10 in 2 10  switch 0 90 in 3 90 out 3 95
events 2 1 7 0  switch 0 0 switch 7 50 out 2 60
ending 1 100 0
TRACE
  assert_totals <<<$'f,1,50,50\ng,1,5,5'
  assert_notices
}

@test "the Chrome export nests each stack on a track of its own" {
  need jq
  write_fibers
  sledtrace export --format=chrome -o trace.json trace.sled
  assert_equal "$(jq -r '.traceEvents | group_by(.tid)[] |
    map(if .ph == "M" then .args.name else "\(.ph):\(.name)@\(.ts)" end) | join(" ")' trace.json)" \
    "app app B:main@0 i:main@0.12 E:main@0.12
worker B:f@0.04 i:f@0.08 E:f@0.08
fiber 7 B:f@0.01 B:g@0.02 i:g@0.06 E:g@0.06 B:h@0.06 E:h@0.065 i:f@0.11 E:f@0.11"
}

@test "the Chrome export gives marks and parked time as instants, and no end event arguments" {
  need jq
  write <<<'events 1 1 0 0  in 1 0 in 2 10 unwind 1 20 switch 7 30 in 3 30 switch 0 40 switch 7 65 out 3 70
    ending 1 70 0'
  assert_equal "$(sledtrace export --format=chrome trace.sled |
    jq -c '.traceEvents[] | select(.args and .ph != "M") | [.ph, .name, .args.marks, .args.parked_ns]')" \
    '["i","f","unwound",0]
["i","g","",25]
["i","main","unfinished, self at least",15]'
}

@test "names stay text in every output" {
  need jq
  printf 'function 5 80 =a;"b",</script>\033\377\nevents 1 1 0 0 in 5 0 out 5 1' | write
  assert_paths <<<'=a\x3b"b",</script>\x1b\xff 1'
  assert_contains "$(sledtrace report --format=csv trace.sled)" $'\n"\'=a;""b"",</script>\\x1b\\xff",1,'
  assert_contains "$(sledtrace tree --calls trace.sled)" '=a;"b",</script>\x1b\xff'
  local name=$'=a;"b",</script>\033\\xff'
  assert_equal "$(sledtrace report --format=json trace.sled | jq -r '.[].function')" "$name"
  assert_equal "$(sledtrace export --format=chrome trace.sled | jq -r '.traceEvents[-1].name')" "$name"
}

@test "a missing name comes from the binary only while its build id matches" {
  echo 'int main(void) { return 0; }' >app.c
  compile app app.c -Wl,--build-id=0x0123456789abcdef
  address=$(nm app | sed -n 's/^0*\(.*\) T main$/0x\1/p')
  write <<<"module 10 1 0123456789abcdef $PWD/app
function 10 $address
events 1 1 0 0  in 10 0 out 10 1  ending 1 1 0"
  assert_paths <<<'main 1'
  assert_notices
  compile app app.c -Wl,--build-id=0xfedcba9876543210
  assert_paths <<<"app+$address 1"
  assert_contains "$stderr" 'showing addresses'
}

@test "recursion 200,000 deep gives output that grows no faster" {
  { echo 'events 1 1 0 0' && seq -f 'in 2 %.0f' 200000 && echo 'unwind 200000 200001'; } | write
  assert_totals <<<'f,200000,200000,200000'
  assert_equal "$(sledtrace tree trace.sled | tail -1 | tr -s ' ')" ' 1 1 ns 1 ns (199999) f [unwound]'
  (($(sledtrace tree --calls trace.sled | wc -c) < 400000 * 140))
}

@test "10,000 threads hand one fiber round, each with more events than it may keep while it waits" {
  awk 'BEGIN {
    for (t = 1; t <= 10000; t++) {
      print "events", t, 1, 0, 0, "switch 7", 10001 - t, (t == 10000 ? "in 1 1" : "")
      for (i = 0; i < (t % 100 ? 1 : 1000); i++) print "in 2 0 out 2 0"
      print "switch 0 0"
    }
    print "ending 1 10000 0"
  }' | write
  assert_paths <<<$'main 1\nmain;f 109900'
  assert_notices
}

@test "bad usage is named, with status 2" {
  write_simple
  while IFS='|' read -r arguments message; do
    # shellcheck disable=SC2086 # several words
    run -2 sledtrace $arguments
    assert_equal "$output" "sledtrace: $message"
  done <<'CASES'
|name a command, such as record or report
reprot trace.sled|unknown command 'reprot'; did you mean 'report'?
trace.sled|name a command first, as in 'sledtrace report trace.sled'
tree|name a trace, as in 'sledtrace tree app.sled'
export trace.sled|choose a format, such as --format=html for a browser or --format=perfetto for a timeline; 'sledtrace export --help' lists them
export --format=svg trace.sled|unknown format 'svg'; choose chrome, perfetto, speedscope, xray, folded, html, callgrind, dot or pprof
export --format=chrome --weight=calls trace.sled|--weight does not apply to --format=chrome
info --allow=unended trace.sled|--allow needs --check
record only=f|name a command to run, as in 'sledtrace record -- ./app'
CASES
}

@test "each command that --help lists has help with examples" {
  commands=$(sledtrace --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
  assert_equal "$commands" $'record\ntop\ninfo\nreport\ntree\nslowest\nrequests\ndiff\nannotations\nexport\npack'
  for command in $commands; do
    assert_contains "$(sledtrace "$command" --help)" $'Examples:\n'"  sledtrace $command "
  done
}

@test "an export does not overwrite a trace, and tells of a failed write" {
  write_simple
  run -1 sledtrace export --format=folded -o trace.sled trace.sled
  sledtrace info --check trace.sled
  run -1 sledtrace export --format=chrome -o /dev/full trace.sled
  assert_equal "$output" 'sledtrace: /dev/full: cannot write: No space left on device'
}
