#!/usr/bin/env bats
# Times that are only bounds, in traces whose every tick is known.
# shellcheck disable=SC2030,SC2031,SC2154 # bats' `run` sets $output and $stderr
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

@test "both trace formats are read, and a later one or an unknown feature is refused" {
  for version in 1 2; do
    write <<<"format $version 0 events 1 1 0 0 in 1 0 out 1 70 ending 1 70 0"
    assert_totals <<<'main,1,70,70'
  done
  write <<<'format 3 0'
  run -1 sledtrace report trace.sled
  [[ $output == *'has trace format 3, but this sledtrace reads formats 1 to 2'* ]]
  write <<<'format 2 0x500000000'
  run -1 sledtrace report trace.sled
  [[ $output == *'needs features that this sledtrace lacks (bits 0x500000000)'* ]]
}

@test "a call whose end was not seen lasts until the next event, in a trace and in a profile" {
  write <<<'buffer 1 1 0 0 in 1 0 in 2 10 lapse 2 60 out 1 60 ending 1 70 0'
  write profile.sled <<<'profile node 1 0 1 1 60 10 60 60 node 2 1 2 1 50 50 50 50 lapses 2 1 50
    took 1 60 1 took 2 50 1 ending 1 70 0'
  for trace in trace.sled profile.sled; do
    assert_totals "$trace" <<<$'main,1,60,10\nf,1,50,50'
    sledtrace report "$trace" | grep -q 'f  \[.*at most'
  done
}

# f works for 10 ns and jumps to untraced code, which may have returned at any time in the next 400.
LAPSE='events 1 1 0 0 in 1 0 in 2 100 jump 2 110 lapse 2 510 in 3 510 out 3 600 out 1 700 ending 1 700 0'

# assert_marks COMMAND [OPTION…] <<ROWS: each row's function, total and marks.
assert_marks() {
  need jq
  run -0 --separate-stderr sledtrace "$@" --format=json trace.sled </dev/null
  assert_equal "$(jq -r '.[] | "\(.function) \(.total_ns) [\(.marks)]"' <<<"$output")" "$(cat)"
}

@test "a jump to a traced function is exact, and its callee lies under it" {
  write <<<'events 1 1 0 0 in 1 0 in 2 10 jump 2 20 in 3 21 out 3 90 tail 2 90 out 1 100 ending 1 100 0'
  assert_marks report --under=f <<<$'f 80 []\ng 69 []'
  assert_marks tree --calls <<<$'g 69 []\nf 80 [tail call]\nmain 100 []'
  assert_equal "$(sledtrace info --format=json trace.sled | jq '.[0].calls')" 3
  assert_equal "$(sledtrace report --format=csv trace.sled | head -1 | tr -cd ,)" ,,,,,,,,
}

@test "every table marks an unseen end, and the caller's self time" {
  write <<<"$LAPSE"
  for command in report tree 'report --by=thread,function'; do
    # shellcheck disable=SC2086 # a command and its options
    assert_marks $command <<<$'main 700 [self at least]\nf 410 [at most]\ng 90 []'
  done
  assert_marks report --callers=f <<<'f 410 [at most]'
  assert_marks report --callees=main <<<$'f 410 [at most]\ng 90 []'
  assert_marks tree --calls <<<$'f 410 [tail call, at most]\ng 90 []\nmain 700 [self at least]'
  assert_prints report --format=csv trace.sled <<'CSV'
function,calls,total_ns,self_ns,min_ns,p50_ns,p90_ns,p99_ns,max_ns,marks
main,1,700,200,700,700,700,700,700,self at least
f,1,410,410,410,410,410,410,410,at most
g,1,90,90,90,90,90,90,90,
CSV
  assert_contains "$(sledtrace slowest f trace.sled)" 'f took at most 410 ns'
  assert_contains "$(sledtrace slowest f trace.sled)" 'at any time in its last 400 ns'
  assert_contains "$(sledtrace slowest main trace.sled)" 'main  [self at least]'
}

@test "every export marks a bound, or says that it cannot" {
  write <<<"$LAPSE"
  for format in chrome perfetto speedscope; do
    sledtrace export --format=$format -o "$format" trace.sled
    grep -aq 'at most' "$format"
  done
  for format in folded speedscope xray; do
    run -0 --separate-stderr sledtrace export --format=$format -o "$format" trace.sled
    assert_contains "$stderr" 'only bounds: main [self at least], f [at most];'
  done
}

@test "a caller's self time is marked only for doubt that matters, and that cutting down keeps" {
  write <<<'events 1 1 0 0 in 1 0 in 2 100 jump 2 500 lapse 2 510 out 1 700 ending 1 700 0'
  assert_marks report <<<$'main 700 []\nf 410 [at most]'
  write <<<"$LAPSE"
  assert_marks report --depth=1 <<<'main 700 []'
  assert_marks report --depth=2 --to=300ns <<<$'main 300 [unfinished, self at least]\nf 200 [at most]'
  assert_marks report --to=105ns <<<$'main 105 [unfinished]\nf 5 [unfinished]'
}

