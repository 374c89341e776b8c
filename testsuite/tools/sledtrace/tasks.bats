#!/usr/bin/env bats
# Tasks among calls, on traces with exact times.
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

setup() {
  need jq
  cd "$BATS_TEST_TMPDIR" || return
}

@test "tasks are rows and nodes among calls, and namesakes keep their own totals" {
  write_annotated <<'TRACE'
events 1 1 0 0  in 1 0 begin 2 10 begin 5 20 in 2 30 begin 6 40 end 4 45 out 2 50 end 4 60
events 1 2 0 1  end 1 80 out 1 100
ending 1 100 0
TRACE
  assert_prints report trace.sled <<'TEXT'
calls   total   self     min     p50     p90     p99     max  function
    1  100 ns  30 ns  100 ns  100 ns  100 ns  100 ns  100 ns  main
    1   70 ns  30 ns   70 ns   70 ns   70 ns   70 ns   70 ns  load  (task in app)
    1   40 ns  20 ns   40 ns   40 ns   40 ns   40 ns   40 ns  load  (task in lib)
    1   20 ns  15 ns   20 ns   20 ns   20 ns   20 ns   20 ns  f
    1    5 ns   5 ns    5 ns    5 ns    5 ns    5 ns    5 ns  f  (task in lib)
TEXT
  assert_equal "$(sledtrace report --format=json trace.sled | jq -r '.[] | .kind + ":" + .domain' | xargs)" \
    'function: task:app task:lib function: task:lib'
  assert_paths <<<$'main 1\nmain;load 1\nmain;load;load 1\nmain;load;load;f 1\nmain;load;load;f;f 1'
  assert_notices
}

@test "a task that outlives its caller, and a call that outlives its task, go on as the same one" {
  write_annotated <<'TRACE'
events 1 1 0 0  in 1 0 in 2 10 begin 2 15 out 2 20 in 3 50 end 1 60 out 3 80 out 1 100
ending 1 100 0
TRACE
  assert_prints report --format=csv trace.sled <<'CSV'
function,calls,total_ns,self_ns,min_ns,p50_ns,p90_ns,p99_ns,max_ns
main,1,100,30,100,100,100,100,100
load,1,45,35,45,45,45,45,45
g,1,30,30,30,30,30,30,30
f,1,10,5,10,10,10,10,10
CSV
  assert_prints tree trace.sled <<'TEXT'
calls   total   self  function
    1  100 ns  30 ns  main
    0   40 ns  30 ns    load  [continued]
    1   10 ns  10 ns      g
    0   20 ns  20 ns    g  [continued]
    1   10 ns   5 ns    f
    1    5 ns   5 ns      load
TEXT
  assert_equal "$(sledtrace export --format=chrome trace.sled |
    jq -r '.traceEvents[] | select(.ph == "B" or .ph == "E") | .ph + .name + (.ts * 1000 | round | tostring)' | xargs)" \
    'Bmain0 Bf10 Bload15 Eload20 Ef20 Bload20 Bg50 Eg60 Eload60 Bg60 Eg80 Emain100'
}

# The model knows nothing of pieces: time belongs to whatever began last and is still open.
@test "random calls and tasks have the counts, totals, self times and maxima of a plain model" {
  awk 'function close_last(group,    i, name) {
      for (i = n; i && groups[i] != group; i--);
      if (!i) return 0
      name = names[i]; closed = ids[i]; open[name]--
      if (now - starts[i] > most[name]) most[name] = now - starts[i]
      for (n--; i <= n; i++) { groups[i] = groups[i+1]; names[i] = names[i+1]; starts[i] = starts[i+1]; ids[i] = ids[i+1] }
      return 1
    }
    BEGIN {
      srand(4); split(":main :f :g :h app:load app:save lib:load lib:f", all); split("1 2 3 4 2 3 5 6", id)
      for (step = 0; step < 6000 || n; step++) {
        if (step % 100 == 0) { depth = 0; for (i = 1; i <= n; i++) depth += !groups[i]; print "events 1", step / 100 + 1, 0, depth }
        passed = 1 + int(rand() * 9); now += passed
        if (n) self[names[n]] += passed
        for (name in open) if (open[name]) total[name] += passed
        k = 1 + int(rand() * 8); group = k <= 4 ? 0 : k <= 6 ? 1 : 4
        if (step < 6000 && rand() < 0.45) {
          groups[++n] = group; names[n] = all[k]; starts[n] = now; ids[n] = id[k]; open[all[k]]++; calls[all[k]]++
          print group ? "begin" : "in", id[k], now
        } else if (group) { close_last(group); print "end", group, now }
        else if (close_last(0)) print (k == 1 ? "unwind 1" : "out " closed), now
      }
      print "ending 1", now, 0
      for (name in calls) print name, calls[name], total[name], self[name], most[name] >"expected"
    }' | write_annotated
  sledtrace info --check trace.sled
  assert_equal "$(sledtrace report --format=json trace.sled |
    jq -r '.[] | "\(.domain):\(.function) \(.calls) \(.total_ns) \(.self_ns) \(.max_ns)"' | sort)" "$(sort expected)"
  assert_equal "$(call_paths | awk '{ sum += $2 } END { print sum }')" "$(awk '{ sum += $2 } END { print sum }' expected)"
}

