#!/usr/bin/env bats
# Each stack has its own call paths.

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/unwinding/fibers.c -DBY_HAND -Wl,-z,now
  mv app by-hand
  build_scenarios runtime/unwinding/fibers.c -Wl,-z,now
}

# A fiber's open tasks begin again when it resumes, so only the counts of leaves can be compared.
same_paths() {
  local mask=''
  [ "$1" = trace ] || mask='/leaf /!s/ [0-9]+$//'
  assert_equal "$(sed -E "$mask" paths)" "$(LC_ALL=C sort expected | sed -E "$mask")"
  assert_equal "$(<printed)" 'done'
}

# assert_expected SCENARIO: both kinds of fiber have the paths in ./expected.
assert_expected() {
  in_every_mode same_paths "$1"
  echo 'and now by hand'
  cp "$BATS_FILE_TMPDIR/by-hand" app
  in_every_mode same_paths "$1"
}

# assert_fibers SCENARIO FIBERS [TURNS-ON-OTHER-THREADS]: half are even, and each has three turns.
assert_fibers() {
  local half=$(($2 / 2)) turns=$((3 + ${3:-0}))
  printf '%s\n' 'main 1' "main;$1 1" "main;$1;resume $((3 * $2))" "main;$1;resume;leaf $((3 * $2))" \
    "even $half" "even;leaf $((half * turns))" "even;yield $((half * turns))" \
    "odd $half" "odd;leaf $((half * turns))" >expected
  [ $# = 2 ] || printf '%s\n' "resume $(($2 * $3))" "resume;leaf $(($2 * $3))" >>expected
  assert_expected "$1"
}

@test "fibers on small stacks side by side" {
  assert_fibers adjacent 4
}

@test "2,000 fibers" {
  assert_fibers many 2000
}

@test "fibers whose stacks are a local array" {
  assert_fibers local 4
}

@test "fibers on the stacks of abandoned ones" {
  assert_fibers reused 80
}

@test "fibers that move between threads" {
  assert_fibers moving 4 3
}

@test "fibers that move between threads whose scheduler has no sleds" {
  printf '%s\n' 'main 1' 'main;moving_unseen'{' 1',';resume 12',';resume;leaf 12'} \
    {even,odd}{' 2',';leaf 18'} 'even;yield 18' >expected
  assert_expected moving_unseen
}

@test "fibers that take signals, and whose stacks are unmapped" {
  printf '%s\n' 'main 1' 'main;unmapped'{' 1',';resume 20',';resume;leaf 20'} \
    'signalled 10' 'signalled;'{yield,on_signal,'on_signal;leaf'}' 20' >expected
  assert_expected unmapped
}
