#!/usr/bin/env bats
# What Perfetto, speedscope and flamegraph.pl make of the exports.
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces
load export

# Every slice, with its track, time, depth, category and arguments.
SLICES="select printf('%s %s %d+%d %d %s%s', ifnull(pid, '-'), coalesce(thread.name, track.name, 'process'),
    ts, dur, depth, ifnull(category || ':', ''), slice.name) ||
    ifnull((select ' ' || group_concat(substr(key, 7) || '=' || display_value, ' ') from args
      where arg_set_id = slice.arg_set_id and key glob 'debug.*'), '')
  from slice join track on track.id = track_id left join thread_track on thread_track.id = track_id
  left join thread using (utid) left join process_track on process_track.id = track_id
  left join process on process.upid = ifnull(thread.upid, process_track.upid) order by 1"

@test "Perfetto has each call on its thread or fiber, with its marks" {
  write_awkward
  sledtrace export --format=perfetto -o out trace.sled exec.sled
  in_perfetto out "$SLICES"
  assert_equal "$(<answers)" "$(LC_ALL=C sort <<'SLICES'
100 app 10+90 0 main marks=unfinished, self at least parked_ns=10
100 app 20+10 1 f
100 app 30+5 1 h
100 app 40+10 1 f marks=unwound
100 app 45+5 2 g marks=unwound
100 app 75+2 1 h
100 fiber 7 60+30 0 g parked_ns=10
100 fiber 7 82+3 1 h
100 worker 5+90 0 f parked_ns=11
100 worker 6+2 1 f
10000001 app 0+9 0 main marks=inherited
10000001 app 2+2 1 g
SLICES
)"
}

@test "Perfetto has a call's values" {
  write <<'TRACE'
recipe key 1 6 1 64 recipe x 1 5 1 32 recipe return 1 1 5 -32 plan 1
events 1 1 0 0  in 2 10 values 4 2 0x3fc00000 1 0x6261 results 1 -1 out 2 20
TRACE
  sledtrace export --format=perfetto -o out trace.sled
  in_perfetto out "$SLICES"
  assert_equal "$(<answers)" '100 app 10+10 0 f values_key="ab"… values_x=1.5 values_return=-1'
}

@test "Perfetto reads the same calls from the Chrome export" {
  write_awkward
  sledtrace export --format=chrome -o out trace.sled exec.sled
  in_perfetto out "select printf('%s %d %d', name, count(*), sum(dur)) from slice where dur > 0 group by name"
  assert_equal "$(<answers)" $'f 4 112\ng 3 37\nh 3 10\nmain 2 99'
}

@test "Perfetto has tasks, arguments, markers, metadata, overlapping spans and counters" {
  write_annotated <<'TRACE'
jit 2 1 7 0 4096 32 2 compiled
events 1 1 0 0  in 1 1 argument 42 begin 2 10 numbers 11 3 4 0 2 2 -1 2 marker 12 3 1 end 1 14
  text 15 2 5 0 some words
  start 20 3 1 8 stop 30 1 1 9 stop 35 1 1 8 start 36 6 2 6 marker 37 6 2 pause 40 1 pause 45 0
  counter 52 3 2 -5 span 70 1 3 0 61 68 out 1 100
events 2 1 0 0  start 5 3 1 9 numbers 6 2 6 9 1 1 7 counter 51 5 3 0x3fe0000000000000
  counter 53 5 1 0x8000000000000000 start 80 5 1 9
ending 1 100 0
TRACE
  sledtrace export --format=perfetto -o out trace.sled
  in_perfetto out "$SLICES" "select printf('%s %d %g', name, ts, value) from counter
    join process_counter_track on process_counter_track.id = track_id order by ts"
  assert_equal "$(<answers)" "$(LC_ALL=C sort <<'SLICES'
- global 12+0 0 app:save
100 app 1+99 0 main argument=42
100 app 10+4 1 app:load
100 app 11+0 2 app:save task=load value[0]=-1 value[1]=2
100 app 15+0 1 app:load marker=save value=some words
100 app 20+0 1 request:save
100 app 30+0 1 request:save
100 app 30+0 1 request:save
100 worker 5+0 0 request:save
100 app 36+0 1 lib:f
100 app 61+7 0 app:app kind=frame
100 load 80+20 0 lib:load kind=overlapped marks=unfinished
100 paused 40+5 0 sled:paused kind=pause
100 process 2+0 0 jit:compiled change=load id=7 address=4096 size=32
100 process 37+0 0 lib:f
100 save 20+15 0 app:save kind=overlapped
100 save 5+25 0 app:save kind=overlapped
100 save 6+0 1 app:load overlapped=save value=7
SLICES
)
lib: load 51 0.5
app: save 52 -5
lib: load 53 9.22337e+18"
}

