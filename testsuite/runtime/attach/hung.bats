#!/usr/bin/env bats
# What a trace shows of a process that is deadlocked when sledctl comes.
# bats file_tags=x86_64

load ../../support/shell/served

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/attach/hung.c -pthread -s
}

# The paths that end where a thread is.
assert_places() {
  assert_equal "$(sledtrace export --format=folded "$1" | cut -d' ' -f1 | LC_ALL=C sort)" 'cross;take
listen_for_lines
listen_for_lines;answer
main;await'
  assert_call_paths "$1" <<<'listen_for_lines;answer 1'
}

serve_hung() {
  serve "$1"
  until [ "$(cat "/proc/$PID"/task/*/stat | grep -c ') S ')" -ge "$2" ]; do sleep 0.05; done
}

@test "each mode shows where a hung process's threads are" {
  serve_hung '' 4
  for mode in trace profile flight; do
    sledctl "$PID" start output=t.sled "mode=$mode"
    tell p
    [ $mode != flight ] || sledctl "$PID" snapshot s.sled
    sledctl "$PID" stop
    assert_places t.sled
    sledtrace info --check t.sled >/dev/null
  done
  assert_places s.sled
}

@test "so does a start by socket, while the trace is still being written" {
  serve_hung control=1 5
  sledctl "$PID" start output=t.sled
  tell p
  assert_places t.sled
}
