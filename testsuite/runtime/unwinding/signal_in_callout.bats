# Signals and cancellations that come while foreign code is being called.

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/unwinding/signal_in_callout.c -lsled
}

# A handler whose calls each cost system calls outlasts a timer's period, and then never ends.
# bats test_tags=native
@test "a signal handler's calls wait for the program's handler without a system call each" {
  local scenario
  need strace
  for scenario in traced_handler:1003 untraced_handler:1002; do
    strace -o calls ./app "${scenario%:*}" >printed
    assert_equal "$(head -1 printed)" "${scenario#*:}"
    (($(sed -n '/--- SIGUSR1/,/^rt_sigreturn/p' calls | wc -l) < 100))
  done
}

@test "asynchronous cancellation leaves no task open" {
  collect -- cancelled
  collected >paths
  assert_equal "$(grep -c '^open' paths)" 0
  assert_equal "$(calls_of victim) $(calls_of spin)" '60 120'
}
