#!/usr/bin/env bats
# Starting, stopping and patching from the program, with no SLED_OPTIONS unless a test gives them.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/control/control.c -D_GNU_SOURCE -lsled
}

# under CALLERS PATHS: where stacks are unwound, paths begin with the calls that were already open.
under() {
  [ "$ARCH" = x86_64 ] || set -- '' "$2"
  echo "$1${2//$'\n'/$'\n'$1}"
}

@test "each start makes a whole trace of the calls until its stop" {
  ./app twice
  assert_call_paths first.sled < <(under 'main;twice;' $'branch 2\nbranch;leaf 2')
  assert_call_paths second.sled <<<'leaf 4'
  sledtrace info --check first.sled second.sled
}

@test "stopping restores the code, in either mode" {
  assert_equal "$(START='output=trace.sled quiet=1' ./app restores)" $'patched original\ndone'
  assert_equal "$(START=mode=itt under_collector ./app restores)" $'patched original\ndone'
  assert_collected <<<$'branch 1\nbranch;leaf 1'
}

@test "a request that cannot be met fails with its cause" {
  run -0 --separate-stderr ./app refusals
  assert_equal "$output" 'stop 0 -
patch -1 ENOTCONN
start -1 EINVAL
start -1 EIO
start 0 -
start -1 EBUSY
patch 0 -
patch_id -1 ENOENT
done'
  assert_equal "$stderr" "sled: sled_patch: tracing has not started; call sled_start or sled_set_handler first
sled: unknown option 'ouput'; did you mean 'output'? Running untraced.
sled: cannot create missing/x: no such file or folder; choose another output. Running untraced.
sled: tracing has already started; call sled_stop first
sled: sled_patch: 'leef' matched no function (did you mean 'leaf'?); an inlined function has no sleds
sled: sled_patch_id: no loaded function has the id $(($(sledmap --format=csv app | tail -1 | cut -d, -f1) + 1))"
}

@test "functions are patched and unpatched by glob and by id, and the trace says so" {
  paths='main 1
main;narrows 1
main;narrows;branch 11
main;narrows;branch;leaf 1
main;narrows;leaf 100'
  assert_equal "$(trace -- narrows)" $'unpatched 2 -\ndone'
  assert_call_paths <<<"$paths"
  run -0 --separate-stderr sledtrace report trace.sled
  assert_contains "$stderr" partial
  collect -- narrows
  assert_collected <<<"$paths"
}

@test "a function that is unpatched while it runs is still closed" {
  paths='main 1
main;running 1
main;running;branch 1
main;running;branch;leaf 1
main;running;unpatch_self 1
main;running;unpatch_self;leaf 1'
  trace -- running
  assert_call_paths <<<"$paths"
  assert_contains "$(sledtrace tree --calls --format=csv trace.sled | grep unpatch_self)" unpatch
  collect -- running
  assert_collected <<<"$paths"
}

@test "after a stop, another thread's task ends with its call, and then the code is restored" {
  assert_equal "$(under_collector ./app drains)" $'patched original\ndone'
  assert_collected <<<'waits 1'
}

@test "sessions of every kind follow one another under running threads" {
  assert_equal "$(under_collector ./app cycles)" $'0 open\ndone'
  assert_equal "$(collected | grep -cvE '^(branch|leaf|branch;leaf) [0-9]+$')" 0
  traces=(cycle.sled*)
  assert_equal "${#traces[@]}" 15
  sledtrace info --check --allow=incomplete "${traces[@]}"
  assert_equal "$(call_paths "${traces[@]}" | grep -cvE '^(branch|leaf|branch;leaf) [0-9]+$')" 0
}

@test "the program's handler gets each entry with its argument, and one end" {
  assert_equal "$(./app handled)" '> entry branch 2
> entry leaf 2
> exit leaf
> exit branch
> entry forward 3
> entry leaf 3
> exit leaf
> tail forward
> entry jumps 4
> unwound jumps
done'
}

@test "ids, addresses and names agree with sledmap, across libraries" {
  compile library.so support/programs/plugin_library.c -fplugin="$PLUGIN" -shared -fPIC
  run -0 --separate-stderr ./app lists
  assert_equal "$output" $'patched 2 -\ndescribe -1 ENOENT\ndone'
  assert_equal "$stderr" "$(for file in app library.so; do
    sledmap $file | awk -v file=$file 'NR > 1 { print file, $1, $2, $3, $5 }'
  done)"
  assert_call_paths <<<$'run 1\nrun;work 1'
}

@test "a fiber that was parked in one session brings no stale calls into the next" {
  ./app parked
  assert_call_paths first.sled <<<$'yields 1\nyields;leaf 1'
  assert_call_paths second.sled <<<'leaf 1'
  sledtrace info --check second.sled
}

@test "a forked child stops and starts without touching its parent's trace" {
  ./app forks
  assert_call_paths < <(under 'main;forks;' $'branch 1\nbranch;leaf 1')
  assert_call_paths child.sled < <(under 'main;forks;' $'branch 2\nbranch;leaf 2')
  sledtrace info --check ./*.sled*
}

@test "a call whose exit was missed is not ended by the exit of a later one" {
  cat >flip.c <<'C'
#include <sled/sled.h>
#include "traced.h"
TRACED static void flip(int on)
{
    (on ? sled_patch : sled_unpatch)("flip");
    NOT_A_TAIL_CALL();
}
TRACED int main(void)
{
    for (volatile int on = 0; on < 2; on++)
        flip(on);
    return 0;
}
C
  rm -f app
  build flip.c -lsled
  for recorder in "${RECORDERS[@]}"; do
    trace "$recorder"
    # No whole call was seen, so there is no least or greatest time.
    [[ $(sledtrace report --format=csv trace.sled | grep '^flip,') =~ ^flip,1,[0-9]+,[0-9]+,,,,, ]]
  done
}
