# control=1 and sledctl, on a server that does what it is told and nothing else.
# shellcheck disable=SC2030,SC2031,SC2034,SC2154 # each test has its own JOB, for teardown; run sets stderr

load ../../support/shell/served

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/control/controlled.c -pthread
  compile plain runtime/control/controlled.c -pthread
}

# assert_handled TRACE REQUESTS
assert_handled() {
  assert_equal "$(call_paths "$1")" "handle $2"$'\n'"handle;parse $(($2 * 2))"
  sledtrace info --check "$1" >/dev/null
}

socket_name() {
  grep -o "@sled-control\.$1\..*" /proc/net/unix | cut -c 2-
}

@test "tracing starts and stops again and again, with other options each time" {
  serve control=1
  work
  assert_idle sledctl
  assert_equal "$(sledctl "$PID" start output=all.sled)" "$HERE/all.sled"
  work
  assert_equal "$(sledctl "$PID" stop)" "$HERE/all.sled"
  work
  sledctl "$PID" start only=parse 'output=a b.sled'
  work
  assert_equal "$(sledctl "$PID" status)" "process    $PID
mode       trace
options    only=parse output='$HERE/a b.sled'
functions  1 of 2 patched
trace      $HERE/a b.sled"
  sledctl "$PID" stop
  path=$(sledctl "$PID" start mode=profile)
  work
  work
  sledctl "$PID" stop
  assert_idle sledctl
  finish
  assert_handled all.sled 1
  assert_call_paths 'a b.sled' <<<'parse 2'
  assert_handled "$path" 2
  assert_equal "$(dirname "$path")" "$HERE/home"
}

@test "the sledctl that is built for the target does the same" {
  [ -z "$SLED_TARGET" ] || PATH=$SLED_BUILD/lib/sled/$ARCH:$PATH
  assert_equal "$(od -An -j18 -N2 "$(command -v sledctl)")" "$(od -An -j18 -N2 "$APP")"
  serve control=1
  assert_equal "$(sledctl "$PID" start output=t.sled)" "$HERE/t.sled"
  work
  sledctl "$PID" stop
  assert_idle sledctl
  finish
  assert_handled t.sled 1
}

@test "stop restores the code" {
  serve control=1
  # Where only a parent may read a process's memory, the kernel's count is what is left.
  if ! : <"/proc/$PID/mem"; then code_of() { sledctl "$1" status | grep functions; }; fi
  before=$(code_of "$PID")
  sledctl "$PID" start
  [ "$(code_of "$PID")" != "$before" ]
  sledctl "$PID" stop
  assert_equal "$(code_of "$PID")" "$before"
  finish
}

@test "buffer= still means flight, and snapshots are saved and counted" {
  serve 'control=1 buffer=64K output=f.sled quiet=1'
  work
  assert_equal "$(sledctl "$PID" snapshot)" "$HERE/home/f.sled.snap1"
  work
  assert_equal "$(sledctl "$PID" snapshot now.sled)" "$HERE/now.sled"
  assert_equal "$(sledctl "$PID" status)" "process    $PID
mode       flight
options    control=1 buffer=64K output=f.sled quiet=1
functions  2 of 2 patched
snapshots  2
trace      $HERE/home/f.sled"
  finish
  assert_handled home/f.sled.snap1 1
  assert_handled now.sled 2
}

@test "tasks go to an outside collector between start and stop" {
  under_collector serve control=1
  work
  assert_equal "$(sledctl "$PID" start)" ''
  work
  assert_contains "$(sledctl "$PID" status)" 'mode       itt'
  sledctl "$PID" stop
  work
  finish
  assert_collected <<<$'handle 1\nhandle;parse 2'
}

@test "a static program and its workers listen too" {
  build runtime/control/controlled.c -static -Wl,--eh-frame-hdr -pthread -lsled
  serve control=1 "$HERE/app"
  worker=$(tell f)
  sledctl "$PID" start output=t.sled
  work
  sledctl "$PID" stop
  finish
  assert_handled t.sled 1
  assert_handled "t.sled.$worker" 2
}

@test "a worker starts to listen only once the program's own allocator has unlocked" {
  build runtime/control/controlled.c "$TESTSUITE/runtime/control/locking_malloc.c" -pthread
  serve control=1 "$HERE/app"
  worker=$(tell f)
  PID=$worker assert_idle sledctl
  work
  finish
}

