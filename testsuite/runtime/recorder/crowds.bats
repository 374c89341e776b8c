#!/usr/bin/env bats
# Many threads, and short-lived children, take only the space that they need.

load flight

setup_file() {
  build_once runtime/recorder/crowds.c -rdynamic -lsled
}

# calls FUNCTION [TRACE]
calls() {
  reported_calls "$@" | cut -d' ' -f2
}

# qemu's own memory would count.
# bats test_tags=native
@test "1,200 threads that fill the pools take under 256M; all keep their last calls, and a late one its ring" {
  peak=$(COUNT=1200 CALLS=$(sized 5000 100000) BUSY=400000 SNAPSHOT=1 fly -- crowd | head -1)
  ((peak < 256 * 1024 && $(stat -c %s trace.sled) < 256 << 20))
  sledtrace info --check trace.sled >/dev/null
  # Threads that have ended may give way, so count in the snapshot, for which all were alive.
  sledtrace info --check trace.sled.snap1 >/dev/null
  assert_equal "$(calls last_call trace.sled.snap1)" 1200
  # A call takes 16 bytes, and the parts' heads a little.
  (($(calls busy_call trace.sled.snap1) * 16 > 4000 * 1024))
}

@test "when the space runs short, a busy thread leaves the others their last calls" {
  # Threads that have ended may give way, so the program exits while all are alive.
  COUNT=20 CALLS=3000 BUSY=500000 EXIT_EARLY=1 fly buffer=1M max_size=2M -- crowd
  sledtrace info --check trace.sled >/dev/null
  assert_equal "$(calls last_call)" 20
}

@test "with buffer= given, fifty busy threads each keep that much" {
  COUNT=50 CALLS=20000 fly buffer=256K max_size=64M -- crowd
  (($(calls leaf) * 16 > 50 * 240 * 1024))
}

# bats test_tags=native
@test "threads that come and go add nothing to the file or the mappings" {
  for BUSY in 1 3000; do
    mapfile -t rounds < <(COUNT=1000 BUSY=$BUSY fly -- churn)
    read -r size mappings <<<"${rounds[0]}"
    # A few readings of the clock.
    ((${rounds[1]% *} - size < 512 && ${rounds[1]#* } == mappings))
    sledtrace info --check trace.sled >/dev/null
    assert_equal "$(calls busy_call)" $((64 * BUSY))
  done
}

# bats test_tags=native
@test "a profile of a few paths is not full with 1,200 threads" {
  COUNT=1200 CALLS=100 trace mode=profile -- crowd
  assert_call_paths <<<$'latecomer 1\nmain 1\nmain;crowd 1\nmember 1200\nmember;last_call 1200\nmember;leaf 120000'
}

@test "a short-lived child leaves a small file, however it ends" {
  for mode in trace flight profile; do
    rm -f trace.sled*
    trace mode=$mode -- children
    children=(trace.sled.[0-9]*)
    assert_equal "$(reported_calls leaf "${children[@]}" 2>/dev/null)" 'leaf 3'
    for child in "${children[@]}"; do
      (($(stat -c %s "$child") <= 128 * 1024 && $(stat -c '%b * %B' "$child") <= 128 * 1024))
    done
  done
}
