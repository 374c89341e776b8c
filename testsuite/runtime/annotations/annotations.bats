# The annotations of sled.h, into the recorder and to an outside collector.

load annotations
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/annotations/annotated.c -lsled
  compile plain runtime/annotations/annotated.c -rdynamic -pthread -lsled
}

# What the scenario `everything` leaves in a trace, and what it sends to a collector.
IN_TRACE='frame_begin,net,net,,,
task_begin,net,request,,,
metadata,net,offset,task,request,-7
metadata,net,hash,task,request,18446744073709551615
task_begin,default,parse,,,
task_end,default,parse,,,
marker,net,sent,global,,
metadata,net,load,marker,sent,0.5
metadata,net,peer,marker,sent,a b
task_end,net,request,,,
frame_end,net,net,,,
counter,net,queue,,,5
counter,net,queue,,,-3
counter,default,depth,,,2
marker,default,mark,global,,
marker,default,tick,thread,,
event_begin,default,wait,,,
marker,default,tick,thread,,
event_end,default,wait,,,'
SENT='1 thread_set_name boss
1 frame_begin net
1 task_begin net request
1 metadata net offset scope=4 1 s64 -7
1 metadata net hash scope=4 1 u64 18446744073709551615
1 task_begin default parse
1 task_end default
1 marker net sent scope=1
1 metadata net load scope=5 1 double 0.5
1 metadata net peer scope=5 3 text a b
1 task_end net
1 frame_end net
1 counter_set queue s64 5
1 counter_set queue s64 -3
1 counter_set depth s64 2
1 marker default mark scope=1
1 event_start tick
1 event_start wait
1 event_start tick
1 event_end wait'

without_sleds() {
  cp "$BATS_FILE_TMPDIR/plain" app
}

@test "every annotation is recorded, among the calls and without them, on either clock" {
  assert_paths_in_both_modes everything <<'PATHS'
main 1
main;everything 1
main;everything;request 1
main;everything;request;parse 1
main;everything;request;parse;during 1
PATHS
  assert_equal "$(annotations)" "$IN_TRACE"
  assert_equal "$(recorded_calls | grep -v ' task_[a-z]* sled')" "$SENT"
  without_sleds
  for clock in auto monotonic; do
    trace clock=$clock -- everything
    assert_equal "$(annotations)" "$IN_TRACE"
    assert_call_paths <<<$'request 1\nrequest;parse 1'
  done
}

@test "a static program records them, and says that it cannot load a collector" {
  build runtime/annotations/annotated.c -O0 -static -pthread -lsled -DONLY_SCENARIO=everything
  to_recorder everything
  assert_equal "$(annotations)" "$IN_TRACE"
  rm trace.sled
  run -0 under_recording trace -- everything
  assert_contains "$output" 'a statically linked program cannot load one'
  assert_equal "$(annotations)" "$IN_TRACE"
}

@test "a collector gets them with SLED_OPTIONS unset, and each event is made once" {
  for program in app plain; do
    under_recording "$BATS_FILE_TMPDIR/$program" everything
    assert_equal "$(recorded_calls)" "$SENT"
    assert_equal "$(grep event_create recorded.*)" $'1 event_create tick 4\n1 event_create wait 4'
  done
}

@test "with mode=trace and a collector, calls go to the file and annotations to the collector" {
  under_recording trace -- everything
  assert_equal "$(recorded_calls)" "$SENT"
  assert_call_paths <<<$'main 1\nmain;everything 1\nmain;everything;during 1'
}

@test "with nothing listening they say nothing and write nothing" {
  assert_equal "$(./app everything 2>&1)" 'done'
  assert_equal "$(echo ./*)" ./app
}

@test "a collector that will not load is reported once" {
  INTEL_LIBITTNOTIFY64=$PWD/absent.so run -0 ./app everything
  assert_equal "${#lines[@]}" 2
  assert_contains "${lines[0]}" "sled: cannot load the collector in INTEL_LIBITTNOTIFY64: $PWD/absent.so"
}

@test "NULL names are skipped" {
  without_sleds
  to_recorder null_names
  assert_equal "$(annotations)" $'task_begin,default,named,,,\ntask_end,default,named,,,'
  under_recording ./app null_names
  assert_equal "$(recorded_calls)" $'1 task_begin default named\n1 task_end default'
}

