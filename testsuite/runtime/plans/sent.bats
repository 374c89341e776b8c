#!/usr/bin/env bats
# sledctl sends plans ahead of a start, by attaching or on the socket.
# bats file_tags=x86_64
# shellcheck disable=SC2030,SC2031,SC2034,SC2154 # each test has its own JOB; bats sets $stderr

load ../../support/shell/served

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/control/controlled.c -g -pthread
  compile library.so support/programs/plugin_library.c -g -fplugin="$PLUGIN" -shared -fPIC
}

calls() {
  sledtrace tree --calls "$@" 2>/dev/null
}

@test "values come by either way, from each module and worker, and the process runs nothing" {
  cp "$BATS_FILE_TMPDIR/library.so" home
  for options in '' control=1; do
    serve "$options"
    tell l
    tell f
    faults=$(cut -d ' ' -f 11 "/proc/$PID/stat")
    sledctl "$PID" start output=t.sled values=handle@return,run@return >paths
    work
    assert_equal "$(tell x)" 7
    sledctl "$PID" stop
    assert_equal "$(cut -d ' ' -f 11 "/proc/$PID/stat")" "$faults"
    assert_contains "$(calls "$(head -1 paths)")" '} run = 7'
    assert_contains "$(calls "$(tail -1 paths)")" '} handle = 6'
    finish
    rm t.sled*
  done
}

@test "a wrong name refuses the start, and a later session has only its own values" {
  serve ''
  run -1 --separate-stderr sledctl "$PID" start output=t.sled values=handle@retrun
  assert_contains "$stderr" "'return'"
  assert_idle sledctl
  sledctl "$PID" start output=first.sled values=handle
  work
  sledctl "$PID" stop
  sledctl "$PID" start output=second.sled
  work
  sledctl "$PID" stop
  assert_contains "$(calls first.sled)" '} handle = 3'
  [[ $(calls second.sled) != *' = '* ]]
  finish
}

@test "a library that comes later has a stated gap" {
  cp "$BATS_FILE_TMPDIR/library.so" home
  serve ''
  sledctl "$PID" start output=t.sled values=run
  tell l
  tell x
  sledctl "$PID" stop
  assert_contains "$(sledtrace report t.sled 2>&1)" 'library.so: its values are not recorded: it was loaded after'
  finish
}

@test "a program whose file has been replaced is read as it runs, with or without a build id" {
  for id in sha1 none; do
    build runtime/control/controlled.c -g -pthread -Wl,--build-id="$id"
    serve '' "$HERE/app"
    rm app
    build runtime/plans/parent.c -g -Wl,--build-id="$id"
    sledctl "$PID" start output="$id.sled" values=handle
    work
    sledctl "$PID" stop
    assert_contains "$(calls "$id.sled")" '} handle = 3'
    finish
  done
}

@test "a plan of many pieces arrives whole" {
  for i in {1..400}; do
    echo "__attribute__((noipa)) long f$i(long first, long second, long third) { return first + second + third; }"
  done >many.c
  echo 'int run(void) { return f1(1, 2, 3) + f400(4, 5, 6); }' >>many.c
  compile home/library.so many.c -g -fplugin="$PLUGIN" -shared -fPIC
  serve ''
  tell l
  sledctl "$PID" start output=t.sled 'values=f*'
  assert_equal "$(tell x)" 21
  sledctl "$PID" stop
  assert_contains "$(calls t.sled)" 'f400(first=4, second=5, third=6) = 15'
  finish
}
