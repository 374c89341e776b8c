#!/usr/bin/env bats
# sledtrace on traces that the runtime wrote.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled

build_steps() {
  cat >steps.c <<'C'
#include "traced.h"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static long long now(void) UNTRACED;
static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}
TRACED void step(void) { NOT_A_TAIL_CALL(); }
TRACED void nap(void) { nanosleep(&(struct timespec){0, 20000000}, NULL); NOT_A_TAIL_CALL(); }
int main(int argc, char **argv)
{
    for (int i = atoi(argv[1]); i; i--)
        step();
    long long start = now();
    nap();
    printf("%lld\n", now() - start);
    return 0;
}
C
  build steps.c "$@"
}

@test "record traces a program from the build tree, and leaves out the run before" {
  build_steps
  unset LD_LIBRARY_PATH
  sledtrace record -- ./app 5
  run -0 --separate-stderr sledtrace record -- ./app 100000
  assert_equal "$(awk '$NF == "step" { print $1 }' <<<"$stderr")" 100000
  sledtrace info --check app.sled app.sled.old1
  assert_call_paths app.sled app.sled.old1 <<<$'main 2\nmain;nap 2\nmain;step 100005'
}

@test "record takes the programs of a script as one, under a path that needs quoting" {
  build_steps
  mkdir below
  run -0 --separate-stderr sledtrace record -o "a b,c=d's" -- sh -c './app 1; cd below; ../app 20'
  assert_equal "$(awk '$NF == "step" { print $1 }' <<<"$stderr")" 21
}

@test "a call's time lies between its sleep and the program's own measure of it" {
  build_steps
  measured=$(trace -- 1)
  reported=$(sledtrace report --format=csv trace.sled | awk -F, '$1 == "nap" { print $3 }')
  ((reported >= 20000000 * 99 / 100 && reported <= measured * 101 / 100)) ||
    fail "reported $reported ns, measured $measured ns"
}

@test "a program compiled with names=no gets its names from its symbols" {
  build_steps -fplugin-arg-sled-names=no -Wl,--build-id
  trace -- 3
  assert_call_paths <<<$'main 1\nmain;nap 1\nmain;step 3'
}
