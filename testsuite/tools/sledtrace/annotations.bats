#!/usr/bin/env bats
# Markers, spans, counters, metadata, pauses and generated code, in every report and export.

load ../../support/shell/sled
load ../../support/shell/written_traces

setup() {
  need jq
  cd "$BATS_TEST_TMPDIR" || return
}

# Thread 2 comes later in the file, but begins a span that thread 1 ends.
write_everything() {
  write_annotated <<'TRACE'
jit 90 3 7 0 0 0 0
jit 2 1 7 0 0x1000 32 2 compiled
jit 3 1 8 7 0x1008 8 0 inlined
events 1 1 0 0  in 1 0 begin 2 10 numbers 11 3 4 0 2 2 -1 2 marker 12 3 1 end 1 14
  text 15 2 5 0 a "b", c
  stop 30 1 1 9 start 31 6 2 6 start 32 6 2 6 stop 36 6 2 6
  start 40 4 3 0 start 50 4 3 0 counter 52 3 2 -5 span 70 1 3 0 61 68 out 1 100
events 2 1 0 0  start 5 3 1 9 numbers 6 2 6 9 1 1 7 marker 13 6 3 stop 34 6 2 6
  counter 51 5 3 0x3fb999999999999a counter 53 5 3 0x7ff0000000000000 stop 55 4 3 0 start 80 5 1 9
ending 1 100 0
TRACE
}

# exported FILTER: the Chrome export's events in order of time, in nanoseconds.
exported() {
  sledtrace export --format=chrome trace.sled | jq -r '.traceEvents | map(select(.ph != "M" and ('"$1"'))) |
    sort_by(.ts)[] | [(.ts * 1000 | round), .ph, .tid, .cat, .name, .s, .id, .args] | map(values | tostring) | join(" ")'
}

@test "annotations lists those of all threads in order of time" {
  write_everything
  assert_prints annotations --format=csv trace.sled <<'CSV'
time_ns,pid,tid,kind,domain,name,scope,owner,value,duration_ns
2,100,0,jit_load,,compiled,,,,
3,100,0,jit_load,,inlined,,,,
5,100,101,overlapped_begin,app,save,,,,
6,100,101,metadata,app,load,overlapped,save,7,
10,100,100,task_begin,app,load,,,,
11,100,100,metadata,app,save,task,load,-1 2,
12,100,100,marker,app,save,global,,,
13,100,101,marker,lib,f,thread,,,
14,100,100,task_end,app,load,,,,
15,100,100,metadata,app,load,marker,save,"a ""b"", c",
30,100,100,overlapped_end,app,save,,,,25
31,100,100,event_begin,lib,f,,,,
32,100,100,event_begin,lib,f,,,,
36,100,100,event_end,lib,f,,,,4
40,100,100,frame_begin,lib,lib,,,,
50,100,100,frame_end,lib,lib,,,,10
50,100,100,frame_begin,lib,lib,,,,
51,100,101,counter,lib,load,,,0.1,
52,100,100,counter,app,save,,,-5,
53,100,101,counter,lib,load,,,inf,
55,100,101,frame_end,lib,lib,,,,5
70,100,100,frame,app,app,,,,7
80,100,101,overlapped_begin,lib,load,,,,
90,100,0,jit_unload,,compiled,,,,
CSV
  assert_notices 'note: 1 event seems to have been begun on one thread and ended on another, so each shows as an instant; for work that changes threads, use sled_span_begin and sled_span_end, or sled::Span'
  assert_equal "$(sledtrace annotations --format=json trace.sled | jq -c '[.[5:][].value | values]')" \
    '[[-1,2],"a \"b\", c",0.1,-5,"inf"]'
  assert_equal "$(sledtrace annotations trace.sled | sed -n '1p; 7,8p; 12p')" "$(cat <<'TEXT'
         seconds      pid      tid  kind              annotation
     0.000000011      100      100  metadata          app: save = -1 2  [task load]
     0.000000012      100      100  marker            app: save  [global]
     0.000000030      100      100  overlapped_end    app: save  (25 ns)
TEXT
  )"
}

@test "spans have rows, and take no time from calls" {
  write_everything
  assert_prints report trace.sled <<'TEXT'
calls   total   self     min     p50     p90     p99     max  function
    1  100 ns  96 ns  100 ns  100 ns  100 ns  100 ns  100 ns  main
    1   25 ns   0 ns   25 ns   25 ns   25 ns   25 ns   25 ns  save  (overlapped in app)
    1   20 ns   0 ns   20 ns   20 ns   20 ns   20 ns   20 ns  load  (overlapped in lib)  [unfinished]
    2   15 ns   0 ns    5 ns    5 ns   10 ns   10 ns   10 ns  lib  (frame in lib)
    1    7 ns   0 ns    7 ns    7 ns    7 ns    7 ns    7 ns  app  (frame in app)
    1    4 ns   4 ns    4 ns    4 ns    4 ns    4 ns    4 ns  load  (task in app)
    1    4 ns   0 ns    4 ns    4 ns    4 ns    4 ns    4 ns  f  (event in lib)
TEXT
}

