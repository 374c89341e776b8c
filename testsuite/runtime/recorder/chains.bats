#!/usr/bin/env bats
# The recorder's assembly follows tail calls as its C does, wherever a signal comes.

load ../../support/shell/sled

setup_file() {
  local landing_pads=-fcf-protection
  [ "$ARCH" != aarch64 ] || landing_pads=-mbranch-protection=standard
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/recorder/chains.c -D_GNU_SOURCE -ldl -Wl,-z,now "$landing_pads"
  mv app hardened
  build runtime/recorder/chains.c -D_GNU_SOURCE -ldl -Wl,-z,now
  "$HOST_CC" -O2 -I"$ROOT/runtime" "$TESTSUITE/runtime/recorder/list_events.c" -o list_events
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{app,hardened,list_events} .
}

# paths ROUNDS
paths() {
  echo 'main 1'
  printf "main;all%s $1\n" '' \;lapse_in_chain \;lapse_at_jump{,\;leaf,\;leaves} \
    {,\;lapse_in_chain}\;lapse_at_exit{,\;leaves_later{,\;leaves}} \
    \;lapse_at_entry{,\;leaves,\;first{,\;middle{,\;leaf}},\;by_{pointer,member}{,\;leaf}}
}

assert_same_events() {
  LD_LIBRARY_PATH=$SLED_BUILD/portable trace "$@" -- 3000
  ./list_events <trace.sled >portable
  trace "$@" -- 3000
  ./list_events <trace.sled | cmp - portable
}

@test "chains give the same events, with either clock and with landing pads" {
  assert_same_events clock=monotonic
  assert_same_events
  paths 3000 | assert_call_paths
  cp hardened app
  assert_same_events
  paths 3000 | assert_call_paths
}

@test "so they do if an option names a function in them, or leaves one out" {
  assert_same_events args=middle,leaves_later
  assert_same_events skip=middle
  assert_same_events depth=4
  assert_same_events under=first,leaves
}

# Stepping is too slow under emulation.
# bats test_tags=x86_64
@test "at any instruction, a signal changes no call and a backtrace is whole" {
  read -r rounds signals backtraces lost < <(trace)
  wait $!
  ((backtraces > 1000)) || fail "only $backtraces backtraces"
  assert_equal "$lost" 0
  sledtrace info --check trace.sled >/dev/null
  assert_equal "$(reported_calls on_signal)" "on_signal $signals"
  assert_equal "$(sledtrace tree --calls trace.sled | grep unwound)" ''
  assert_equal "$(call_paths | grep -v ';on_signal ')" "$(paths "$rounds" | LC_ALL=C sort)"
}

# bats test_tags=x86_64
@test "nearly none of them needs the C" {
  need valgrind
  local program
  for program in app hardened; do
    SLED_OPTIONS='mode=flight output=trace.sled quiet=1' \
      valgrind -q --tool=callgrind --compress-strings=no --callgrind-out-file=counted "./$program" 1000 >/dev/null
    awk '/^cfn=.*recorder_on_sled/ { getline; sub(/calls=/, ""); calls += $1 }
      END { print calls; exit !(calls > 0 && calls < 100) }' counted
  done
}