@test "a task may begin in one function and end in another" {
  assert_paths_in_both_modes across <<'PATHS'
main 1
main;across 1
main;across;open_phase 1
main;across;open_phase;phase 1
main;across;open_phase;phase;before 1
itt main;across;phase 1
main;across;phase;during 1
main;across;phase;close_phase 1
itt main;across;phase;close_phase;after 1
trace main;across;close_phase;after 1
main;across;after 1
PATHS
}

@test "a task outlives a longjmp" {
  assert_paths_in_both_modes jump <<'PATHS'
main 1
main;jump 1
main;jump;outer 1
main;jump;outer;leap 1
main;jump;outer;leap;inner 1
itt main;jump;outer;inner 1
main;jump;outer;inner;during 1
main;jump;after 1
PATHS
}

@test "a signal handler's tasks nest in what it interrupted" {
  assert_paths_in_both_modes raised <<'PATHS'
main 1
main;raised 1
main;raised;outer 1
main;raised;outer;handler 1
main;raised;outer;handler;handling 1
main;raised;outer;handler;handling;during 1
PATHS
}

@test "annotations of a handler that interrupted the collector wait for it, with their values" {
  local handler='1 task_begin sled handler
1 task_begin default handling
1 task_begin sled during
1 task_end sled
1 metadata default key scope=4 12 text on the stack
1 counter_set signal s64 10
1 task_end default
1 task_end sled'
  RECORDING_RAISE=outer to_collector raised
  assert_equal "$(recorded_calls)" "1 task_begin sled main
1 task_begin sled raised
1 task_begin default outer
$handler
$handler
1 task_end default
1 task_end sled
1 task_end sled"
}

@test "no task is lost or misplaced in a storm of signals" {
  for mode in recorder collector; do
    "to_$mode" storm
    read -r rounds handled <printed
    if [ $mode = recorder ]; then call_paths; else recorded_paths; fi >paths
    assert_equal "$(calls_of 'round;before') $(calls_of 'handler;handling;during')" "$rounds $handled"
    assert_equal "$(grep -v ^main paths)" ''
  done
}

@test "a disabled domain reports nothing, but a scope that began ends" {
  without_sleds
  to_recorder disabled
  assert_equal "$(annotations | cut -d, -f1-3 | xargs)" \
    'task_begin,default,begun task_end,default,begun task_begin,net,shown task_end,net,shown'
  under_recording ./app disabled
  assert_equal "$(recorded_calls)" \
    $'1 task_begin default begun\n1 task_end default\n1 task_begin net shown\n1 task_end net'
}

@test "a task that ends as its function does is not cut by a tail call" {
  assert_paths_in_both_modes disabled <<<$'main 1\nmain;disabled 1\nmain;disabled;begun 1\nmain;disabled;shown 1'
}

@test "init and shutdown repeat, with one handshake" {
  assert_paths_in_both_modes restarts <<<$'main 1\nmain;restarts 1\nmain;restarts;on 3'
  assert_equal "$(annotations | grep -c tick)" 3
  assert_equal "$(grep -Eo 'api_init|event_[a-z]+' recorded.* | xargs)" \
    'api_init event_create event_start event_start event_start'
}

@test "threads that race to make names get the same ones, and the collector makes each once" {
  under_recording ./app racing
  assert_equal "$(grep -Eo '[a-z_]+_create' recorded.* | sort | uniq -c | xargs)" \
    '200 counter_create 201 domain_create 200 event_create 200 string_handle_create'
  assert_equal "$(awk '$2 == "counter_set" { last[$3] = $5 } END { for (n in last) print last[n] }' recorded.* |
    uniq -c | xargs)" '200 4'
  to_recorder racing
  assert_equal "$(annotations | awk -F, '$1 == "counter" { seen[$3] = seen[$3] $6 } END { for (n in seen) print seen[n] }' |
    uniq -c | xargs)" '200 1234'
}

@test "100,000 handles all reach the trace and the collector" {
  without_sleds
  HANDLES=100000 to_recorder many_handles
  assert_equal "$(call_paths | md5sum)" "$(seq -f 'handle%.0f 1' 100000 | LC_ALL=C sort | md5sum)"
  HANDLES=100000 under_recording ./app many_handles
  assert_equal "$(grep -c string_handle_create recorded.*)" 100000
}