@test "the Chrome export has async slices, instants with their metadata, and counters" {
  write_everything
  assert_equal "$(exported .cat)" "$(cat <<'EVENTS'
2 i 0 jit compiled p {"change":"load","id":7,"address":"0x1000","size":32}
3 i 0 jit inlined p {"change":"load","id":8,"address":"0x1008","size":8}
5 b 101 app save 100.1 {"kind":"overlapped"}
6 n 101 app save 100.1 {"load":7}
10 B 100 app load
11 i 100 app load t {"save":[-1,2]}
12 i 100 app save g {"load":"a \"b\", c"}
13 i 101 lib f t
14 E 100 app load
30 e 100 app save 100.1
31 i 100 lib f t
32 b 100 lib f 100.3 {"kind":"event"}
36 e 100 lib f 100.3
40 b 100 lib lib 100.4 {"kind":"frame"}
50 e 100 lib lib 100.4
50 b 100 lib lib 100.5 {"kind":"frame"}
51 C 101 lib load lib {"value":0.1}
52 C 100 app save app {"value":-5}
53 C 101 lib load lib {"value":"inf"}
55 e 101 lib lib 100.5
61 b 100 app app 100.6 {"kind":"frame"}
68 e 100 app app 100.6
80 b 101 lib load 100.7 {"kind":"overlapped","marks":"unfinished"}
90 i 0 jit compiled p {"change":"unload","id":7,"address":"0x1000","size":32}
100 e 101 lib load 100.7
EVENTS
  )"
}

@test "info sums up each domain, and lists JIT methods" {
  write_everything
  assert_equal "$(sledtrace info trace.sled | tail -7)" "$(cat <<'TEXT'
tasks  overlapped  events  frames  markers  counter values  metadata  stray ends  domain
    1           1       0       1        1               1         3           0  app
    0           1       2       2        1               2         0           1  lib

id  parent  address  size  lines  change    at  unloaded  class file  source file  JIT method
 7       0   0x1000    32      2  load    2 ns  90 ns     a.class     a.js         compiled
 8       7   0x1008     8      0  load    3 ns  never     a.class     a.js         inlined
TEXT
  )"
  assert_equal "$(sledtrace info --format=json trace.sled | jq -c '[.[0].jit_methods[].unload_ns]')" '[90,null]'
}

@test "pauses and ignored threads are information, and what they close is marked as paused" {
  write_annotated <<'TRACE'
events 1 1 0 0  in 1 0 begin 2 10 pause 20 1 close 1 20 mute 20 1
events 1 2 0 0  unmute 60 open 1 0 60 end 1 70 out 1 80 pause 90 1
events 2 1 0 0  unmute 50 pause 50 0 in 2 51 close 1 55 mute 55 2
ending 2 100 0
TRACE
  assert_prints tree trace.sled <<'TEXT'
calls  total   self  function
    1  40 ns  30 ns  main  [inherited, paused]
    1  10 ns  10 ns    load  [paused]
    1   4 ns   4 ns  f  [paused]
TEXT
  assert_notices 'note: the program paused tracing 2 times, for 40 ns in all' 'note: the program had 1 thread ignored'
  assert_equal "$(sledtrace info --check trace.sled 2>&1 && echo whole)" whole
  assert_equal "$(exported '.cat == "sled"' | cut -d' ' -f1,2,5 | xargs)" \
    '20 b paused 50 e paused 55 i ignored 90 b paused 100 e paused'
}

@test "a trace may have only annotations, or only generated code, and traces share their rows" {
  printf '%s\n' 'process 7 0 clock 0 5000 clock 1000 6000 label 9 9 app' 'label 11 9 load' \
    'events 1 1 0 0 begin 11 10 end 9 30 ending 2 50 0' | write-trace >bare.sled
  printf '%s\n' 'process 8 0 clock 0 5000 clock 1000 6000 jit 2 1 7 0 16 32 0 code' 'ending 1 9 0' | write-trace >jit.sled
  write_annotated <<<'events 1 1 0 0 begin 2 0 end 1 5 ending 1 5 0'
  assert_totals bare.sled jit.sled trace.sled <<<'load,2,25,25'
  assert_notices
  assert_equal "$(sledtrace export --format=chrome jit.sled | jq -c '[.traceEvents[].name]')" '["process_name","code"]'
}

