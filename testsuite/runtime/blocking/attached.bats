# waits=1 in a process that was started with no options.
# bats file_tags=x86_64

load ../../support/shell/served

setup_file() {
  cd "$BATS_FILE_TMPDIR" && build runtime/blocking/server.c -pthread -Wl,-z,relro,-z,now
}

@test "threads that sleep in wrappers outlast one session, and are recorded by the next" {
  local session
  serve ''
  for session in first second; do
    sledctl "$PID" start output=$session.sled waits=1
    work
    work
    sledctl "$PID" stop
    sledtrace info --check $session.sled >/dev/null
    call_paths $session.sled >paths
    grep -x 'worker;nap;usleep 2' paths
    grep -E '^main;handle;pthread_cond_wait [0-9]+$' paths
  done
  work
  finish
}

@test "a thread that sleeps in a wrapper of libcalls is no obstacle to stop either" {
  serve ''
  sledctl "$PID" start output=t.sled libcalls=read,pthread_cond_wait
  work
  sledctl "$PID" stop
  assert_contains "$(call_paths t.sled)" "main;handle;pthread_cond_wait "
  finish
}
