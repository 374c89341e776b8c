#!/usr/bin/env bats
# What each mode does with a program's calls.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/sled

CALLS='main 1
main;forward 1
main;forward;finish 1
main;parse 3
main;parse;next 6'

@test "mode=trace records every call, and a tail call under its caller" {
  build support/programs/calls.c
  assert_equal "$(trace)" 18
  assert_call_paths <<<"$CALLS"
  sledtrace info --check trace.sled
}

@test "events that fill many buffers are all there, on either clock" {
  build support/programs/calls.c
  for clock in auto monotonic; do
    trace clock=$clock -- 200000
    assert_equal "$(reported_calls 'parse|next')" $'next 400000\nparse 200000'
    sledtrace info --check trace.sled
  done
}

@test "a recorded time is the time that the call took by the system's clock" {
  cat >timed.c <<'C'
#include "traced.h"
#include <stdio.h>
#include <time.h>
UNTRACED long now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }
TRACED long spin(void) { long start = now(), end; while ((end = now()) < start + 50000000); return end - start; }
int main(void) { long start = now(), inside = spin(); printf("%ld %ld\n", inside, now() - start); }
C
  build timed.c
  for clock in auto monotonic; do
    read -r inside outside <<<"$(trace clock=$clock)"
    total=$(sledtrace report --format=csv trace.sled | awk -F, '$1 == "spin" { print $3 }')
    ((total > inside - inside / 1000 && total < outside + outside / 1000)) ||
      fail "$total is not between $inside and $outside"
  done
}

@test "mode=itt sends every call to the collector, old or new, however hostile" {
  build support/programs/calls.c
  for style in new old; do
    assert_equal "$(STRICT_STYLE=$style STRICT_MANNER=hostile collect)" 18
    assert_collected <<<"$CALLS"
  done
}

@test "mode=itt with no collector writes a trace" {
  build support/programs/calls.c
  trace mode=itt
  assert_call_paths <<<"$CALLS"
}

@test "a named collector makes itt the default mode, but alone patches nothing" {
  build support/programs/calls.c
  SLED_OPTIONS=quiet=1 under_collector ./app
  assert_collected <<<"$CALLS"
  under_collector ./app
  assert_equal "$(ls)" app
}

@test "a collector that will not load gets one line, and the program runs" {
  build support/programs/calls.c
  INTEL_LIBITTNOTIFY64=/missing/collector.so SLED_OPTIONS=mode=itt run -0 --separate-stderr ./app
  assert_equal "$output" 18
  assert_equal "$stderr" "sled: cannot load the collector in INTEL_LIBITTNOTIFY64: /missing/collector.so: cannot open shared object file: No such file or directory; unset it to use Sled's own recorder. Running untraced."
}

@test "an old collector with no groups chosen is told what it needs" {
  build support/programs/calls.c
  STRICT_STYLE=old INTEL_ITTNOTIFY_GROUPS='' run -0 collect
  assert_contains "$output" "needs INTEL_ITTNOTIFY_GROUPS=structure"
}

@test "mode=off, and no options, write nothing" {
  build support/programs/calls.c
  assert_equal "$(SLED_OPTIONS=mode=off ./app 2>&1; SLED_OPTIONS='' ./app 2>&1; ./app 2>&1)" $'18\n18\n18'
  assert_equal "$(ls)" app
}

@test "frames skipped by longjmp are closed" {
  build support/programs/longjmp.c
  assert_paths_in_every_mode <<'PATHS'
main 1
main;after 1
main;after;leaf 1
main;outer 1
main;outer;inner 1
PATHS
}

@test "frames skipped by an exception are closed" {
  build support/programs/names.cc
  assert_paths_in_every_mode <<'PATHS'
main 1
main;app::recover() 1
main;app::route(int) 2
main;app::route(int);int app::handle<int>(int) 2
PATHS
}

@test "libraries opened by a host with no sleds keep their names, at one address too" {
  compile app runtime/session/plugin_host.c -ldl
  for name in first second; do
    compile $name.so support/programs/plugin_library.c -fplugin="$PLUGIN" -shared -fPIC -DWORK=$name
  done
  assert_paths_in_every_mode ./first.so ./second.so ./first.so <<'PATHS'
run 3
run;first 2
run;second 1
PATHS
}

@test "a static program is traced when linked with -lsled" {
  build support/programs/calls.c -static -lsled
  trace
  assert_call_paths <<<"$CALLS"
}

@test "a trace reads up to the moment of SIGKILL" {
  cat >killed.c <<'C'
#include "traced.h"
#include <signal.h>
TRACED void step(int i) { if (i == 99999) raise(SIGKILL); }
int main(void) { for (int i = 0;; i++) step(i); }
C
  build killed.c
  run -137 trace
  assert_call_paths <<<$'main 1\nmain;step 100000'
  sledtrace info --check --allow=unended trace.sled
}

@test "the runtime needs only libc" {
  assert_equal "$(objdump -p "$SLED_BUILD/lib/libsled.so" | awk '$1 == "NEEDED" && $2 !~ /^ld-/ { print $2 }')" libc.so.6
}
