#!/usr/bin/env bats
# At each instruction of a call and its sleds, a signal handler finds the call alive, and can unwind.

load ../../support/shell/sled
load ../../support/shell/scenarios

# Signed return addresses, stack protectors and SVE each change where a return address is kept.
setup_file() {
  local flags=(-fstack-protector-strong -fstack-clash-protection)
  [ "$ARCH" != aarch64 ] || flags+=(-mbranch-protection=pac-ret+leaf -march=armv8.3-a+sve)
  build_scenarios runtime/unwinding/signal_at_each_step.cc -Wl,-z,now "${flags[@]}"
  mv app hardened
  build_scenarios runtime/unwinding/signal_at_each_step.cc -Wl,-z,now
}

# in_both_builds COMMAND…
in_both_builds() {
  "$@"
  echo 'and now hardened'
  cp "$BATS_FILE_TMPDIR/hardened" app
  "$@"
}

# no_call_is_cut_short SCENARIO
no_call_is_cut_short() {
  local handled
  handled=$(trace -- "$1" | head -1)
  ((handled > 400)) || fail "only $handled signals"
  sledtrace info --check trace.sled >/dev/null
  assert_equal "$(sledtrace tree --calls trace.sled | grep unwound)" ''
  call_paths >paths
  assert_equal "$(calls_of on_signal)" "$handled"
  assert_equal "$(grep -vE "^main(;$1(;[a-z_]+)?(;on_signal)?)? " paths)" ''
}

@test "a traced handler ends no call early, whatever the shape of its frame" {
  in_both_builds no_call_is_cut_short traced_handler
}

@test "nor do calls from a handler that has no sleds" {
  in_both_builds no_call_is_cut_short untraced_handler
}

reaches_main() {
  local asked reached
  read -r asked reached <printed
  ((asked > 300)) || fail "only $asked backtraces"
  assert_equal "$reached" "$asked"
}

@test "a backtrace reaches main, in every mode" {
  in_both_builds in_every_mode reaches_main backtraces
}

exceptions_arrive() {
  local caught
  caught=$(trace -- throws | head -1)
  ((caught > 80)) || fail "only $caught exceptions"
  sledtrace info --check trace.sled >/dev/null
  assert_equal "$(call_paths | cut -d' ' -f1 | xargs)" \
    'main main;throws main;throws;shrink_wrapped'
}

@test "an exception that a handler throws is caught" {
  in_both_builds exceptions_arrive
}
