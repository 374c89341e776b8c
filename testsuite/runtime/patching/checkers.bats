#!/usr/bin/env bats
# Checkers, and programs that look at themselves, find nothing amiss.
# bats file_tags=native
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/processes

setup_file() {
  build_once runtime/patching/inspected.c -g -lsled -fno-stack-protector -Wl,-z,now
}

@test "Memcheck is silent in every mode, and the counts are right" {
  need valgrind
  for mode in trace flight profile; do
    SLED_OPTIONS="mode=$mode output=trace.sled quiet=1" run -0 valgrind -q --error-exitcode=9 ./app fork
    assert_equal "$output" "child 0"
    assert_equal "$(reported_calls leaf)" "leaf 3003"
  done
  # The search for leaks would read all of the collector's vast reserve.
  SLED_OPTIONS="mode=itt control=1" run -0 under_collector valgrind -q --leak-check=no --error-exitcode=9 ./app fork
  assert_equal "$output" "child 0"
}

@test "sanitizers let a forked child start threads and end cleanly, with a listener too" {
  for sanitizer in thread address; do
    build runtime/patching/inspected.c -D_GNU_SOURCE -pthread -lsled -fsanitize=$sanitizer
    for options in control=1 "control=1 mode=flight output=trace.sled quiet=1"; do
      SLED_OPTIONS=$options run -0 setarch -R ./app fork
      assert_equal "$output" "child 0"
    done
    assert_equal "$(reported_calls leaf)" "leaf 3003"
    assert_controllable setarch -R
  done
}

@test "calls are counted while the program overwrites and restores its anonymous memory" {
  for recorder in "${RECORDERS[@]}"; do
    SLED_OPTIONS="$recorder output=trace.sled" run -0 --separate-stderr ./app memory
    ((output >= 40000))
    sledtrace info --check trace.sled >/dev/null 2>&1 || [ "$recorder" = mode=flight ]
    [ "$recorder" = mode=flight ] || assert_equal "$(reported_calls leaf)" "leaf $output"
  done
}

@test "patching leaves code with the protection that the program gave it" {
  run -0 ./app protect
  assert_equal "$output" "rwxp rwxp r-xp r-xp "
  assert_call_paths <<<"leaf 1"
}

@test "a refused start changes neither the environment nor anything else" {
  SLED_OPTIONS="mode=off clock=auto" run -0 --separate-stderr ./app twice
  assert_equal "$output" $'-1 1 mode=off clock=auto -1 mode=off clock=auto\n1'
}

# assert_controllable [LAUNCHER…]: sledctl starts a trace, and leaves the environment alone.
assert_controllable() {
  local line
  coproc SLED_OPTIONS=control=1 exec "$@" ./app wait 3>&-
  local pid=$COPROC_PID from
  exec {from}<&"${COPROC[0]}"
  read -r line <&"$from"
  sledctl "$pid" start output=late.sled children=none
  echo >&"${COPROC[1]}"
  read -r line <&"$from"
  wait "$pid"
  assert_equal "$line" control=1
  assert_equal "$(reported_calls leaf late.sled)" "leaf 1"
}

@test "sledctl's start does not write to the program's environment" {
  assert_controllable
}