@test "unwinding, unpatching and stated calls count only calls, in a buffer too" {
  write_annotated <<'TRACE'
buffer 1 1 0 0  begin 2 0 open 1 0 0 in 2 10 begin 3 20 in 3 30 unwind 2 40 in 4 50 begin 5 55
  close 1 60 end 4 65 end 1 70 out 1 80 end 1 90
ending 1 100 0
TRACE
  assert_totals <<<$'load,1,90,10\nmain,0,80,20\nsave,1,50,25\nf,1,30,10\ng,1,10,10\nh,1,10,5\nload,1,10,10'
  assert_notices
}

@test "a stray end is counted and ignored, and open tasks end with their thread or the trace" {
  write_annotated <<'TRACE'
events 1 1 0 0  end 1 5 begin 2 10 end 4 20 stop 21 4 3 0
events 2 1 0 0  begin 3 30 exit 50
ending 2 100 0
TRACE
  assert_prints tree trace.sled <<'TEXT'
calls  total   self  function
    1  90 ns  90 ns  load  [unfinished]
    1  20 ns  20 ns  save  [unfinished]
TEXT
  assert_notices
  assert_equal "$(sledtrace info --format=json trace.sled | jq -c '[.[0].domains[].stray_ends]')" '[1,2]'
}

@test "a fiber's tasks are its own, and do not count the time that it is parked" {
  write_annotated <<'TRACE'
events 1 1 0 0  begin 2 0 switch 7 10 begin 3 10 switch 0 20 end 1 25
events 2 1 0 0  switch 7 50 end 1 55 switch 0 60
ending 1 100 0
TRACE
  assert_totals <<<$'load,1,15,15\nsave,1,15,15'
}

@test "a task leaked by every call costs linear time and output" {
  awk 'BEGIN { print "events 1 1 0 0 in 1 0"
    for (i = 1; i <= 100000; i++) print "in 2", 4 * i, "begin 2", 4 * i + 1, "out 2", 4 * i + 2, "end 4", 4 * i + 3
    print "out 1 500000 ending 1 500000 0" }' | write_annotated
  assert_equal "$(reported_calls '.*')" $'f 100000\nload 100000\nmain 1'
  run -0 --separate-stderr call_paths
  assert_equal "$(awk '{ sum += $2 } END { print NR, sum }' <<<"$output")" '2003 200001'
  assert_notices 'sledtrace: note: tasks that lie more than 1000 deep in one another are shown at that depth'
}

@test "tasks that would take quadratic time to follow are cut short, and that is said" {
  local ending
  for ending in 'out 2' 'end 1'; do
    awk -v ending="$ending" 'BEGIN { print "events 1 1 0 0"
      for (i = 0; i < 20000; i++) print "in 2", i, "begin 2", i, "begin 6", i
      for (; i < 40000; i++) print ending, i
      print "ending 1 40000 0" }' | write_annotated
    run -0 --separate-stderr sledtrace report --format=json trace.sled
    assert_equal "$(jq -c 'map([.calls, (.marks | contains("cut short"))]) | sort' <<<"$output")" \
      '[[20000,false],[20000,true],[20000,true]]'
    assert_notices 'note: too many tasks outlive their callers to follow them all, so some are cut short; look for a task that is never ended'
    [ "$(sledtrace tree --calls --format=csv trace.sled 2>/dev/null | wc -l)" -lt 600000 ]
  done
}