@test "the doubt of a chain of jumps falls on the caller that stays open" {
  write <<<'events 1 1 0 0 in 1 0 in 2 10 jump 2 20 in 3 20 jump 3 30 lapse 3 90 lapse 2 90 out 1 100 ending 1 100 0'
  for option in --depth=9 --sort=total; do
    assert_marks report $option <<<$'main 100 [self at least]\nf 80 [at most]\ng 70 [at most]'
  done
}

@test "in format 1 a tail call is timed up to its jump, and says so" {
  write <<<'format 1 0 events 1 1 0 0 in 1 0 in 2 10 tail 2 20 out 1 500 ending 1 500 0'
  assert_marks report <<<$'main 500 [self at most]\nf 10 [at least]'
  assert_contains "$(sledtrace slowest f trace.sled)" 'f took at least 10 ns'
  sledtrace export --format=xray -o log trace.sled
  assert_contains "$(sledtrace report --map=log.yaml log)" 'f  [at least]'
  write <<<'format 1 0 profile node 1 0 1 1 60 60 60 60 ending 1 70 0'
  run -0 --separate-stderr sledtrace report trace.sled
  assert_contains "$stderr" 'only up to its jump'
}

@test "diff neither passes nor fails a build on a bound" {
  local check=(diff --fail-if-slower=10% --floor=0 --allow=unended --format=csv)
  write exact.sled <<<'events 1 1 0 0 in 1 0 in 2 100 out 2 200 out 1 700 ending 1 700 0'
  for ending in 'in 2 100 jump 2 110 lapse 2 510' 'in 2 100 unwind 1 510' 'format 1 0 in 2 100 tail 2 101'; do
    write <<<"events 1 1 0 0 in 1 0 $ending out 1 700 ending 1 700 0"
    for sides in 'exact.sled trace.sled' 'trace.sled exact.sled'; do
      # shellcheck disable=SC2086 # two files
      run -0 --separate-stderr sledtrace "${check[@]}" $sides
      assert_contains "$stderr" 'not judged, having a time that is only a bound: f'
      assert_equal "$(grep ^f, <<<"$output" | cut -d, -f5,8)" ',not judged'
    done
    run -1 sledtrace "${check[@]}" --measure=self exact.sled trace.sled
    assert_contains "$output" 'no function can be compared'
  done
  write <<<'events 1 1 0 0 in 1 0 in 2 100'
  run -1 sledtrace "${check[@]}" exact.sled trace.sled
  assert_contains "$output" 'no function can be compared'
}

@test "a call that is open at a kill has an unknown length, and is never dropped as short" {
  write <<<'events 1 1 0 0 in 1 0 in 2 10 out 2 900 in 2 2000'
  assert_marks slowest --top=1 f <<<'f 0 [unfinished, length unknown]'
  assert_contains "$stderr" 'raise --top'
  assert_contains "$(sledtrace slowest f trace.sled)" '1. f took an unknown time'
  assert_marks tree --calls --min-time=1s <<<$'f 0 [unfinished, length unknown]\nmain 2000 [unfinished, length unknown]'
}

@test "an open call lasts until the latest moment that the trace vouches for" {
  write <<<'events 1 1 0 0 in 2 10 clock 3000 8000'
  assert_marks report <<<'f 2990 [unfinished, length unknown]'
  write <<<'events 1 1 0 0 in 2 10 events 2 1 0 0 in 3 10 out 3 4000'
  assert_marks slowest f <<<'f 3990 [unfinished, length unknown]'
  write <<<'alive 14000 events 1 1 0 0 in 2 10'
  assert_marks report <<<'f 8990 [unfinished]'
}

@test "a call that has jumped is not said to be still open" {
  write <<<'events 1 1 0 0 in 1 0 in 2 10 jump 2 20 in 3 20 jump 3 30 ending 2 900 0'
  assert_marks report <<'ROWS'
main 900 [unfinished, self at least]
f 890 [at most, may be open]
g 880 [at most, may be open]
ROWS
}

@test "a slow call whose start the ring lost has the trigger's time" {
  local ring='flight events 1 7 0 3 open 1 0 600 open 2 1 600 open 3 2 600 out 3 700'
  write <<<"$ring out 2 900 trigger 1 1 2 100 900 ending 7 950 0"
  assert_marks tree <<<$'main 800 [inherited, unfinished]\nf 800 []\n[unknown] 500 []\ng 100 [inherited]'
  assert_contains "$(sledtrace slowest f trace.sled)" 'f took 800 ns'
  assert_contains "$(sledtrace export --format=html trace.sled)" '"duration":800,"bound":""'
  assert_equal "$(sledtrace report --format=csv trace.sled | grep ^f,)" 'f,1,800,200,800,800,800,800,800,'
  write <<<"$ring jump 2 710 lapse 2 900 lapsed_trigger 1 1 2 100 900 ending 7 950 0"
  assert_contains "$(sledtrace slowest f trace.sled)" 'f took at most 800 ns'
  assert_contains "$(sledtrace info trace.sled)" 'slow_marks   at most'
  # Here the ring begins in another fiber's call of f.
  write <<<"$ring close 2 750 open 2 0 760 out 2 900 trigger 1 1 2 100 900 ending 7 950 0"
  assert_contains "$(sledtrace slowest f trace.sled)" '1. f took at least 150 ns'
}
