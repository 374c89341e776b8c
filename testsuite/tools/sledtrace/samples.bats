#!/usr/bin/env bats
# How slowest shares a call's time out among samples of the stack.

load ../../support/shell/sled
load ../../support/shell/written_traces

RUNNING=3
ASLEEP=4

# rows [FIELD…]: of the paths of the slowest call of a.
rows() {
  sledtrace slowest --format=json a trace.sled 2>/dev/null |
    jq -r --args '.[0].paths[] | [(.path | join(">")), .[$ARGS.positional[]]] | join(" ")' "$@" |
    sed 's/ $//'
}

@test "each sample gets the time that it stands for, and the rest stays with the traced call" {
  write_sampled <<TRACE
events 1 1 0 0  in 5 100000 out 5 1000000
chunk 21 $(sample $RUNNING 500000 200000 500000 0x204 0x104)
  $(sample $RUNNING 900000 500000 900000 0x304 0x204 0x104)
TRACE
  assert_equal "$(rows self_ns marks)" 'a>b>c 400000 sampled
a>b 300000 sampled
a 200000 path may be incomplete'
}

@test "a traced call keeps its time under its dropped caller, and one with no sample is marked" {
  write_sampled <<TRACE
events 1 1 0 0  in 5 100000 in 7 100000 out 7 700000 in 7 700000 out 7 900000 out 5 900000
chunk 21 $(sample $RUNNING 650000 100000 650000 0x304 0x204 0x104)
TRACE
  assert_equal "$(rows self_ns calls marks)" 'a>b>c 600000 1
a>c 200000 1 path may be incomplete'
}

@test "waiting goes to where the thread was seen asleep" {
  write_sampled <<TRACE
waits events 1 1 0 0  in 5 100000 off 1000000 500000 0 out 5 1000000
chunk 21 $(sample $ASLEEP 200000 100000 600000 0x204 0x104)
  $(sample $RUNNING 999999 600000 1000000 0x304 0x104)
TRACE
  assert_equal "$(rows running_ns waiting_ns)" $'a>b 0 500000\na>c 400000 0'
}

@test "a sample that reaches no traced call does not pretend to" {
  write_sampled <<TRACE
events 1 1 0 0  in 5 100000 out 5 900000
chunk 21 $(sample $RUNNING 899999 100000 900000 0x304)
TRACE
  assert_equal "$(rows self_ns marks)" 'a>[unknown]>c 800000 sampled, path may be incomplete'
}