@test "mistakes are told to sledctl's user, and change nothing" {
  serve control=1
  assert_fails 1 "$PID: unknown option 'ouput'; did you mean 'output'? Running untraced." \
    sledctl "$PID" start ouput=x
  assert_fails 1 "$PID: there is no flight recording; start one with 'start mode=flight'" \
    sledctl "$PID" snapshot
  assert_fails 0 "$PID: there was no tracing to stop" sledctl "$PID" stop
  echo precious >notes
  assert_fails 1 "$PID: $HERE/notes exists and is not a trace; choose another output. Running untraced." \
    sledctl "$PID" start output=notes
  sledctl "$PID" start output=trace.sled
  assert_fails 1 "$PID: tracing has already started; stop it first" sledctl "$PID" start
  work
  sledctl "$PID" stop
  finish
  assert_handled trace.sled 1
}

@test "bad usage ends with 2" {
  assert_fails 2 "give a process's id and then a command, as in 'sledctl 4242 status'" sledctl status $$
  assert_fails 2 "unknown command 'strat'; did you mean 'start'?" sledctl $$ strat
  assert_fails 2 "start: 'flight' is not OPTION=VALUE, such as mode=flight" sledctl $$ start flight
  assert_fails 2 "snapshot: 'b' is one argument too many; see 'sledctl --help'" sledctl $$ snapshot a b
  assert_contains "$(sledctl --help)" Examples:
  assert_equal "$(sledctl --version)" "$(sledmap --version | sed s/sledmap/sledctl/)"
}

# Under qemu no file of the program's is mapped as code.
# bats test_tags=native
@test "a process that has no sleds, or has ended, is told so" {
  serve ''
  finish
  assert_fails 1 "$PID: no such process" sledctl "$PID" status
  serve control=1 "$BATS_FILE_TMPDIR/plain"
  assert_fails 1 "$PID: it has no sleds; compile it with -fplugin=sled.so" sledctl "$PID" status
  finish
}

# qemu refuses PR_SET_MDWE.
# bats test_tags=native
@test "status says why patching is impossible" {
  serve control=1
  [ "$(tell m)" = 0 ] || lacking 'Linux 6.3, for PR_SET_MDWE'
  why="impossible: the code cannot be made writable (permission denied); lift the policy that forbids it, such as MemoryDenyWriteExecute or SELinux's execmod"
  assert_equal "$(sledctl "$PID" status | tail -1)" "patching   $why"
  assert_fails 1 "$PID: patching is $why" sledctl "$PID" start
  work
  finish
}

@test "commands reach workers, forked before the start or after, and each has its own file" {
  serve control=1
  early=$(tell f)
  assert_equal "$(sledctl "$PID" start mode=flight output=t.sled)" "$HERE/t.sled"$'\n'"$HERE/t.sled.$early"
  late=$(tell f)
  work
  assert_equal "$(sledctl "$PID" snapshot s | sort)" "$(printf '%s\n' "$HERE"/s{,."$early",."$late"} | sort)"
  work
  sledctl "$PID" stop
  work
  finish
  assert_handled s 1
  assert_handled "s.$early" 2
  assert_handled "s.$late" 3
  assert_handled t.sled 2
  assert_handled "t.sled.$early" 4
  assert_handled "t.sled.$late" 6
}

@test "--no-children and children=none leave workers alone" {
  serve control=1
  worker=$(tell f)
  assert_equal "$(sledctl --no-children "$PID" start output=t.sled quiet=1)" "$HERE/t.sled"
  PID=$worker assert_idle sledctl
  finish
  serve 'control=1 children=none'
  worker=$(tell f)
  assert_equal "$(socket_name "$worker")" ''
  assert_equal "$(sledctl "$PID" start output=t.sled quiet=1)" "$HERE/t.sled"
  finish
}

# qemu takes descriptors that the program left no room for.
# bats test_tags=native
@test "garbled requests are refused, and their descriptors are not taken" {
  need python3
  serve control=1
  before=$(ls "/proc/$PID/fd")
  assert_equal "$(python3 "$TESTSUITE/support/faults/bad_client.py" "$(socket_name "$PID")" garbled | xargs)" \
    '4 4 4 4 4 1 0'
  assert_idle sledctl
  work
  assert_equal "$(comm -13 <(echo "$before") <(ls "/proc/$PID/fd") | awk '$1 < 100')" ''
  finish
}

