#!/usr/bin/env bats
# Samples of the stack put back into a slow call's paths the functions that the budget has dropped.

load flight

RECIPE=(slow=handle@40ms budget=5%)

setup_file() {
  build_once runtime/recorder/dropped.c -g
}

# paths [FUNCTION]: of the slowest call, heaviest first, with * after what was sampled. Its own time,
# which is what no sample covers, grows with the machine's load and is left out.
paths() {
  sledtrace slowest --top=1 --format=json "${1:-handle}" trace.sled.snap* 2>warnings |
    jq -r '.[0].paths[] | select(.path[1]) | [.path, .sampled // []] | transpose |
      map(.[0] + if .[1] then "*" else "" end) | join(" ")'
}

heaviest() {
  paths "$@" | sed -n 1p
}

marks_of() {
  sledtrace slowest --top=1 --format=json handle "${2:-trace.sled.snap1}" 2>warnings |
    jq -r --arg last "$1" '.[0].paths[] | select(.path[-1] == $last) | .marks'
}

need_perf() {
  if ! grep -q '^Seccomp:.0' /proc/self/status || (($(</proc/sys/kernel/perf_event_paranoid) > 2)); then
    skip 'perf events are refused here'
  fi
}

# bats test_tags=native
@test "time spent computing is put in the dropped functions, with perf events and without" {
  for manner in plain sandboxed; do
    fly "${RECIPE[@]}" -- scan $manner
    assert_equal "$(heaviest)" 'handle dispatch* scan* heavy*'
  done
  sledtrace info --check --allow=incomplete trace.sled.snap1 >/dev/null
  assert_contains "$(sledtrace slowest handle trace.sled.snap*)" 'seen in samples of the stack'
}

# bats test_tags=native
@test "inlined functions are named, unless the binary has no debug information" {
  need_perf
  fly "${RECIPE[@]}" -- grind
  assert_equal "$(heaviest)" 'handle dispatch* grind* outer_inlined* inner_inlined*'
  strip app
  assert_equal "$(heaviest)" 'handle dispatch* grind*'
  rm app
  assert_equal "$(heaviest)" 'handle dispatch* grind*'
  assert_contains "$(<warnings)" 'name the build that was traced with --binary'
}

@test "without perf events, a function that reaches no sled for long is found as it ends" {
  fly "${RECIPE[@]}" -- grind sandboxed
  assert_equal "$(heaviest)" 'handle dispatch* grind*'
}

# The program fails if its sleep is cut short.
# bats test_tags=native
@test "a sleep is put in the dropped functions, and is not interrupted" {
  for manner in plain sandboxed; do
    fly "${RECIPE[@]}" -- doze $manner
    assert_equal "$(heaviest)" 'handle dispatch* doze* doze_inlined* nanosleep*'
  done
}

@test "a traced call gets back its dropped callers" {
  for manner in plain sandboxed; do
    fly "${RECIPE[@]}" -- rare $manner
    assert_equal "$(heaviest)" 'handle dispatch* reach_rare* rare'
  done
}

# bats test_tags=native
@test "a call whose end was not seen is not blamed for what came after it" {
  need_perf
  fly "${RECIPE[@]}" -- jumped
  [[ $(heaviest) == 'handle dispatch* grind_after_jump* grind*'* ]] || fail "$(paths)"
}

# bats test_tags=native
@test "under waits=1, the waiter's path and the waker's are both whole" {
  for manner in plain sandboxed; do
    fly "${RECIPE[@]}" waits=1 -- helped $manner
    assert_equal "$(heaviest)" 'handle dispatch* await_room* pthread_cond_wait'
    assert_contains "$(sledtrace slowest --top=1 handle trace.sled.snap*)" 'compact > make_room* > grind*'
  done
}

@test "with no watchdog, a long library call still gets its dropped callers" {
  fly budget=5% waits=1 args=handle -- doze
  mv trace.sled trace.sled.snap1
  assert_equal "$(heaviest)" 'handle dispatch* doze* doze_inlined* nanosleep'
}

