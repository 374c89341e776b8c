# Where attaching is forbidden or unsafe, sledctl says why, and the process goes on untouched.
# bats file_tags=x86_64
# shellcheck disable=SC2030,SC2031,SC2034,SC2154 # each test has its own JOB, for teardown; run sets stderr

load ../../support/shell/served

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/attach/awkward.c -pthread -rdynamic
}

# assert_refused WORDS [COMMAND…]: the command runs sledctl.
assert_refused() {
  local before
  before=$(<"/proc/$PID/maps")
  run -1 --separate-stderr "${@:2}" "${SLEDCTL:-sledctl}" "$PID" start
  assert_contains "$stderr" "$1"
  assert_equal "$(<"/proc/$PID/maps")" "$before"
  assert_equal "$(tell p)" "$PID"
}

@test "a seccomp filter that could kill is refused, and one that cannot is no obstacle" {
  serve '' "$APP" deadly-filter
  assert_refused 'seccomp filter'
  finish
  serve '' "$APP" mild-filter
  run sledctl "$PID" start output=t.sled
  # Only an administrator can read a filter.
  ((status == 0)) || assert_contains "$output" CAP_SYS_ADMIN
  assert_equal "$(tell p)" "$PID"
  finish
}

@test "a process that cannot start a thread goes on" {
  serve '' "$APP" no-threads
  run -1 sledctl "$PID" start
  [[ $output == *CAP_SYS_ADMIN* ]] || assert_contains "$output" 'it cannot start a thread'
  assert_equal "$(tell p)" "$PID"
  finish
}

@test "a debugger that is already there is named" {
  serve '' "$APP" debugged
  assert_refused "a debugger, process $BASHPID, is already attached"
  finish
}

@test "a static program is told what it needs" {
  build runtime/attach/awkward.c -static 2>/dev/null
  serve '' "$HERE/app"
  assert_refused 'it is a static program'
  finish
}

@test "another user is refused, and so is root without the capability" {
  [ "$(id -u)" = 0 ] || return 0
  need setpriv
  OPEN_FOLDER=$(mktemp -d)
  chmod 755 "$OPEN_FOLDER"
  install "$SLED_BUILD/bin/sledctl" "$APP" "$OPEN_FOLDER"
  serve '' setpriv --reuid "$USER_ID" "$OPEN_FOLDER/app"
  SLEDCTL=$OPEN_FOLDER/sledctl assert_refused "it is another user's" setpriv --reuid $((USER_ID + 1))
  assert_refused 'for want of the capability CAP_SYS_PTRACE' setpriv --bounding-set -sys_ptrace --inh-caps -sys_ptrace
  finish
}

# These wait out sledctl's patience, so they do so side by side.
@test "with no safe moment it gives up, and says what was in the way" {
  echo 'void serve(void); __attribute__((constructor)) static void begin(void) { serve(); }' >serving.c
  compile serving.so serving.c -shared -fPIC
  declare -A why=([in-handler]='inside a signal handler' [in-loader]='inside the dynamic loader'
    [suspended]='stopped by a signal' [hidden-in-handler]='on a stack that cannot be unwound')
  build runtime/attach/awkward.c -fno-asynchronous-unwind-tables
  for state in "${!why[@]}"; do
    (
      mkdir -p "$state/home"
      cp serving.so "$state/home"
      cd "$state"
      mkfifo orders answers
      [[ $state != hidden-* ]] || APP=$HERE/app
      serve '' "$APP" "${state#hidden-}"
      trap 'kill -KILL $PID 2>/dev/null' ERR
      [ "$state" != suspended ] || kill -STOP "$PID"
      before=$(<"/proc/$PID/maps")
      run -1 sledctl "$PID" start
      kill -CONT "$PID"
      assert_contains "$output" "no safe moment to attach came in 5 seconds, since a thread was ${why[$state]}"
      assert_equal "$(<"/proc/$PID/maps")" "$before"
      finish
    ) &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job"; done
}