@test "a stopped process is given up on, and does not obey later" {
  serve control=1
  kill -STOP "$PID"
  while grep -q '^State:.[^T]' /proc/"$PID"/task/*/status; do sleep 0.01; done
  assert_fails 1 "$PID: no answer, so nothing was done; it may be stopped, or busy with another command" \
    sledctl "$PID" start
  kill -CONT "$PID"
  assert_idle sledctl
  finish
}

@test "a client that never reads locks nobody out" {
  need python3
  serve control=1
  mkfifo progress
  python3 "$TESTSUITE/support/faults/bad_client.py" "$(socket_name "$PID")" deaf >progress 3>&- 7>&- &
  CLIENT=$!
  assert_equal "$(head -1 progress)" sent
  assert_idle sledctl
  work
  finish
}

@test "the program's descriptors are numbered as ever, and it may close or reuse them all" {
  serve ''
  expected=$(tell o)
  finish
  serve control=1
  assert_equal "$(tell o)" "$expected"
  tell c
  sledctl "$PID" start output=trace.sled
  [ "$(tell r)" -ge 1 ]
  work
  sledctl "$PID" stop
  assert_idle sledctl
  finish
  assert_handled trace.sled 1
  [ ! -s home/own ]
}

# qemu makes up /proc/self/stat.
# bats test_tags=native
@test "it answers after main's pthread_exit, and does not outlive the last thread" {
  serve control=1
  tell t
  sledctl "$PID" start output=trace.sled quiet=1
  work
  finish
  assert_handled trace.sled 1
}

@test "an idle listener never wakes, and nothing is left behind" {
  serve control=1
  assert_idle sledctl
  thread=$(dirname "$(grep -lx sled-control /proc/"$PID"/task/*/comm)")
  until grep -q '^State:.S' "$thread/status"; do sleep 0.01; done
  before=$(grep ctxt_switches "$thread/status")
  work
  sleep 1.2
  assert_equal "$(grep ctxt_switches "$thread/status")" "$before"
  [ -n "$(socket_name "$PID")" ]
  kill -KILL "$PID"
  wait "$JOB" || true
  JOB=
  assert_equal "$(socket_name "$PID")$(ls -A home)" ''
}

@test "only root and the process's present user get in" {
  serve control=1
  assert_idle sledctl
  # Nobody else can become another user.
  [ "$(id -u)" = 0 ] || return 0
  need setpriv
  OPEN_FOLDER=$(mktemp -d)
  chmod 755 "$OPEN_FOLDER"
  install "$SLED_BUILD/bin/sledctl" "$OPEN_FOLDER"
  as() { setpriv --reuid "$1" --regid "$1" --clear-groups "$OPEN_FOLDER/sledctl" "${@:2}"; }
  refusal="permission denied; run sledctl as the process's own user, or as root"
  assert_fails 1 "$PID: $refusal" as "$USER_ID" "$PID" start
  assert_equal "$(tell u)" 0
  assert_idle as "$USER_ID"
  assert_fails 1 "$PID: $refusal" as $((USER_ID + 1)) "$PID" start
  assert_idle sledctl
  finish
  # This one can become root again.
  serve control=1
  assert_equal "$(tell e)" 0
  assert_fails 1 "$PID: $refusal" as "$USER_ID" "$PID" start
  finish
}

@test "commands cross mount, PID and network namespaces" {
  namespaces=(unshare --mount --pid --fork --kill-child --mount-proc)
  if [ "$(id -u)" = 0 ]; then namespaces+=(--net); else namespaces+=(--map-root-user); fi
  "${namespaces[@]}" true || lacking 'mount and PID namespaces'
  serve control=1 "${namespaces[@]}" "$APP"
  assert_equal "$PID" 1
  PID=$(xargs <"/proc/$JOB/task/$JOB/children")
  assert_equal "$(sledctl "$PID" start output=t.sled)" "/proc/$PID/root$HERE/home/t.sled"
  work
  # Through its parent, which has no sleds.
  assert_handled "$(sledctl "$JOB" stop)" 1
  finish
}

@test "in a user namespace where all users look alike, nobody gets in" {
  unshare --user true || lacking 'user namespaces'
  serve control=1 unshare --user "$APP"
  assert_fails 1 "$PID: permission denied; run sledctl as the process's own user, or as root" \
    sledctl "$PID" start
  finish
}

@test "of many starts at once, one wins and all are answered" {
  serve control=1
  assert_equal "$(seq 20 | xargs -P 20 -I N sledctl "$PID" start output=t.sled quiet=1 2>&1 | sort | uniq -c | xargs)" \
    "1 $HERE/t.sled 19 sledctl: $PID: tracing has already started; stop it first"
  finish
}
