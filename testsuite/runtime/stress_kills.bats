#!/usr/bin/env bats
# SIGKILL at any moment leaves a trace that holds each call once.

load processes

# assert_counted FUNCTION COUNT: the last call may have begun without counting itself.
assert_counted() {
  local calls
  calls=$(sed -n "s/^$1 //p" reported)
  ((${calls:-0} == $2 || ${calls:-0} == $2 + 1)) || fail "$1 ran $2 times, but the trace has $calls"
}

@test "after SIGKILL at random moments every trace reads, with no call lost or doubled" {
  build programs/doomed.c -pthread -lrt
  kills=$(sized 40 500) busy=0
  for ((kill = 0; kill < kills; kill++)); do
    seed=$((${SLED_SEED:-1} * 1000 + kill))
    echo "seed $seed"
    rm -f trace.sled
    run -137 trace -- $seed
    read -r left right < <(od -An -td8 counts)
    : >reported
    if [ -s trace.sled ]; then
      sledtrace info --check --allow=unended trace.sled 2>said || fail "$(cat said)"
      reported_calls 'left|right' >reported 2>/dev/null
    fi
    assert_counted left "$left"
    assert_counted right "$right"
    busy=$((busy + (left > 0)))
  done
  ((busy > 0))
}
