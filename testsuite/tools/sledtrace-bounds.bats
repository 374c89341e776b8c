#!/usr/bin/env bats
# Times that are only bounds, in traces whose every tick is known.
# shellcheck disable=SC2154 # bats' `run` sets $stderr
# No program of the target has a part in these.
# bats file_tags=native

load ../lib/sled
load ../lib/written-traces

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
