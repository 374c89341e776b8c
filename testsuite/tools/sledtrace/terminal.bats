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
  assert_equal "$(steps)" 3
  assert_equal "$(screen)" "$(sledtrace export --format=chrome trace.sled 2>&1 >expected.json)"
  cmp out.json expected.json
}

# The steps that were shown, in order.
step_names() {
  grep -aoE '[a-z][a-z0-9, ]+: +[0-9]+%' written | cut -d: -f1 | uniq | paste -sd/
}

@test "each step has a name, and a further pass has a number" {
  on_terminal 'sledtrace export --format=chrome -o out.json trace.sled'
  assert_equal "$(step_names)" 'opening/looking for spans/reading'
  on_terminal 'sledtrace diff trace.sled trace.sled'
  assert_equal "$(step_names)" 'opening/opening, pass 2/reading/reading, pass 2'
  assert_equal "$(screen)" "$(sledtrace diff trace.sled trace.sled 2>&1)"
  on_terminal 'sledtrace report --lines trace.sled | cat'
  assert_equal "$(step_names)" 'opening/reading/finding source lines'
  assert_equal "$(screen)" "$(sledtrace report --lines trace.sled 2>&1)"
  for format in callgrind pprof; do
    on_terminal "sledtrace export --format=$format -o out.$format trace.sled"
    assert_equal "$(step_names)" 'opening/reading/finding source lines'
  done
  on_terminal 'sledtrace pack trace.sled'
  assert_equal "$(step_names)" opening/reading/packing
  sledtrace export --format=xray -o log trace.sled
  on_terminal 'sledtrace tree --map=log.yaml log'
  assert_equal "$(step_names)" opening/reading
  write_annotated <<<'events 1 1 0 0  in 1 0 start 6 3 1 9 stop 25 3 1 9 out 1 40'
  on_terminal 'sledtrace export --format=chrome -o out.json trace.sled'
  assert_equal "$(step_names)" 'opening/looking for spans/reading/reading, pass 2'
  write <<<'profile node 1 0 2 2 100 100 40 60'
  on_terminal 'sledtrace tree trace.sled'
  assert_equal "$(step_names)" opening/reading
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
