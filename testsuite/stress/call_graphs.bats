#!/usr/bin/env bats
# Random call graphs with tail calls, throws, jumps and signals, whose paths are known beforehand.

load ../support/shell/sled

@test "generated programs have the call paths that they were made to have, and the C's events" {
  need python3
  seeds=4
  [ "${SLED_STRESS:-}" != 1 ] || seeds=200
  "$HOST_CC" -O2 -I"$ROOT/runtime" "$TESTSUITE/runtime/recorder/list_events.c" -o list_events
  for seed in $(seq $seeds); do
    echo "seed $seed"
    python3 "$TESTSUITE/stress/call_graphs.py" "$seed"
    build generated.cc
    assert_paths_in_every_mode <expected
    LD_LIBRARY_PATH=$SLED_BUILD/portable trace >/dev/null
    ./list_events <trace.sled >portable
    trace >/dev/null
    ./list_events <trace.sled | cmp - portable
  done
}