@test "names stay text, however long, and Perfetto's export holds each once" {
  need jq
  local long
  long=$(printf 'x%.0s' {1..300})
  printf 'function 5 80 =a;"b",</script>\033\377%s\nevents 1 1 0 0 in 5 1 out 5 2 in 5 3 out 5 4' "$long" | write
  sledtrace export --format=perfetto -o out trace.sled
  in_perfetto out 'select distinct name from slice'
  assert_equal "$(<answers)" '=a;"b",</script>\x1b\xff'"$long"
  assert_equal "$(grep -ao script out)" script
  assert_equal "$(sledtrace export --format=speedscope trace.sled | jq -r '.shared.frames[].name')" \
    $'=a;"b",</script>\033\\xff'"$long"
}

@test "speedscope shows each thread and fiber of its own format" {
  write_awkward
  sledtrace export --format=speedscope -o out.json trace.sled exec.sled
  in_speedscope out.json
  assert_equal "$(cut -f2- shown | tr '\t' ' ' | LC_ALL=C sort)" "$(LC_ALL=C sort <<'ROWS'
main 90.00ns 63.00ns
f 20.00ns 15.00ns
h 7.00ns 7.00ns
g 5.00ns 5.00ns
f 90.00ns 90.00ns
g 30.00ns 27.00ns
h 3.00ns 3.00ns
main 9.00ns 7.00ns
g 2.00ns 2.00ns
ROWS
)"
}

@test "tracks that take turns come out whole and in order when they outgrow memory" {
  write_many 1100000
  run -0 sledtrace export --format=speedscope -o out.json trace.sled
  assert_equal "$output" ''
  assert_equal "$(awk -F'[:,}]' '/evented/ { track++; at = -1 }
    /"at"/ { if ($6 <= at) print "disorder"; at = $6; n[track " " $2 " " $4]++ }
    END { for (key in n) print key, n[key] }' out.json | sort)" \
    $'1 "C" 0 550000\n1 "O" 0 550000\n2 "C" 1 550000\n2 "O" 1 550000'

  TMPDIR=absent run -1 sledtrace export --format=speedscope -o new.json trace.sled
  assert_equal "$output" 'sledtrace: absent: cannot keep a temporary file there: No such file or directory; set TMPDIR to a folder with room for 32 bytes a call'
  assert_equal "$(ls -A)" $'out.json\ntrace.sled'

  run -0 sledtrace export --format=chrome -o /dev/null trace.sled
  assert_equal "$output" 'sledtrace: the export has 1100000 calls and annotations, and a viewer may stall past 1000000; cut it down with --min-time=10us, --thread, --from and --to, --under or --depth'
  run -0 sledtrace export --format=chrome -o /dev/null --min-time=2ns trace.sled
  [[ $output != *stall* ]]
}

@test "flamegraph.pl draws the folded stacks" {
  local flamegraph=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
  need perl $flamegraph
  printf 'function 5 80 a;<b> 7\nevents 1 1 0 0 in 1 0 in 5 10 in 2 20 out 2 30 out 5 50 out 1 100' | write
  sledtrace export --format=folded trace.sled | perl $flamegraph --countname=ns >out.svg
  assert_equal "$(sed -n 's/.*<title>\(.*\) ns,.*/\1/p' out.svg | LC_ALL=C sort)" \
    $'a\\x3b(b)\\x207 (40\nall (100\nf (10\nmain (100'
}

@test "more call paths than folded holds come in parts, which add up" {
  awk 'BEGIN {
    print "module 10 800 cd34 /lib/many.so"
    for (f = 10; f < 810; f++) print "function", f, 16 * f, "f" f
    for (f = 10; f < 810; f++) {
      print "events 1", f - 9, 0, (f > 10), (f > 10 ? "" : "in 1 0"), "in", f, ++t, "in 2", t, "out 2", t
      for (g = 10; g < 810; g++) print "in", g, t, "out", g, ++t
      print "in 2", t, "out 2", t, "out", f, t
    }
    print "out 1", t, "ending 1", t, 0
  }' | write
  sledtrace export --format=folded --weight=calls trace.sled >parts
  assert_equal "$(grep -c '^main;f[0-9]*;f 1$' parts)" 2
  assert_equal "$(awk '{ n[$1] += $2 } END { for (path in n) kinds[split(path, names, ";") " " n[path]]++
    for (kind in kinds) print kind, kinds[kind] }' parts | sort)" $'1 1 1\n2 1 800\n3 1 640000\n3 2 800'
}
