# `sledtrace record -p`, on a server that was started with no options.
# shellcheck disable=SC2030,SC2031,SC2154 # each test has its own server; run sets stderr
# bats file_tags=native,x86_64

load ../../support/shell/sled
load paced

# begin ARGUMENT…: runs record as RECORD, and returns once it is tracing.
begin() {
  : >said
  sledtrace record -p "$PID" "$@" 2>said 3>&- 8<&- &
  RECORD=$!
  STARTED+=("$RECORD")
  eventually grep -q "tracing $PID" said
}

calls_of() {
  reported_calls "$1" "${@:2}" 2>/dev/null | cut -d' ' -f2
}

has_calls() {
  [ -n "$(calls_of "$@")" ]
}

is_stalled() {
  [[ $(sledctl "$PID" stacks) == *" stall "* ]]
}

assert_whole() {
  sledtrace info --check "$@" >/dev/null
}

@test "it traces for the duration, reports, and leaves the process as it was" {
  serve
  run -0 --separate-stderr sledtrace record -p "$PID" --duration=500ms
  assert_equal "$output" ""
  assert_contains "$stderr" " fetch"
  assert_contains "$stderr" "recorded app.sled"
  [[ $stderr != *"after "* ]]
  assert_whole app.sled
  # Ten rounds, and more only if the stop was late.
  (($(calls_of handle app.sled) >= 8 && $(calls_of handle app.sled) <= 20))
  assert_restored "$PID"
}

@test "Ctrl-C, SIGTERM and SIGHUP each end it with a report, in any mode" {
  serve
  for ending in INT:trace TERM:profile HUP:flight; do
    begin "mode=${ending#*:}" -o "${ending#*:}.sled"
    eventually has_calls rest "${ending#*:}.sled"
    kill "-${ending%:*}" "$RECORD"
    wait "$RECORD"
    assert_contains "$(cat said)" " rest"
    assert_whole "${ending#*:}.sled"
    assert_restored "$PID"
  done
}

@test "workers are included, whether forked before or meanwhile, and even if orphaned" {
  serve "$APP" worker
  next_id
  local first=$WORKER
  begin
  kill -USR1 "$first"
  next_id
  eventually has_calls rest "app.sled.$WORKER"
  kill -QUIT "$first"
  eventually grep -q zombie "/proc/$first/status"
  kill -INT "$RECORD"
  wait "$RECORD"
  for file in app.sled "app.sled.$first" "app.sled.$WORKER"; do
    grep -qx "sledtrace: recorded $file" said
    assert_whole "$file"
  done
  assert_restored "$PID" "$WORKER"
}

@test "it reports as soon as the process exits, is killed or execs" {
  for ending in QUIT:"process ended" KILL:"process ended" USR2:"ran another program"; do
    serve
    begin --duration=100s -o "${ending%:*}.sled"
    eventually has_calls rest "${ending%:*}.sled"
    kill "-${ending%:*}" "$PID"
    wait "$RECORD"
    assert_contains "$(cat said)" "${ending#*:}"
    assert_contains "$(cat said)" " rest"
    assert_equal "$(cat server.errors)" ""
  done
  run -1 grep libsled "/proc/$PID/maps"
}

@test "tracing that is somebody else's is refused, and never stopped" {
  serve
  begin -o same.sled
  run -1 sledtrace record -p "$PID" -o same.sled
  assert_contains "$output" "tracing has already started"
  assert_contains "$(sledctl "$PID" status)" "mode       trace"

  kill -STOP "$RECORD"
  sledctl "$PID" stop
  sledctl "$PID" start mode=profile output=other.sled
  kill -CONT "$RECORD"
  wait "$RECORD"
  assert_contains "$(cat said)" "something else stopped the tracing"
  assert_contains "$(sledctl "$PID" status)" "mode       profile"
}

@test "a worker that is already traced is left to go on" {
  serve "$APP" worker
  next_id
  sledctl "$WORKER" start mode=profile output=other.sled
  run -1 sledtrace record -p "$PID" --duration=100ms
  assert_contains "$output" "$WORKER: tracing has already started"
  assert_contains "$output" "recorded app.sled"
  assert_contains "$(sledctl "$WORKER" status)" "mode       profile"
  assert_restored "$PID"
}

@test "if it is killed, tracing ends at the duration, or at once if there is none" {
  serve
  begin --duration=1s
  kill -KILL "$RECORD"
  eventually assert_whole app.sled
  (($(calls_of handle app.sled) >= 18))
  assert_restored "$PID"

  begin
  kill -KILL "$RECORD"
  eventually assert_whole app.sled
  assert_restored "$PID"
}