# Valgrind cannot run under emulation.
# bats test_tags=native
@test "making handles is linear in their number" {
  need valgrind
  without_sleds
  base=$(HANDLES=0 instructions ./app many_handles)
  few=$(HANDLES=10000 instructions ./app many_handles)
  many=$(HANDLES=100000 instructions ./app many_handles)
  ((many - base < 12 * (few - base))) || fail "$base, $few and $many instructions"
}

@test "a thread keeps its last name, and an ignored one stays out even after a resume" {
  assert_paths_in_both_modes threads <<'PATHS'
main 1
main;threads 1
named 1
named;after 1
shy 1
shy;seen 1
shy;seen;before 1
itt shy;unseen 1
PATHS
  assert_contains "$(sledtrace info trace.sled)" "  a name longer than the kernel's"$'\n'
  assert_equal "$(grep thread_ recorded.*)" "2 thread_ignore
3 thread_set_name first
3 thread_set_name a name longer than the kernel's"
}

@test "a pause leaves out calls, and those still open come back as parents" {
  assert_paths_in_both_modes paused <<'PATHS'
main 1
main;paused 1
main;paused;before 1
main;paused;pauser 1
itt main;paused;resumer 1
main;paused;resumer;after 1
main;paused;after 1
main;paused;cut 1
itt main;paused;unseen 1
main;paused;later 1
main;paused;later;after 1
PATHS
  assert_equal "$(recorded_calls | grep -v task_ | xargs)" '1 pause 1 pause 1 resume 1 pause 1 resume'
}

@test "a pause holds for every thread" {
  assert_paths_in_both_modes paused_threads <<'PATHS'
main 1
main;paused_threads 1
worker 4
worker;before 4
worker;after 4
PATHS
}

@test "pausing and resuming while threads run invents no call path" {
  local possible='^(main(;flickering(;after)?)?|spinner(;spin)?(;during)?) '
  to_recorder flickering
  assert_equal "$(call_paths | grep -Ev "$possible")" ''
  assert_contains "$(call_paths)" 'main;flickering;after 1'
  to_collector flickering
  assert_equal "$(recorded_paths | grep -Ev "$possible")" ''
  assert_contains "$(recorded_paths)" 'spinner;spin 10000'
}

@test "a fiber that ran during a pause keeps its calls" {
  assert_paths_in_both_modes paused_fiber <<'PATHS'
trace main 1
trace main;paused_fiber 1
trace phased_fiber 1
itt main 3
itt main;paused_fiber 3
itt phased_fiber 2
main;paused_fiber;pauser 1
main;paused_fiber;after 1
phased_fiber;before 1
phased_fiber;after 1
PATHS
}

@test "a task stays with its fiber in a trace, and with its thread for a collector" {
  assert_paths_in_both_modes task_on_fiber <<'PATHS'
trace main 1
trace main;task_on_fiber 1
trace main;task_on_fiber;during 1
trace busy_fiber 1
trace busy_fiber;job 1
itt main 3
itt main;task_on_fiber 3
itt main;task_on_fiber;job 1
itt main;task_on_fiber;job;during 1
itt busy_fiber 2
itt busy_fiber;job 2
busy_fiber;job;before 1
busy_fiber;job;during 1
busy_fiber;after 1
main;task_on_fiber;after 1
PATHS
}

@test "a forked child annotates on its own, with old names and new" {
  without_sleds
  to_recorder forked
  assert_call_paths <<<$'known 2\nknown;parent 1'
  assert_call_paths "trace.sled.$(head -1 printed)" <<<$'known 1\nknown;child 1'
  under_recording ./app forked >printed
  assert_recorded_paths "recorded.$(head -1 printed)" <<<$'known 1\nknown;child 1'
  assert_recorded_paths <<<$'known 3\nknown;child 1\nknown;parent 1'
}

@test "a child forked during a pause is paused" {
  to_recorder forked_in_pause
  assert_call_paths "trace.sled.$(head -1 printed)" <<'PATHS'
main;forked_in_pause;child 1
main;forked_in_pause;child;after 1
PATHS
  to_collector forked_in_pause
  assert_equal "$(recorded_calls "recorded.$(head -1 printed)" | cut -d' ' -f2- | paste -sd,)" \
    'resume,task_begin default child,task_begin sled after,task_end sled,task_end default,task_end sled,task_end sled'
}
