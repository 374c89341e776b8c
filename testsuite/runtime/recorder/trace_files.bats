#!/usr/bin/env bats
# Where traces go. Nothing is ever destroyed.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/sled

@test "the default name holds the program, the time and the pid, and the file is private" {
  build support/programs/calls.c
  mkdir traces
  before=$(date -u +%Y%m%d-%H%M%S)
  SLED_OPTIONS=output=traces/ ./app &
  pid=$!
  wait $pid
  [[ $(ls traces) =~ ^app\.([0-9-]+)\.$pid\.sled$ ]]
  time=${BASH_REMATCH[1]}
  [[ ! $time < $before && ! $time > $(date -u +%Y%m%d-%H%M%S) ]]
  assert_equal "$(stat -c %a traces/*)" 600
}

@test "the newest run is at the path, and earlier ones move aside" {
  build support/programs/calls.c
  for count in 1 2 3; do trace -- $count; done
  assert_equal "$(for file in trace.sled.old1 trace.sled.old2 trace.sled; do reported_calls parse $file; done)" \
    $'parse 1\nparse 2\nparse 3'
}

@test "while a live process holds the path, a newcomer adds its pid" {
  build support/programs/calls.c
  trace -- 1
  SLED_OPTIONS=output=trace.sled flock trace.sled ./app 2
  assert_equal "$(reported_calls parse)" "parse 1"
  assert_equal "$(reported_calls parse trace.sled.[0-9]*)" "parse 2"
}

@test "any other file, link or folder at the path is refused and left alone" {
  build support/programs/calls.c
  echo precious >notes
  ln -s notes link
  mkfifo pipe
  for path in notes link pipe; do
    run -0 trace output=$path
    assert_equal "$output" "sled: $path exists and is not a trace; choose another output. Running untraced."$'\n18'
  done
  assert_equal "$(cat notes)" precious
  mkdir folder
  run -0 trace output=folder
  assert_contains "$output" "cannot create folder: it is a folder; end it with / to write inside it"
  run -0 trace output=missing/t.sled
  assert_contains "$output" "cannot create missing/t.sled: no such file or folder"
}

@test "with an unwritable working folder, the default trace goes to TMPDIR" {
  build support/programs/calls.c
  here=$PWD
  mkdir elsewhere
  cd /proc
  TMPDIR=$here/elsewhere SLED_OPTIONS=quiet=1 run -0 "$here/app"
  assert_contains "$output" "the trace goes to $here/elsewhere/app."
  assert_equal "$(reported_calls parse "$here"/elsewhere/*)" "parse 3"
}

@test "at max_size tracing stops, and both the run and the trace say so" {
  build support/programs/calls.c
  run -0 --separate-stderr trace max_size=1M -- 1000000
  assert_equal "$output" 6000000
  assert_equal "$stderr" "sled: trace.sled has reached max_size; raise it, or trace less with only= or skip=. Tracing stops here."
  (($(stat -c %s trace.sled) <= 1048576))
  run -0 --separate-stderr sledtrace report trace.sled
  assert_contains "$stderr" max_size
  sledtrace info --check --allow=incomplete trace.sled
}
