#!/usr/bin/env bats
# Each process image has its own trace, which holds its own calls and no others.

load ../../support/shell/processes

setup_file() {
  build_once runtime/process/forks.c
}

PARENT='main;in_parent 3000'
CHILD='main;split;in_child 2000'
IMAGE='main;in_image 1'

# by_process READER FILE…: a line for each file, with the paths of its in_* calls.
by_process() {
  local file
  for file in "${@:2}"; do "$1" "$file" 2>/dev/null | grep ';in_' | paste -sd' '; done | sed '/^$/d' | LC_ALL=C sort
}

assert_traces() {
  assert_equal "$(by_process call_paths trace.sled*)" "$(printf '%s\n' "$@" | LC_ALL=C sort)"
  sledtrace info --check --allow=unended trace.sled*
}

assert_reports() {
  assert_equal "$(by_process collected collected.*)" "$(printf '%s\n' "$@" | LC_ALL=C sort)"
}

# assert_processes CHILDREN HOW LINE…: in every mode.
assert_processes() {
  local mode
  for mode in profile flight trace; do
    rm -f trace.sled*
    trace mode=$mode children="$1" -- "$2"
    assert_traces "${@:3}"
  done
  collect children="$1" -- "$2"
  assert_reports "${@:3}"
}

assert_own_trace() {
  assert_processes all "$1" "$PARENT" "$CHILD"
  assert_equal "$(info parent_pid trace.sled.[0-9]*)" "$(info pid)"
  assert_processes fork "$1" "$PARENT" "$CHILD"
  assert_processes none "$1" "$PARENT"
}

@test "a child of fork has its own trace, under the calls that were open" {
  assert_own_trace fork
}

# qemu ignores MADV_WIPEONFORK.
# bats test_tags=native
@test "so has a child of _Fork" {
  assert_own_trace _Fork
}

@test "children forked among busy threads hold none of those threads' calls" {
  mapfile -t children < <(yes "$CHILD" | head -10)
  assert_processes all threads "$PARENT" "${children[@]}"
  assert_equal "$(reported_calls spin trace.sled.[0-9]*)" ""
  assert_processes none threads "$PARENT"
}

# qemu ignores MADV_WIPEONFORK.
# bats test_tags=native
@test "a fork handler that is older than the runtime does not split the child's trace" {
  trace -- atfork
  assert_traces "$PARENT" "$CHILD main;split;in_handler 1"
}

# qemu ignores memory limits.
# bats test_tags=native
@test "a child with no memory leaves its parent's trace alone" {
  run -0 trace -- starved
  assert_contains "$output" "out of memory. Running untraced."
  assert_traces "$PARENT"
}

@test "a spawned program is traced only with children=all" {
  assert_processes all spawn "$PARENT" "$IMAGE"
  assert_processes fork spawn "$PARENT"
  assert_processes none spawn "$PARENT"
}

# qemu makes a fork of vfork.
# bats test_tags=native
@test "until its exec, a child of vfork counts as the thread whose stack it borrows" {
  assert_processes all vfork "main;borrow;in_child 10000 $PARENT" "$IMAGE"
  assert_processes none vfork "main;borrow;in_child 10000 $PARENT"
}

@test "exec starts a new trace and keeps the old one" {
  run -7 trace -- exec
  assert_traces "$PARENT" "$IMAGE"
  rm trace.sled*
  run -7 trace children=fork -- exec
  assert_traces "$PARENT"
  run -7 collect -- exec
  assert_reports "$IMAGE"
}

@test "a daemon's trace lies beside its parent's, which does not look live" {
  mkfifo input output
  trace -- daemon <input >output &
  exec 5>input 6<output
  read -r -u 6
  wait $!
  endings=$(info ending && info ending trace.sled.[0-9]*)
  exec 5>&-
  cat <&6
  # qemu ignores MADV_DONTFORK, so there the daemon holds its parent's lock.
  [ -n "$SLED_TARGET" ] || assert_equal "$endings" $'the process was killed, crashed, or left by _exit or exec\nthe process is still writing it'
  assert_traces "main;in_parent 1" "main;in_child 2000"
  collect -- daemon </dev/null | cat
  assert_reports "main;in_child 2000"
}