@test "slow= lists its snapshots, or says that there were none" {
  serve
  run -0 sledtrace record -p "$PID" --duration=100ms slow=linger@50ms
  assert_contains "$output" "no snapshot was saved"
  begin slow=linger@50ms
  kill -ALRM "$PID"
  eventually test -s app.sled.snap1
  kill -INT "$RECORD"
  wait "$RECORD"
  assert_contains "$(cat said)" "saved the snapshot app.sled.snap1"
  assert_equal "$(calls_of linger app.sled.snap1)" 1
  assert_restored "$PID"
}

@test "of many snapshots, the first ten are listed in order" {
  serve
  begin slow=handle@1ms max_snapshots=12
  eventually test -s app.sled.snap12
  kill -INT "$RECORD"
  wait "$RECORD"
  assert_equal "$(sed -n 's/.*saved the snapshot app.sled.snap//p' said)" "$(seq 10)"
  assert_contains "$(cat said)" "and 2 more snapshots"
}

@test "a process that listens is reached by its socket" {
  SLED_OPTIONS=control=1 serve
  run -0 sledtrace record -p "$PID" --duration=200ms
  assert_whole app.sled
  is_off "$PID"
}

@test "stuck= finds a hang that has already begun, even after a change of user" {
  need_root
  serve "$APP" user hang
  kill -URG "$PID"
  eventually is_stalled
  run -0 sledtrace record -p "$PID" --duration=1s stuck=stall@10ms -o seen.sled
  [[ $output != *"cannot watch"* && $output != *"open calls are unknown"* ]]
  assert_contains "$(sledtrace info seen.sled.snap1 | grep '^stuck_call')" stall
  assert_restored "$PID"
}

@test "stuck= says at once if a change of user hides a hang from a process that listens" {
  need_root
  SLED_OPTIONS=control=1 serve "$APP" user hang
  kill -URG "$PID"
  eventually is_stalled
  run -0 sledtrace record -p "$PID" --duration=100ms stuck=stall@10ms
  assert_contains "$output" "stuck= cannot watch a sleeping thread"
  assert_contains "$output" "made no traced call, and its open calls are unknown"
}

@test "the files of a user who cannot write here are brought here, even after a kill" {
  need_root
  chmod 700 .
  serve "$APP" user
  begin slow=linger@50ms
  kill -ALRM "$PID"
  eventually compgen -G "$TMPDIR/*.snap1"
  # What that user may not read must not be brought along.
  local staged=("$TMPDIR"/*.app.sled)
  cp "${staged[0]}" private.sled
  ln -s "$PWD/private.sled" "${staged[0]}.snap7"
  cp private.sled "${staged[0]}.snap8"
  chown -h "$USER_ID" "${staged[0]}.snap7"
  kill -INT "$RECORD"
  wait "$RECORD"
  assert_equal "$(echo app.sled*)" "app.sled app.sled.snap1"
  assert_whole app.sled app.sled.snap1
  rm "${staged[0]}".snap[78]
  no_temporary_files

  begin
  kill -KILL "$RECORD"
  eventually no_temporary_files
  assert_equal "$(echo app.sled*)" "app.sled app.sled.old1 app.sled.old1.snap1"
  assert_whole app.sled
  assert_restored "$PID"
}

@test "the trace of a container is brought out, even if the container ends first" {
  need_root
  unshare --mount --pid --fork true || skip "needs namespaces"
  # shellcheck disable=SC2016 # the inner shell expands these
  CONTAINED=1 serve unshare --mount --pid --fork --kill-child sh -c \
    'mount -t tmpfs -o size=1G none "$TMPDIR" && mount -t tmpfs -o ro none "$PWD" && exec "$0"' "$APP"
  PID=$(pgrep -P "$PID")
  begin
  local staged=("/proc/$PID/root$TMPDIR"/*.app.sled)
  eventually has_calls rest "${staged[0]}"
  kill -KILL "$PID"
  wait "$RECORD"
  assert_contains "$(cat said)" "recorded app.sled"
  has_calls rest app.sled
}

@test "mistakes are refused before anything is attached to" {
  serve
  run -2 sledtrace record -p "$PID" -- ./app
  assert_contains "$output" "-p takes no command"
  run -2 sledtrace record -p "$PID" --duration=0
  run -2 sledtrace record -p "$PID" --duration=5
  run -2 sledtrace record -p "$PID" mode=off
  run -2 sledtrace record -p "$PID" colour=red
  run -2 sledtrace record -p app
  run -2 sledtrace record --duration=1s -- ./app
  assert_contains "$output" "--duration needs -p"
  run -1 grep libsled "/proc/$PID/maps"

  run -1 sledtrace record -p "$PID" -o missing/app.sled
  assert_contains "$output" "cannot create"
  sleep 100 3>&- &
  STARTED+=($!)
  run -1 sledtrace record -p $!
  assert_contains "$output" "it has no sleds"
}
