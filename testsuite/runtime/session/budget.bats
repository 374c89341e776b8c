#!/usr/bin/env bats
# The budget holds however the calls are spread, and says so when it cannot.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/sled

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build bench/flat.c -O0 -pthread
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ln -s "$BATS_FILE_TMPDIR/app" app
}

without_figure() {
  sed -E 's/adds (about [0-9.]+|over 50)%/adds N%/' <<<"$1"
}

# Of 60 million calls, 5% of the time would pay for well under one in a hundred. With many threads,
# the one that unpatches may be preempted, and the others then each run a whole turn traced.
@test "evenly called functions are dropped, in one thread, in many, and in short-lived ones" {
  for threads in '1 1' '16 1' '4 250'; do
    local most=6000000
    [ "$threads" != '1 1' ] || most=600000
    # shellcheck disable=SC2086
    run -0 --separate-stderr trace mode=profile budget=5% -- 20000 $threads
    assert_equal "$stderr" ''
    (($(call_paths 2>/dev/null | awk '{ n += $NF } END { print n }') < most))
  done
}

@test "an excess is told once, in the trace too, and blames only what was given" {
  run -0 --separate-stderr trace mode=flight budget=5% 'keep=f1*' -- 20000 1 1
  local told=${stderr#sled: }
  assert_equal "$(without_figure "$stderr")" 'sled: budget=5% is exceeded: tracing adds N% to the processor time, mostly by what cannot be dropped: calls named in keep=; ask for less, or raise the budget'
  assert_contains "$(sledtrace info trace.sled 2>&1)" "incomplete: $told"
}

# bats test_tags=native
@test "sledctl status and snapshots show an excess" {
  SLED_OPTIONS='mode=flight budget=2% args=f1* control=1 output=trace.sled' ./app 1000000 1 1 2>messages 3>&- &
  local pid=$!
  until [[ -s messages ]]; do
    kill -0 "$pid"
    sleep 0.05
  done
  run sledctl "$pid" status
  sledctl "$pid" snapshot
  kill "$pid"
  assert_contains "$(without_figure "$output")" 'cost       budget=2% is exceeded: tracing adds N% to the processor time, mostly by what cannot be dropped: calls named in args='
  assert_contains "$(sledtrace info trace.sled.snap1 2>&1)" 'budget=2% is exceeded'
}

@test "the note names dropped C++ functions shortly" {
  cat >pair.cc <<'CXX'
#include "traced.h"
namespace store {
template <typename Key> TRACED int find(const Key *key, unsigned long size) { return key[size]; }
}
int main() { for (int i = 0; i < 1000000; i++) store::find("", 0); }
CXX
  rm app
  build pair.cc
  trace budget=1%
  assert_contains "$(sledtrace report trace.sled 2>&1)" 'the budget dropped store::find, so its'
}

@test "calls that depth hides are paid for too" {
  for mode in flight profile; do
    trace mode=$mode budget=5% depth=1 -- 5000 1 1
    assert_contains "$(sledtrace info trace.sled 2>&1)" 'the budget dropped f'
  done
}

@test "threads that make few calls each are held to the budget, by the recorder and for a collector" {
  cat >brief.c <<'C'
#include "traced.h"
#include <pthread.h>
TRACED void step(void) {}
UNTRACED static void *work(void *unused) { for (int i = 0; i < 200; i++) step(); return unused; }
UNTRACED int main(void)
{
    pthread_t thread;
    for (int i = 0; i < 1000; i++)
        if (pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0))
            return 1;
}
C
  rm app
  build brief.c -pthread
  trace mode=profile budget=1%
  (($(call_paths 2>/dev/null | awk '{ n += $NF } END { print n }') < 50000))
  collect budget=1%
  (($(collected | awk '{ n += $NF } END { print n }') < 50000))
}
