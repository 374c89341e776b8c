#!/usr/bin/env bats
# duration= ends a session by itself.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/processes

setup_file() {
  build_once runtime/session/duration.c -lsled
}

@test "an idle process stops tracing, restores its code and loses the thread, in every mode" {
  for mode in trace flight profile; do
    run -0 --separate-stderr ./app idles "mode=$mode duration=400ms output=$mode.sled"
    assert_contains "$stderr" "sled: the trace is in $mode.sled"
    assert_call_paths $mode.sled <<<'work 1'
    sledtrace info --check $mode.sled
  done
}

@test "duration in SLED_OPTIONS" {
  with_options 'duration=400ms' ./app
  assert_call_paths app.*.sled <<<'work 1'
}

@test "forked children stop too, and one that has made no call leaves no trace" {
  ./app forks 'duration=700ms output=trace.sled'
  local children=(trace.sled.*)
  assert_equal "${#children[@]}" 1
  assert_call_paths "${children[0]}" <<<'work 1'
  sledtrace info --check "${children[0]}"
}

@test "a stop cancels the duration, which does not end the next session" {
  ./app cancels 'duration=500ms output=first.sled'
  assert_call_paths <<<'work 1'
}

@test "the watchdog does not keep the process alive, with or without the control thread" {
  for more in '' 'mode=trace control=1'; do
    run -0 --separate-stderr ./app leaves "duration=1000s output=trace.sled $more"
    assert_equal "$output" goodbye
    [ -n "$SLED_TARGET" ] || assert_call_paths <<<'work 1'
  done
}

@test "the watchdog takes none of the program's signals" {
  ./app awaits_signal 'duration=1000s'
}

@test "a bad duration is refused" {
  run -1 ./app idles duration=0s
  assert_contains "$output" "bad value '0s' for duration; give a time above 0"
  run -1 ./app idles duration=soon
  assert_contains "$output" "bad value 'soon' for duration"
}
