#!/usr/bin/env bats
# sledtrace on traces that are unended, incomplete or damaged.
# shellcheck disable=SC2154 # bats' `run` sets $stderr
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

KILLED='unended: the process was killed, crashed, or left by _exit or exec'

# Where the first chunk of a script lies.
first_offset() {
  write empty.sled </dev/null
  stat -c %s empty.sled
}

@test "chunks are read in sequence and once, past zeros, padding and whatever is unknown" {
  write <<'TRACE'
buffer 1 3 0 2  out 2 30 out 1 40  word 0x0fffffffffffffff  in 4 50
buffer 2 0 0 0  in 4 0
chunk 0 word 0 word 0 word 0  chunk 1 word 7  chunk 999 word 7
events 1 2 0 1  in 2 10  word 0xe000000000000000  word 0xf0ff000200000000 word 0 word 0
buffer 1 1 0 0  in 1 0
events 1 1 0 0  in 1 0
ending 1 60 0
TRACE
  assert_totals <<<$'main,1,40,20\nf,1,20,20'
  assert_notices
}

@test "a copy that was only begun at a kill is no damage, wherever the file ends" {
  write whole.sled <<'TRACE'
buffer 1 1 0 0  in 1 0 in 2 10 out 2 20
events 1 1 0 0  in 1 0 in 2 10 out 2 20  tear 4
TRACE
  for missing in 0 8 24 32 40 48 56 64; do
    for filling in 0 "$missing"; do
      { head -c "-$missing" whole.sled && head -c "$filling" /dev/zero; } >trace.sled
      assert_paths <<<$'main 1\nmain;f 1'
      assert_notices "$KILLED"
    done
  done
}

@test "a trace whose writer holds it is said to be running, and a gap in it is no damage" {
  write <<<'events 1 1 0 0 in 1 0  buffer 1 3 0 1 in 2 10'
  run -0 --separate-stderr flock trace.sled sledtrace export --format=folded --weight=calls trace.sled
  assert_equal "$output" 'main 1'
  assert_notices 'unended: the process is still writing it'
}

@test "after a missing chunk, callers are unknown until the stack has drained" {
  write <<'TRACE'
events 1 1 0 0  in 1 0 in 2 10
events 1 3 0 2  in 3 50 out 3 60 out 4 70  in 3 70 out 3 75 out 1 80  in 4 90 out 4 95
ending 1 100 0
TRACE
  assert_paths <<<$'main 1\nmain;f 1\n[unknown];g 2\nh 1'
  assert_notices "damaged: thread 100 lacks events before those at byte $(($(first_offset) + 56))"
  assert_totals <<<$'[unknown],0,30,15\ng,2,15,15\nmain,1,10,10\nh,1,5,5\nf,1,0,0'
}

@test "a chunk that fails its check is left out" {
  write <<'TRACE'
events 1 1 0 0  in 1 0 in 2 10  tear 4
events 1 2 0 2  in 3 50 out 3 60
ending 1 100 0
TRACE
  assert_paths <<<'[unknown];g 1'
  assert_notices "damaged: the events at byte $(first_offset) fail their check"
}

@test "a buffer with a hole, or with a call that ends as another, is left out" {
  for events in 'in 2 10 word 0 in 3 30 out 3 40 in 3 50 out 3 60' 'in 4 10 in 3 20 out 3 30 out 2 40'; do
    write <<<"buffer 1 2 0 1 $events  events 1 1 0 0 in 1 0  ending 1 100 0"
    assert_paths <<<'main 1'
    assert_notices "damaged: the events at byte $(first_offset) fail their check"
  done
}

@test "missing events make a parked fiber's calls unknown too" {
  write <<'TRACE'
events 1 1 0 0  switch 7 0 in 2 10 switch 0 20
events 1 3 0 0  in 1 50 switch 7 60 in 3 70 out 3 80
ending 1 100 0
TRACE
  assert_paths <<<$'f 1\nmain 1\n[unknown];g 1'
}

@test "an event that does not fit is named, and the next chunk's depth is trusted" {
  while IFS='|' read -r event fault; do
    write <<<"events 1 1 0 0  in 1 0 $event in 3 20 out 3 30  events 1 2 0 0 in 4 40  ending 1 50 0"
    assert_paths <<<$'main 1\n[unknown];g 1\nh 1'
    assert_notices "damaged: the events of thread 100 at byte $(first_offset) $fault"
  done <<'CASES'
out 2 10|return from a call that is not the innermost
out 1 10 out 1 10|return from a call that is not open
unwind 268435455 10|close more calls than are open
word 0xf001000000000000|hold too short an event
open 2 0xffffffffffff 0|state an open call that cannot be
CASES
}