# bats test_tags=native
@test "a forked child and a stuck call are sampled" {
  fly "${RECIPE[@]}" -- scan forked
  mv trace.sled.[0-9]*.snap1 trace.sled.snap0
  assert_equal "$(heaviest)" 'handle dispatch* scan* heavy*'
  fly stuck=handle@150ms budget=5% -- doze
  [[ $(heaviest) == 'handle dispatch* doze* '* ]] || fail "$(paths)"
}

@test "a path that no sample vouches for is marked, and only if something was dropped" {
  fly budget=5% args=handle -- doze
  assert_equal "$(marks_of handle trace.sled)" 'path may be incomplete'
  fly args=handle -- doze
  assert_equal "$(marks_of doze trace.sled)" ''
}

@test "what keep names is traced, and not sampled" {
  fly "${RECIPE[@]}" keep=dispatch -- doze
  [[ $(heaviest) == 'handle dispatch doze*'* ]] || fail "$(paths)"
}

# bats test_tags=x86_64
@test "a process that was attached to is sampled" {
  coproc ./app scan attached 3>&-
  local pid=$!
  read -r _ <&"${COPROC[0]}"
  sledctl "$pid" start "${RECIPE[@]}" output=trace.sled quiet=1
  echo >&"${COPROC[1]}"
  wait "$pid"
  assert_equal "$(heaviest)" 'handle dispatch* scan* heavy*'
}

# bats test_tags=x86_64
@test "a program of release 0.1.0 is sampled" {
  objcopy --redefine-sym main=sample_main --redefine-sym sled_emit_counter=count \
    "$TESTSUITE/compat/0.1.0-x86_64/sample.o" sample.o
  objcopy --redefine-syms=<(nm -uj sample.o |
    sed -nE '/module_notify|listening/d; s/^(sled|pthread)_.*/& absent_&/p') sample.o
  mapfile -t stand_ins < <(nm -uj sample.o | sed -n 's/^absent_.*/-Wl,--defsym=&=nothing/p')
  compile app runtime/recorder/dropped_released.c sample.o "${stand_ins[@]}"
  fly slow=main@40ms budget=5% 2>messages
  [[ $(heaviest main) == 'main serve* count*'* ]] || fail "$(paths main)"
}

@test "a call that is open as it is dropped does not take in what comes after it" {
  compile open runtime/recorder/dropped_open.c -fplugin="$PLUGIN"
  for mode in flight trace profile; do
    for manner in '' buried; do
      SLED_OPTIONS="mode=$mode budget=5% quiet=1 output=$mode$manner.sled" ./open ${manner:+"$manner"}
      run -0 --separate-stderr sledtrace export --format=folded "$mode$manner.sled"
      assert_equal "$(grep -o '.*grow' <<<"$output")" 'main;handle;grow'
      (($(sed -n 's/^main;handle //p' <<<"$output") >= 40000000)) || fail "$output"
    done
  done
}

# bats test_tags=native
@test "the watchdog has made its first perf event before main, and before fork returns" {
  need_perf
  cat >daemon.c <<'C'
#include "traced.h"
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
TRACED void handle(void) {}
UNTRACED static void report(void)
{
    char line[512];
    int events = 0, strays = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        events += strstr(line, "[perf_event]") != NULL;
    handle();
    for (int i = 0; i < 20000; i++) {
        close(0);
        strays += open("/dev/null", O_RDONLY) != 0;
    }
    dprintf(1, "%d %d\n", events, strays);
}
UNTRACED int main(void)
{
    report();
    if (fork() == 0)
        report();
    wait(NULL);
    return 0;
}
C
  rm -f app
  build daemon.c
  assert_equal "$(trace mode=flight slow=handle@10s budget=5%)" $'1 0\n1 0'
}
