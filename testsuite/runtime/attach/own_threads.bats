# The runtime's own threads in a process that sledctl has attached to.
# bats file_tags=x86_64
# shellcheck disable=SC2030,SC2031,SC2034 # each test has its own JOB, for teardown

load ../../support/shell/served

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/control/controlled.c -pthread
}

thread_names() {
  cat "/proc/$PID"/task/*/comm 2>/dev/null | sort
}

@test "stop leaves no thread, whatever the session needed" {
  serve ''
  before=$(thread_names)
  for option in slow=handle@1ns stuck=main@1ms,handle@1ns budget=5% signal=USR2 duration=1000s; do
    sledctl "$PID" start output=t.sled quiet=1 "$option"
    work
    [[ $option != signal=* ]] || kill -USR2 "$PID"
    [[ $option != duration=* ]] || assert_contains "$(thread_names)" sled-watchdog
    sledctl "$PID" stop
    assert_equal "$(thread_names)" "$before"
  done
  finish
}

@test "duration ends the session with no sledctl there" {
  serve ''
  before=$(code_of "$PID" && thread_names)
  sledctl "$PID" start output=t.sled quiet=1 duration=1s
  work
  for _ in {1..200}; do
    [[ $(thread_names) == *sled-* ]] || break
    sleep 0.1
  done
  assert_equal "$(code_of "$PID" && thread_names)" "$before"
  assert_equal "$(reported_calls handle t.sled)" 'handle 1'
  sledtrace info --check t.sled >/dev/null
  finish
}
