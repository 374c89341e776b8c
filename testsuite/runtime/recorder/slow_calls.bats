#!/usr/bin/env bats
# slow= saves a snapshot that holds the slow call, and args= records arguments.
# shellcheck disable=SC2154 # bats sets $stderr

load flight

setup_file() {
  build_once runtime/recorder/flight.c -rdynamic -lsled
}

# longest FUNCTION TRACE: in nanoseconds.
longest() {
  sledtrace report --format=csv "$2" 2>/dev/null | awk -F, -v name="$1" '$1 == name { print $9 }'
}

@test "the snapshot holds the slow call from start to end, its argument, and the other threads" {
  COUNT=30000 run -0 --separate-stderr fly slow=handle@250ms quiet=0 -- serves
  [[ ${stderr_lines[0]} =~ ^'sled: handle took '[0-9.]+' '(ms|s)'; the snapshot is in trace.sled.snap1'$ ]]
  assert_files trace.sled trace.sled.snap1
  sledtrace info --check trace.sled.snap1
  assert_equal "$(arguments handle trace.sled.snap1 | head -2)" $'0\n4242'
  assert_equal "$(call_paths trace.sled.snap1 | grep -v 'handle ')" \
    $'bystander 1\nmain 1\nmain;serves 1\nmain;serves;handle;step 30000'
  (($(longest handle trace.sled.snap1) >= 299000000))
}

@test "each function has its own time, and quick calls save nothing" {
  fly slow=step@100s,handle@100s -- all_slow
  assert_files trace.sled
  fly slow=handle@100s,all_slow@5ms -- all_slow
  assert_files trace.sled trace.sled.snap1
}

@test "a slow call that ends by longjmp or an exception is caught too" {
  fly slow=handle@1ms -- jumps
  (($(longest handle trace.sled.snap1) >= 1900000))
  build runtime/recorder/arguments.cc
  fly slow=Server::fails@1ms
  assert_equal "$(arguments 'Server::fails(long)' trace.sled.snap1)" 66
  (($(longest 'Server::fails(long)' trace.sled.snap1) >= 1900000))
}

@test "args records the first declared integer, past this, hidden and floating-point parameters" {
  build runtime/recorder/arguments.cc
  for mode in trace flight; do
    trace mode=$mode 'args=Server::*,after_double,narrow,takes_none'
    assert_equal "$(for name in Server::{method,returns_large,shared}'(long)' after_double narrow takes_none; do
      arguments "$name"
    done)" "$(seq 11 11 55)"
  done
}

# strace would see the emulator's calls.
# bats test_tags=native
@test "the slow call's thread neither maps the trace for copying nor writes the snapshot" {
  need strace
  # With any filter on status, strace keeps a call on one line though another thread's comes between.
  SLED_OPTIONS="slow=handle@1ms output=trace.sled" strace -f -y -e status='!detached' -o calls ./app jumps
  caller=$(awk 'NR == 1 { print $1 }' calls)
  savers=$(awk '/^[0-9]+ +(open|pwrite).*snap1|PROT_READ, MAP_SHARED.*trace.sled/ { print $1 }' calls | uniq -c)
  [[ $savers =~ ^' '*3' '([0-9]+)$ && ${BASH_REMATCH[1]} != "$caller" ]] || fail "$savers"
  # Nor is any thread signalled or stopped.
  run -1 grep -E 'kill\(.*SIG|ptrace' calls
}

@test "a thread runs on while the saver is stuck, and going round its ring does not lose the slow call" {
  mkfifo errors
  COUNT=3000 fly slow=handle@1ms buffer=128K quiet=0 -- outruns 2<>errors
  sledtrace info --check trace.sled.snap2
  assert_equal "$(arguments handle trace.sled.snap2 | tail -1)" 2
  steps=$(reported_calls step trace.sled.snap2)
  ((${steps#* } >= 3000 && $(longest handle trace.sled.snap2) >= 1900000))
  assert_equal "$(reported_calls step)" ""
}

@test "a ring that was too small is reported, with a size that is enough" {
  export COUNT
  for COUNT in 5000 33000 200000; do
    run -0 --separate-stderr fly slow=handle@1ms buffer=64K -- jumps
    [[ $stderr =~ 'trace.sled.snap1, but '('the ring was too small to hold the start of the slow call; buffer='([0-9]+[KM])' would do, or trace less with budget= or min_time=')$ ]]
    note=${BASH_REMATCH[1]} size=${BASH_REMATCH[2]}
    assert_contains "$(sledtrace report trace.sled.snap1 2>&1)" "$note"
    (($(numfmt --from=iec "$size") <= 10 * 16 * COUNT))
    run -0 --separate-stderr fly slow=handle@1ms buffer="$size" -- jumps
    assert_equal "$stderr" ""
    assert_equal "$(reported_calls 'handle|step' trace.sled.snap1)" $'handle 1\nstep '$COUNT
  done
}

@test "after max_snapshots, one line says so and recording goes on" {
  run -0 --separate-stderr fly slow=handle@1ms max_snapshots=2 -- all_slow
  assert_equal "$stderr" "sled: max_snapshots=2 is reached, so slow= and signal= save no more; recording goes on"
  assert_files trace.sled trace.sled.snap1 trace.sled.snap2
  assert_equal "$(arguments handle)" "$(seq 5)"
}

@test "sled_stop waits for a snapshot that is being saved" {
  COUNT=100000 run -0 ./app restarts
  assert_equal "$output" 'done'
  for snapshot in trace.sled{.old{1..4},}.snap1; do
    sledtrace info --check "$snapshot"
    assert_equal "$(reported_calls 'handle|step' "$snapshot")" $'handle 1\nstep 100000'
  done
}

@test "a child forked during a save has snapshots of its own" {
  COUNT=100000 fly slow=handle@1ms -- forks
  sledtrace info --check trace.sled*
  assert_equal "$(reported_calls 'handle|step' trace.sled.snap1)" $'handle 1\nstep 100000'
  assert_call_paths trace.sled.[0-9]*.snap1 <<<$'main;forks;handle 1\nmain;forks;handle;step 100000'
}

@test "watched calls keep their arguments under a storm of signals whose handler makes some too" {
  cat >storm.c <<'C'
#include "traced.h"
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
static volatile long signals;
TRACED long inner(long x) { return x + 1; }
TRACED long outer(long x) { return x + 1; }
TRACED void handler(int number) { inner(77); signals++; }
int main(void) {
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  for (long i = 0; i < 200000; i++) outer(i);
  signal(SIGALRM, SIG_IGN);
  printf("%ld\n", signals);
}
C
  build storm.c
  signals=$(trace args=inner,outer)
  sledtrace info --check trace.sled
  assert_equal "$(arguments outer trace.sled | cksum)" "$(seq 0 199999 | cksum)"
  assert_equal "$(arguments inner trace.sled | grep -c '^77$')" "$signals"
}