@test "every command states losses, notes, unpatched functions and an early end" {
  write <<'TRACE'
events 1 1 0 0  in 1 0 in 2 10 out 2 20 out 1 25
note libx.so could not be patched
patching 2
ending 3 30 2
TRACE
  for command in info report tree 'tree --calls' 'export --format=chrome' 'export --format=folded'; do
    # shellcheck disable=SC2086 # several words
    run -0 --separate-stderr sledtrace $command trace.sled
    assert_notices \
      'incomplete: tracing stopped early at max_size; raise it, or trace less with only= or skip=' \
      'incomplete: libx.so could not be patched' \
      'incomplete: f was unpatched for part of the run, so its figures are partial' \
      'incomplete: 2 events were lost while tracing'
  done
  assert_paths <<<$'main 1\nmain;f 1'
  assert_contains "$(sledtrace report trace.sled)" ' f  [partial]'
}

@test "info --check tells the four states apart" {
  write whole <<<'ending 1 0 0'
  write unended </dev/null
  write incomplete <<<'ending 1 0 1'
  write damaged <<<'chunk 0 word 7 word 7  ending 1 0 0'
  for allowed in whole unended incomplete; do
    for file in whole unended incomplete damaged; do
      run sledtrace info --check --allow="$allowed" "$file"
      statuses+=$status
    done
    statuses+=' '
  done
  assert_equal "$statuses" '0111 0011 0001 '
}

@test "a trace cut off or overwritten anywhere is never whole, and shows no false path" {
  write whole.sled <<'TRACE'
events 1 1 0 0  in 1 0 in 2 10  events 1 2 0 2  out 2 20 in 3 30
events 1 3 0 2  in 4 40 out 4 50 out 3 60 out 1 70  ending 1 80 0
TRACE
  for ((at = 128; at < $(stat -c %s whole.sled); at += 8)); do
    head -c "$at" whole.sled >cut.sled
    { cat cut.sled && printf 'garbage!' && tail -c "+$((at + 9))" whole.sled; } >overwritten.sled
    for file in cut.sled overwritten.sled; do
      sledtrace export --format=folded --weight=calls "$file" >>paths 2>errors
      [[ $(<errors) == *': damaged: '* ]] || fail "$file passed with damage at byte $at"
    done
  done
  assert_equal "$(grep -v '^\[unknown\]' paths | LC_ALL=C sort -u)" \
    $'main 1\nmain;f 1\nmain;g 1\nmain;g;h 1'
}

@test "absurd depths, ids, counts and times take no memory" {
  write <<'TRACE'
module 100 268435000 - huge
function 268435000 16 far
module 5 4294967295 - impossible
events 4294967295 0xffffffffffffffff 4294967295 4294967295
in 268435000 0xffffffffffffffff in 7 0 word 0xf001ffff00000000
ending 1 0xffffffffffffffff 0
TRACE
  ulimit -v 262144
  assert_paths <<<$'[unknown];far 1\n[unknown];far;[unknown] 1'
  assert_equal "$(sed -E 's/.*byte [0-9]+ ?//' <<<"$stderr")" 'is malformed

call a function that the trace does not describe
end inside an event'
}

# Function 5 is parse. Function 6 shares one group of four bytes with it, or else two.
@test "a run of functions is read, packed or not, as far as it is sound" {
  local calls='events 1 1 0 0  in 5 10 in 6 20 out 6 30 out 5 40 ending 1 50 0'
  write plain.sled <<<"chunk 24 word 0x726170000901a005 word 0x6901092001006573 word 0x676e $calls"
  sledtrace pack -o trace.sled plain.sled
  assert_paths <<<$'parse 1\nparse;parsing 1'
  assert_equal "$stderr" ''
  write <<<"chunk 24 word 0x726170000901a005 word 0x6902092001006573 word 0x676e $calls"
  assert_paths <<<$'parse 1\nparse;[unknown] 1'
  assert_contains "$stderr" 'is malformed'
}

@test "what is no trace is refused with the cause" {
  write </dev/null
  : >empty
  echo 'some text' >text
  head -c 50 trace.sled >short
  { head -c 8 trace.sled && printf '\011' && tail -c +10 trace.sled; } >newer
  mkfifo pipe
  while IFS='|' read -r file message; do
    run -1 sledtrace report "$file"
    assert_equal "$output" "sledtrace: $file: $message"
  done <<'CASES'
absent|No such file or directory
pipe|is not a regular file; a trace is not read in order, so save it as one
empty|is empty, not a Sled trace
text|not a Sled trace; make one with 'sledtrace record -- COMMAND'
short|cut off at byte 50, inside its header
newer|has trace format 9, but this sledtrace reads formats 1 to 2; use the sledtrace of the Sled that wrote it
CASES
}
