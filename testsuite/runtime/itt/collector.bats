# Sled's collector, serving Intel's client and clients of the oldest kinds.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load collector

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  compile_on_intel_client client runtime/itt/client.c -rdynamic
  compile old_client runtime/itt/old_client.c
}

scenario() {
  into_collector "$BATS_FILE_TMPDIR/client" "$1"
}

@test "a program with no sleds and no options is recorded whole" {
  INTEL_LIBITTNOTIFY64=$COLLECTOR "$BATS_FILE_TMPDIR/client" nested
  assert_call_paths client.*.sled <<<$'request 1\nrequest;token 2'
  sledtrace info --check client.*.sled
}

@test "the collector is served under another file name, and mode=off leaves no trace" {
  ln -s "$COLLECTOR" renamed.so
  OPTIONS=mode=off scenario nested
  assert_equal "$(ls)" renamed.so
  INTEL_LIBITTNOTIFY64=$PWD/renamed.so SLED_OPTIONS=output=trace.sled "$BATS_FILE_TMPDIR/client" nested
  assert_call_paths <<<$'request 1\nrequest;token 2'
}

@test "with sleds there is one trace, and tasks lie inside the functions that caused them" {
  compile_on_intel_client app runtime/itt/client.c -rdynamic -fplugin="$PLUGIN" \
    -fno-optimize-sibling-calls
  for mode in trace itt; do
    sledtrace record mode=$mode only=main,nested,parse -- ./app nested
    assert_equal "$(echo ./*.sled*)" ./app.sled
    assert_call_paths app.sled <<'PATHS'
main 1
main;nested 1
main;nested;request 1
main;nested;request;parse 1
main;nested;request;parse;token 2
PATHS
    rm app.sled
  done
  INTEL_LIBITTNOTIFY64=$COLLECTOR ./app nested
  assert_call_paths app.*.sled <<<$'request 1\nrequest;token 2'
}

@test "tasks are named by a function, by a handle or not at all" {
  scenario forms
  assert_call_paths <<'PATHS'
parse 1
parse;ex 1
parse;ex;parse 1
parse;ex;parse;(unnamed) 1
PATHS
  sledtrace info --check trace.sled
}

@test "a task on the program's own clock is kept, and the trace says that its times are not" {
  run -0 --separate-stderr scenario own_clock
  assert_equal "$stderr" \
    "sled: the timestamps in ITT's _ex calls are not kept; each is shown at the time of the call"
  assert_call_paths <<<'kernel 1'
  run ! sledtrace info --check trace.sled
}

@test "overlapped tasks and regions end by id, in any order and on any thread" {
  scenario overlapped
  assert_annotations <<'LINES'
overlapped_begin app first
overlapped_begin app second
overlapped_begin app region
overlapped_end app first
overlapped_end app second
overlapped_end app region
LINES
}

@test "markers keep their scope, and events their name" {
  scenario markers
  assert_annotations <<'LINES'
marker app global global
marker app process process
marker app thread thread
event_begin default load
event_end default load
event_begin default tick
LINES
}

@test "frames are begun and ended, or submitted with timestamps of either clock" {
  for clock in auto monotonic; do
    OPTIONS=clock=$clock scenario frames
    assert_annotations <<'LINES'
frame_begin app app
frame_end app app
frame_begin app app
frame_end app app
frame_begin old old
frame_end old old
task_begin app inside
task_end app inside
task_begin app after
task_end app after
frame submitted submitted
frame submitted submitted
LINES
    # The first submitted frame was stamped just outside one task, and within that task's neighbours.
    mapfile -t times < <(annotations time_ns)
    duration=$(annotations duration_ns | sed -n 11p)
    ((times[7] - times[6] <= duration && duration <= times[8] - times[5]))
  done
}

@test "counters of every style and type keep each value" {
  scenario counters
  assert_annotations <<'LINES'
counter app steps 1
counter app steps 11
counter app steps 10
counter app steps 7
counter app steps 100
counter default v3 5
counter default v3 6
counter default v3 4
counter default v3 3
counter app made -1
counter app u64 5000000000
counter app s64 -5000000000
counter app u32 4000000000
counter app s32 -2000000000
counter app u16 65535
counter app s16 -32768
counter app float 1.5
counter app double -0.25
LINES
}

@test "metadata finds its owner by id or by scope" {
  scenario metadata
  assert_equal "$(annotations kind name scope owner value | sed -n 's/^metadata //p')" \
    'list task task -1 2
by_id task task 0.5
cut overlapped span abc
scoped task task 7
%s=%d,%.1f task task x=3,2.5
n=%u overlapped span n=4
whole marker marker all
more marker marker yes'
}

@test "threads are named or ignored, and nothing is kept while paused, disabled or detached" {
  scenario control
  assert_call_paths <<<$'named 1\nresumed 1\nlast 1'
  assert_equal "$(thread_names | head -2)" $'boss\nlegacy'
}

# Intel's client is built only for this machine.
# bats test_tags=native
@test "INTEL_ITTNOTIFY_GROUPS chooses what is kept" {
  INTEL_ITTNOTIFY_GROUPS=structure scenario control
  assert_call_paths <<<$'named 1\nignored 1\npaused 2\nresumed 1\nlast 1\ndetached 1'
  INTEL_ITTNOTIFY_GROUPS='control,mark' scenario markers
  assert_annotations <<<$'event_begin default load\nevent_end default load\nevent_begin default tick'
}

@test "a stray end, an open task and _exit lose nothing" {
  scenario unbalanced
  assert_call_paths <<<$'whole 1\nopen 1'
}

@test "a forked child has a trace of its own" {
  scenario forks
  assert_call_paths <<<$'before 1\nparent 1'
  assert_call_paths trace.sled.[0-9]* <<<'child 1'
}

@test "100,000 handles are unique by name" {
  scenario many_handles
  assert_call_paths <<<$'first 1\n99999 1'
}

@test "two clients share one trace, which outlasts one of them" {
  compile_on_intel_client library.so runtime/itt/client.c -shared -fPIC -Wl,-Bsymbolic
  scenario two_clients
  assert_call_paths <<'PATHS'
host 1
host;request 1
host;request;token 2
host;token 2
PATHS
}

@test "a client with a short block, a name twice and handles of its own is served" {
  into_collector "$BATS_FILE_TMPDIR/old_client" table
  assert_annotations <<<$'task_begin app early\ncounter app level 7\ntask_end app early'
}

@test "a client that looks each function up is served" {
  into_collector "$BATS_FILE_TMPDIR/old_client" dlsym
  assert_annotations <<<$'task_begin app old\ntask_end app old'
}

@test "the collector exports only what clients look for, and takes only private functions" {
  assert_equal "$(nm -Dj --defined-only "$COLLECTOR" | grep -v '^__itt_' | LC_ALL=C sort)" \
    $'Initialize\nNotifyEvent\nsled_is_collector'
  assert_equal "$(nm -Dj --undefined-only "$COLLECTOR" | sed -n 's/^sled_.*@//p' | uniq)" SLED_PRIVATE
}
