#!/usr/bin/env bats
# A folder in place of a list of traces.
# shellcheck disable=SC2154 # bats' `run` sets $output and $stderr
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

setup() {
  need jq
  cd "$BATS_TEST_TMPDIR" || return
  mkdir -p runs/deeper
  write runs/a.10 110 <<<'events 1 1 0 0  in 2 0 out 2 30 ending 1 30 0'
  write runs/a.9 109 <<<'events 1 1 0 0  in 2 0 out 2 20 ending 1 20 0'
  write runs/deeper/b.sled 111 <<<'events 1 1 0 0  in 2 0 out 2 40 ending 1 40 0'
  echo 'not a trace' >runs/notes.txt
  mkfifo runs/pipe
}

@test "every command takes the traces of a folder, by name, and nothing else in it" {
  for command in info report tree 'tree --calls' 'slowest f' annotations 'export --format=chrome'; do
    read -ra words <<<"$command"
    assert_prints "${words[@]}" runs < <(sledtrace "${words[@]}" runs/a.9 runs/a.10)
    assert_equal "$stderr" 'sledtrace: runs: note: reading a.9, a.10'
  done
  assert_prints diff runs runs/deeper/ < <(sledtrace diff runs/a.9 runs/a.10 vs runs/deeper/b.sled)
  assert_totals runs runs/a.9 runs/deeper <<<'f,3,90,90'
}

@test "a copy counts once in a folder, and draws a warning when it is named" {
  sledtrace pack -o runs/small runs/a.9
  cp runs/a.10 runs/spare
  assert_totals runs <<<'f,2,50,50'
  assert_contains "$stderr" 'runs/small: note: it is left out, as a copy of a.9'
  assert_contains "$stderr" 'runs/spare: note: it is left out, as a copy of a.10'
  assert_equal "$(sledtrace info --format=json runs | jq length)" 4
  assert_totals runs/a.9 runs/small <<<'f,2,40,40'
  assert_contains "$stderr" 'runs/small is a packed copy of runs/a.9, so every call counts twice'
}

@test "slowest finds each call of a ring and its snapshots once, and sums leave snapshots out" {
  mkdir f
  write f/app.sled.snap1 <<<'flight slot 1 1 0 0  in 2 0 out 2 50 trigger 1 1 2 0 50 ending 7 50 0'
  write f/app.sled <<<'flight slot 1 1 0 0  in 2 0 out 2 50 in 2 60 out 2 70 ending 1 70 0'
  for operands in f 'f f' 'f/ f' './f f/app.sled'; do
    read -ra words <<<"$operands"
    assert_equal "$operands $(sledtrace slowest --format=json "${words[@]}" | jq -c 'map(.total_ns)')" "$operands [50,10]"
  done
  assert_equal "$(sledtrace slowest --format=json f runs | jq -c 'map(.total_ns)')" '[30,20]'
  write f/other.snap1 7 <<<'flight slot 1 1 0 0  in 3 0 out 3 5 trigger 1 1 3 0 5 ending 7 5 0'
  assert_totals f <<<$'f,2,60,60\ng,1,5,5'
  assert_contains "$stderr" 'f: note: the snapshot app.sled.snap1 is left out'
  assert_contains "$stderr" 'reading app.sled, other.snap1'
  assert_equal "$(sledtrace export --format=folded f)" $'f 60\ng 5'
  assert_equal "$(sledtrace info --format=json f | jq length)" 3
  assert_contains "$(sledtrace export --format=html f)" 'are windows of one recording'
  assert_contains "$(sledtrace report f/app* 2>&1)" 'are windows of one recording'
}

@test "a folder with no traces says so, as does a file that should have been one" {
  mkdir empty
  run -1 sledtrace report empty
  assert_contains "$output" 'empty: has no traces'
  : >runs/cut.sled
  sledtrace export --format=xray -o runs/log runs/a.9
  assert_totals runs <<<'f,2,50,50'
  assert_contains "$stderr" 'runs/cut.sled: is left out'
  assert_contains "$stderr" 'XRay logs are read only with --map=FILE; left out: 1'
  assert_contains "$(sledtrace info --map=runs/log.yaml runs 2>&1)" 'reading a.9, a.10, log'
}
