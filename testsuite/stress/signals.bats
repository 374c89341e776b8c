#!/usr/bin/env bats
# Every call of a traced signal handler is recorded, wherever it interrupts the tracer.

load ../support/shell/sled
load ../support/shell/scenarios

setup_file() {
  build_scenarios stress/signals.c -Wl,-z,now
}

# The program counts for itself. A handler runs under `target` or beside it.
all_are_there() {
  local handled targets leaves=1 least=${LEAST:-40}
  read -r handled targets <printed
  ((handled >= least)) || fail "only $handled signals"
  [[ $MANNER != *fill* ]] || leaves=17000
  assert_equal "$(calls_of on_signal) $(calls_of leaf)" "$handled $((handled * leaves))"
  [[ $MANNER == *jump* ]] || assert_equal "$(calls_of target)" "$targets"
  assert_equal "$(grep -vE '^main(;(timed|stepped)(;after|(;lapse|(;relay)?(;target)?)(;on_signal(;leaf)?)?))? ' paths)" ''
}

recorder_keeps_all() {
  for recorder in "$@"; do
    trace "$recorder" -- stepped >printed
    sledtrace info --check trace.sled >/dev/null
    call_paths >paths
    all_are_there
  done
}

collector_keeps_all() {
  STRICT_MANNER=hostile collect -- stepped >printed 2>messages
  collected collected.* >paths
  all_are_there
}

@test "100 of 100 timer signals are recorded, with and without rseq, on either stack" {
  for rseq in 1 0; do
    for kind in plain alternate; do
      GLIBC_TUNABLES=glibc.pthread.rseq=$rseq MANNER=$kind in_every_mode all_are_there timed
      assert_equal "$(calls_of on_signal)" 100
    done
  done
}

# The emulator has no SS_AUTODISARM.
# bats test_tags=native
@test "a handler on a stack that disarms itself runs under the call that it interrupted" {
  MANNER='alternate disarm' in_every_mode all_are_there timed
}

@test "calls from a handler that has no sleds run under the call that it interrupted" {
  MANNER=hidden in_every_mode all_are_there timed
  MANNER=hidden recorder_keeps_all clock=auto
}

@test "a signal at each instruction of the recorder in turn loses nothing, on either stack" {
  MANNER=plain recorder_keeps_all "${RECORDERS[@]}"
  MANNER=alternate recorder_keeps_all clock=auto
}

# The steps grow with the square of the path's length, and a collector's is long.
@test "a signal at instructions on the way to a collector, and in it, loses nothing" {
  sparse=sparse
  [ "${SLED_STRESS:-}" != 1 ] || sparse=''
  MANNER="plain $sparse" collector_keeps_all
  MANNER="alternate $sparse" collector_keeps_all
}

@test "a signal at instructions of tail calls, seen to end or not, loses nothing" {
  sparse=sparse
  [ "${SLED_STRESS:-}" != 1 ] || sparse=''
  MANNER="tail $sparse" recorder_keeps_all clock=auto mode=profile
  assert_equal "$(calls_of relay)" "$(grep ';relay;target ' paths | cut -d' ' -f2)"
  MANNER="tail alternate $sparse" recorder_keeps_all clock=auto
  [ -n "$sparse" ] || MANNER='tail sparse' collector_keeps_all
}

@test "a handler that jumps out on the way to a collector gets one message, and cannot do so again" {
  MANNER=jump LEAST=20 collector_keeps_all
  assert_equal "$(grep -c 'jumped out of a call to the collector' messages)" 1
}

@test "a handler that fills the buffer, at each instruction in turn, loses nothing" {
  MANNER=fill recorder_keeps_all clock=auto 'mode=flight buffer=128M' mode=profile
}

@test "a handler that jumps out of the recorder, at each instruction in turn, loses nothing" {
  MANNER=jump recorder_keeps_all "${RECORDERS[@]}"
  MANNER='jump alternate' recorder_keeps_all clock=auto
}
