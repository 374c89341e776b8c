#!/usr/bin/env bats
# Progress on a terminal, and output whose reader has left.
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

setup() {
  need script python3
  cd "$BATS_TEST_TMPDIR" || return
  unset NO_COLOR
  write_annotated <<'TRACE'
events 1 1 0 0  in 1 0
events 1 2 0 1  in 2 10 marker 12 3 1 out 2 20
events 1 3 0 1  in 3 30 out 3 40 out 1 100
TRACE
}

# on_terminal COMMAND-LINE: all that it writes to a terminal, while time races, into ./written.
on_terminal() {
  [ -e hasty.so ] || CC=$HOST_CC compile hasty.so support/faults/hasty_clock.c -shared -fPIC
  script -qec "LD_PRELOAD=./hasty.so $1" /dev/null </dev/null >written
}

# What is left on the screen.
screen() {
  python3 -c '
for line in open("written", newline="\n"):
    shown = ""
    for part in line.rstrip("\n").split("\r"):
        shown = part + shown[len(part):]
    print(shown.rstrip())'
}

steps() {
  grep -aoE 'reading: +[0-9]+%' written | wc -l
}

@test "long work shows progress, and wipes it before a report or a message" {
  on_terminal 'sledtrace tree trace.sled'
  assert_equal "$(steps)" 3
  assert_equal "$(screen)" "$(sledtrace tree trace.sled 2>&1)"
  on_terminal 'sledtrace export --format=folded --from=1s trace.sled'
  assert_equal "$(steps)" 3
  assert_equal "$(screen)" "$(sledtrace export --format=folded --from=1s trace.sled 2>&1)"
}

@test "progress gives way to output that streams to the terminal, also through a pipe" {
  for through in '' '| cat'; do
    on_terminal "sledtrace tree --calls trace.sled $through"
    assert_equal "$(steps)" 2
    assert_equal "$(screen)" "$(sledtrace tree --calls trace.sled 2>&1)"
  done
}

@test "progress goes on while output streams to a file" {
  on_terminal 'sledtrace export --format=chrome trace.sled >out.json'
  # The first reading is for requests.
  assert_equal "$(steps)" 6
  assert_equal "$(screen)" "$(sledtrace export --format=chrome trace.sled 2>&1 >expected.json)"
  cmp out.json expected.json
}

@test "there is no progress with NO_COLOR, or off a terminal" {
  on_terminal 'NO_COLOR=1 sledtrace tree trace.sled'
  assert_equal "$(steps)" 0
  on_terminal 'sledtrace tree trace.sled 2>errors'
  assert_equal "$(steps)" 0
  assert_equal "$(cat errors)" "$(sledtrace tree trace.sled 2>&1 >/dev/null)"
}

# into_closed_pipe SIG_DFL|SIG_IGN COMMAND…: the reader has left before the command starts.
into_closed_pipe() {
  python3 -c '
import os, signal, sys
reader, writer = os.pipe()
os.close(reader)
os.dup2(writer, 1)
signal.signal(signal.SIGPIPE, getattr(signal, sys.argv[1]))
os.execvp(sys.argv[2], sys.argv[2:])' "$@"
}

@test "a closed pipe ends every command quietly, whether or not SIGPIPE is ignored" {
  local commands=(--help 'report --help' info report 'report --format=json' tree 'tree --calls'
    'slowest f' annotations 'diff trace.sled')
  write_annotated <<<'events 1 1 0 0  in 1 0 in 2 10 marker 12 3 1 out 2 20 out 1 100 ending 1 100 0'
  for format in $(sledtrace export --help | sed -n '/^Formats:/,/^$/s/^  \([a-z]\+\).*/\1/p'); do
    commands+=("export --format=$format")
  done
  assert_contains "${commands[*]}" --format=chrome
  for handling in SIG_DFL SIG_IGN; do
    for command in "${commands[@]}"; do
      read -ra words <<<"$command"
      sledtrace "${words[@]}" trace.sled >/dev/null 2>usual
      run into_closed_pipe $handling sledtrace "${words[@]}" trace.sled
      assert_equal "$command: $status $(grep -vxFf usual <<<"$output")" "$command: 0 "
    done
  done
}
