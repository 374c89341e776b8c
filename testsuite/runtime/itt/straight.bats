#!/usr/bin/env bats
# The straight path to outside code: its assembly against its C, cancellation, and a handler's own calls.

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/recorder/fast_paths.c -D_GNU_SOURCE -lsled -Wl,-z,now
  mv app varied
  build_scenarios runtime/itt/straight.c -lsled
}

in_both_libraries() {
  "$@"
  echo 'and now portable'
  LD_LIBRARY_PATH=$SLED_BUILD/portable "$@"
}

@test "the assembly tells a hostile collector what the C does" {
  nm "$SLED_BUILD/lib/libsled.so.1" | grep -q itt_fast_general_entry
  assert_equal "$(nm "$SLED_BUILD/portable/libsled.so.1" | grep -c '_fast_')" 0
  cp "$BATS_FILE_TMPDIR/varied" app
  export STRICT_MANNER=hostile STRICT_REPORT=calls
  for options in quiet=1 depth=4; do
    LD_LIBRARY_PATH=$SLED_BUILD/portable collect $options
    mv collected.* portable
    collect $options
    cmp collected.* portable
  done
  # recurse makes depth + 1 calls, and depth takes each of 0 to 49 six times.
  collect
  assert_equal "$(grep -c 'begin sled recurse$' collected.*)" 7650
}

# survives SCENARIO [THE-SYMBOL-THAT-IS-BLAMED]
survives() {
  SLED_OPTIONS='mode=itt only=leaf,test_with_sleds verbose=1' INTEL_LIBITTNOTIFY64=$PWD/waiting.so \
    timeout 60 ./app "$1" >printed 2>said
  assert_equal "$(head -2 printed)" $'the collector finished 2.5\ncancelled'
  assert_equal "$(sed -n 's/.*cancellation is disabled at each call.* //p' said)" "${2:-}"
}

waiting_collector() {
  compile waiting.so runtime/itt/waiting_collector.c -D_GNU_SOURCE -shared -fPIC "$@"
}

@test "a cancellation that comes during a collector's call acts after it" {
  for place in -DAT_BEGIN -DAT_END; do
    waiting_collector -DBY_CALL $place
    in_both_libraries survives deferred
    in_both_libraries survives asynchronous
  done
}

@test "so it does if the collector reaches libc by a pointer, and verbose says why that is slower" {
  for way in POINTER:read DLSYM:dlsym CALLBACK:wait_by; do
    waiting_collector "-DBY_${way%:*}"
    in_both_libraries survives deferred "${way#*:}"
  done
}

@test "so it does if a signal handler interrupts the collector and reaches a cancellation point" {
  waiting_collector -DBY_SYSCALL
  in_both_libraries survives in_traced_handler
  printf '#include <pthread.h>\nint cancel(pthread_t t) { return pthread_cancel(t); }\n' >cancels.c
  compile cancels.so cancels.c -shared -fPIC
  LATE_LIBRARY=$PWD/cancels.so in_both_libraries survives in_plain_handler pthread_cancel
  build runtime/itt/straight.c cancels.c -lsled -rdynamic -pthread
  in_both_libraries survives in_plain_handler pthread_cancel
}

@test "no cancellation is lost, and the collector that other tests use is called without holding it" {
  STRICT_MANNER=hostile collect only=leaf verbose=1 -- many_victims 2>said
  assert_contains "$(<said)" 'sending tasks to'
  assert_equal "$(grep -c cancellation said) $(collected | grep -c '^open')" '0 0'
}

hears_only_the_program() {
  assert_equal "$(./app "$1" | head -1)" '2000 4 0'
}

@test "a handler's own calls are left out, and a signal handler's among them are not" {
  in_both_libraries hears_only_the_program shallow_handler
  in_both_libraries hears_only_the_program deep_handler
}

@test "a jump out of a handler's call is reported even if no later sled shows it" {
  ./app unseen_jump 2>said
  assert_equal "$(grep -c 'jumped out of a call.*later calls may be missing' said)" 1
}

# bats test_tags=native
@test "a handler's own calls cost no system calls, however far below it they are" {
  need strace
  for scenario in shallow_handler deep_handler; do
    strace -o calls -e msync,sigaltstack ./app $scenario
    (($(wc -l <calls) < 200)) || fail "$(wc -l <calls) system calls"
  done
}
