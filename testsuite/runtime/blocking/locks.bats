# waits=1 records who waits for a lock, and who ends that wait.

load ../../support/shell/sled
load ../../support/shell/scenarios
load blocking

setup_file() {
  build_scenarios runtime/blocking/locks.c -no-pie
}

lock_events() {
  nm app | python3 -IS "$BATS_TEST_DIRNAME/lock_events.py" trace.sled
}

# assert_lock_events SCENARIO <<LINES
assert_lock_events() {
  echo "in $1"
  trace waits=1 -- "$1" </dev/null
  assert_equal "$(lock_events)" "$(cat)"
}

@test "locks that are free leave nothing, with one thread or with two" {
  assert_lock_events uncontended </dev/null
  assert_call_paths <<'PATHS'
main 1
main;uncontended 1
main;uncontended;pthread_join 1
main;uncontended;take_free_locks 1
second_thread 1
second_thread;take_free_locks 1
PATHS
}

# bats test_tags=native
@test "a wait for any type of mutex has its holder, and the last unlock wakes" {
  local type
  for type in timed recursive robust inheriting plain; do
    assert_lock_events "$type" <<<$'other awaits mutex mutex, held by main\nmain wakes 1 on mutex mutex'
  done
  assert_contains "$(call_paths)" "plain_waiter;pthread_mutex_lock 1"
  assert_lock_events c11 <<<$'other awaits mutex c11_mutex, held by main\nmain wakes 1 on mutex c11_mutex'
}

# bats test_tags=native
@test "a wait for a rwlock has its holder if that writes" {
  assert_lock_events written <<<$'other awaits rwlock rwlock, held by main\nmain wakes all on rwlock rwlock'
  assert_lock_events rewritten <<<$'other awaits rwlock rwlock, held by main\nmain wakes all on rwlock rwlock'
  assert_lock_events being_read <<<$'other awaits rwlock rwlock\nmain wakes all on rwlock rwlock'
}

# bats test_tags=native
@test "conditions, semaphores, barriers and futexes show who woke the sleeper" {
  assert_lock_events signalled <<<$'other awaits condition condition, releasing mutex\nmain wakes 1 on condition condition'
  assert_lock_events posted <<<$'other awaits semaphore semaphore\nmain wakes 1 on semaphore semaphore'
  assert_lock_events gathered <<<$'other awaits barrier barrier\nmain wakes all on barrier barrier'
  assert_lock_events futex <<<$'other awaits futex word\nmain wakes 1 on futex word'
}

# bats test_tags=native
@test "a condition's wait hands its mutex over, and is woken again to have it back" {
  assert_lock_events handed_over <<'LINES'
other awaits mutex mutex, held by main
main wakes 1 on mutex mutex
main awaits condition condition, releasing mutex
other wakes all on condition condition
other wakes 1 on mutex mutex
LINES
}

# bats test_tags=native
@test "a wait that never ends is in the trace" {
  assert_lock_events hung <<<"other awaits mutex mutex, held by main"
}

# bats test_tags=native
@test "a future's wait inside libstdc++ is recorded" {
  build runtime/blocking/future.cc -rdynamic -pthread
  assert_lock_events promised <<<$'other awaits futex ?\nmain wakes all on futex ?'
  call_paths | grep -E '^consumer;(.*;)?futex 1$'
}

@test "locks that are misused or time out fail as before" {
  runs_as_untraced misused
  assert_equal "$(outcomes '(pthread_(mutex|cond|rwlock)|sem)_[a-z]+' | awk '{ print $1, $NF }')" "$(cat <<'LINES'
pthread_mutex_lock EDEADLK
pthread_cond_timedwait ETIMEDOUT
pthread_rwlock_rdlock EDEADLK
sem_timedwait ETIMEDOUT
LINES
  )"
}

# bats test_tags=native
@test "a robust mutex whose holder died behaves as before" {
  runs_as_untraced orphaned
}

# bats test_tags=native
@test "cancellation acts where it did, and runs the cleanup" {
  runs_as_untraced cancelled
  assert_contains "$(call_paths)" $'cancelled_asleep;clean_up 1\ncancelled_asleep;pthread_cond_wait 1'
  build runtime/blocking/locks.c -rdynamic -pthread -fexceptions
  runs_as_untraced cancelled
}

@test "a mutex still excludes, in every recorder" {
  local recorder
  for recorder in "${RECORDERS[@]}"; do
    assert_equal "$(trace "$recorder" waits=1 -- crowded)" "done"
    sledtrace info --check trace.sled >/dev/null
  done
}

# bats test_tags=native
@test "a preloaded library sees the program's own calls, and waits are still recorded" {
  compile interposer.so runtime/blocking/interposer.c -shared -fPIC
  local options="mode=trace output=trace.sled quiet=1" unwrapped
  unwrapped=$(SLED_OPTIONS=$options LD_PRELOAD=./interposer.so ./app plain)
  assert_contains "$unwrapped" " locks, 0 tries"
  assert_equal "$(SLED_OPTIONS="$options waits=1" LD_PRELOAD=./interposer.so ./app plain)" "$unwrapped"
  assert_equal "$(lock_events)" $'other awaits mutex mutex, held by main\nmain wakes 1 on mutex mutex'
}

@test "a tail call into a wrapper has an exact end, whether or not that is recorded" {
  trace waits=1 -- jumps
  assert_equal "$(sledtrace tree --calls trace.sled | grep -oE '[a-z]+_by_jump +\[[a-z, ]*\]' | tr -s ' ')" \
    $'lock_by_jump [tail call]\nunlock_by_jump [tail call]\nsleep_by_jump [tail call]'
  assert_contains "$(call_paths)" "sleep_by_jump;usleep 1"
}

# bats test_tags=native
@test "an allocator may wait for a lock of its own" {
  compile allocator.so runtime/blocking/allocator.c -shared -fPIC
  assert_equal "$(SLED_OPTIONS="mode=trace output=trace.sled waits=1 quiet=1" LD_PRELOAD=./allocator.so ./app crowded)" "done"
  sledtrace info --check trace.sled >/dev/null
}

# bats test_tags=native
@test "ThreadSanitizer still sees each lock, and so finds no race" {
  build runtime/blocking/locks.c -rdynamic -pthread -fsanitize=thread
  setarch -R ./app jumps || skip "ThreadSanitizer does not run here"
  run env SLED_OPTIONS="mode=trace output=trace.sled waits=1 quiet=1" setarch -R ./app crowded
  assert_equal "$status ${lines[-1]}" "0 done"
  [[ $output != *ThreadSanitizer* ]] || fail "$output"
  assert_contains "$(call_paths)" "crowded;pthread_join 4"
}