@test "names and values stay text" {
  local name=$'=<b>";\e[2J\xff' shown=$'=<b>";\e[2J\\xff' command
  printf '%s\n' "label 1 1 $name" "label 2 1 $name" "jit 1 1 1 0 0 0 0 $name" \
    "events 1 1 0 0 begin 2 1 marker 2 2 4 counter 2 2 1 1 start 2 2 1 1 text 3 2 5 0 $name" 'ending 1 9 0' | write
  for command in info report tree annotations 'annotations --format=csv' 'export --format='{chrome,folded}; do
    # shellcheck disable=SC2086 # a command and its option
    assert_equal "$(sledtrace $command trace.sled | LC_ALL=C tr -d '\n -~')" ''
  done
  assert_equal "$(sledtrace annotations --format=json trace.sled | jq -r '.[-1] | .domain, .name, .owner, .value' | uniq)" "$shown"
  assert_equal "$(sledtrace export --format=chrome trace.sled | jq -r '.traceEvents[-1] | .cat, .name, (.args | keys[], .[])' | uniq)" "$shown"
  assert_equal "$(sledtrace annotations --format=csv trace.sled | grep -cE '(^|,)"?=')" 0
}

@test "false ids, kinds and counts are damage" {
  local script fault
  while IFS='|' read -r script fault; do
    printf '%s\n' "$script" 'ending 1 9 0' | write_annotated
    run -1 --separate-stderr sledtrace info --check trace.sled
    # shellcheck disable=SC2154 # set by run
    assert_equal "$script: ${stderr##*[0-9] }" "$script: $fault"
  done <<'CASES'
label 0 1 x|is malformed
label 0x10000000 1 x|is malformed
label 7 8 x|is malformed
label 2 1 another|is malformed
jit 1 4 1 0 0 0 0 x|is malformed
chunk 12 word 1 word 0 word 0 word 1 word 0xffffffff00000001 word 0|is malformed
events 1 1 0 0 begin 0xfffffff 1|use a name that the trace does not describe
events 1 1 0 0 marker 1 0x100000002 1|use a name that the trace does not describe
events 1 1 0 0 start 1 2 0x100000001 0|hold a malformed annotation
events 1 1 0 0 counter 1 2 4 0|hold a malformed annotation
events 1 1 0 0 word 0xf004000100000001 word 2|hold a malformed annotation
events 1 1 0 0 word 0xf009000500000001 word 2 word 1 word 4 word -1 word 0|hold a malformed annotation
CASES
}

@test "a writer killed inside long metadata leaves a sound buffer" {
  write_annotated <<TRACE
buffer 1 1 0 0  begin 2 10 word 0 word 2 word 4 word 4 word 80 word 0
  $(printf 'word 0x6161616161616161 %.0s' {1..10}) word 0
TRACE
  sledtrace info --check --allow=unended trace.sled
  assert_paths <<<'load 1'
}

@test "a real program's annotations are reported, and speedscope nests its tasks among its calls" {
  build tools/sledtrace/annotated_phases.c -lsled -pthread
  trace
  assert_paths <<'PATHS'
main 1
main;open_phase 3
main;open_phase;phase 3
main;phase;step 3
main;phase;close_phase 3
worker 1
worker;forgotten 1
worker;forgotten;forgotten too 1
PATHS
  assert_equal "$(sledtrace report --format=json trace.sled | jq -r '.[] | "\(.function) \(.calls) \(.marks)"' | sort)" \
    "$(printf '%s\n' 'close_phase 3 ' 'default 3 ' 'forgotten 1 unfinished' 'forgotten too 1 unfinished' \
      'main 1 inherited, paused' 'open_phase 3 ' 'phase 3 ' 'step 3 partial' 'worker 1 ')"
  # The worker's task ended with the worker, before the marker.
  sledtrace export --format=chrome -o trace.json trace.sled
  jq -e '.traceEvents | (map(select(.name == "forgotten").ts) | max) < (.[] | select(.name == "joined").ts)' trace.json
  assert_equal "$(jq -c '[.traceEvents[] | select(.ph == "C" or .name == "joined").args]' trace.json)" \
    '[{"value":0},{"value":1},{"value":2},{"ratio":0.25}]'
  in_speedscope trace.json
  assert_equal "$(cut -f2 shown | sort | xargs)" 'close_phase forgotten forgotten too main open_phase phase step worker'
}
