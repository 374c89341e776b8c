# A function that ends in a jump stays open until its callee returns.

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/unwinding/tail_calls.c
}

# row FUNCTION FIELD [TRACE]
row() {
  sledtrace report --format=json "${3:-trace.sled}" | jq -c ".[] | select(.function == \"$1\") | $2"
}

DISPATCHED='main 1
main;by_pointer 1000
main;by_pointer;last 1000
main;first 1000
main;first;middle 1000
main;first;middle;last 1000
main;last 1000
main;middle 1000
main;middle;last 1000
main;to_libc 1000
main;to_libc_too 2000
main;to_untraced 1000'

@test "the program has the jumps that these tests are about" {
  local name
  for name in first to_libc through_untraced by_pointer compare find op_a on_signal nap handle; do
    assert_contains "$(sledmap --format=csv --only=$name app)" tail-exit
  done
}

@test "a callee is shown under the function that jumped to it" {
  assert_paths_in_every_mode chain <<'PATHS'
main 1
main;first 1000
main;first;middle 1000
main;first;middle;last 1000
main;last 1000
PATHS
}

@test "the next call from the same place is not taken for a callee" {
  assert_paths_in_every_mode dispatch <<<"$DISPATCHED"
}

@test "nor is it however the code is built and linked" {
  local flags all=(-fno-plt -Os '-fno-pie -no-pie' '-fPIC -Wl,-z,now')
  [ "$ARCH" != x86_64 ] || all+=(-fcf-protection -mcmodel=large -fuse-ld=mold)
  for flags in "${all[@]}"; do
    echo "with $flags"
    # shellcheck disable=SC2086 # a list of words
    build runtime/unwinding/tail_calls.c -rdynamic $flags
    trace -- dispatch
    assert_call_paths <<<"$DISPATCHED"
  done
}

@test "a jump through the PLT reaches its callee, also on the call that binds it" {
  echo 'int far(int n) { return n + 1; }' >far.c
  cat >near.c <<'C'
int far(int);
__attribute__((noipa)) int near(int n) { return far(n); }
int (*volatile table[])(int) = {near};
int main(void) { return table[0](0) + table[0](0) - 2; }
C
  compile libfar.so far.c -fplugin="$PLUGIN" -shared -fPIC
  build near.c -L. -lfar -Wl,-z,lazy,-rpath,"$PWD"
  assert_paths_in_every_mode <<<$'main 1\nmain;near 2\nmain;near;far 2'
}

@test "a chain of jumps is followed through a function that has no sleds" {
  assert_paths_in_every_mode relay <<'PATHS'
main 1
main;through_untraced 1000
main;through_untraced;last 1000
PATHS
}

@test "a jump to a function that is left untraced does not claim the next call that jumps" {
  local scenario recorder paths only
  for scenario in then_by_known_jumps then_by_unknown_jumps; do
    # `other` cannot jump; `to_other` jumps only to that, and `to_libc` only into libc.
    for paths in to_other:2000 to_to_other:1000 to_to_libc:1000; do
      only=only=last,to_untraced,${paths%:*}
      paths="last 4000"$'\n'"${paths/:/ }"$'\nto_untraced 1000'
      for recorder in "${RECORDERS[@]}"; do
        trace "$recorder" "$only" -- $scenario
        assert_call_paths <<<"$paths"
      done
      collect "$only" -- $scenario
      assert_collected <<<"$paths"
    done
  done
}

@test "but it keeps the callee that such a function jumps on to" {
  local paths=$'to_given 1000\nto_given;first 1000\nto_given;first;last 1000'
  trace skip=main,middle -- same_register
  assert_call_paths <<<"$paths"
  collect skip=main,middle -- same_register
  assert_collected <<<"$paths"
}

@test "such a jump claims no call that reaches a collector late, from inside the allocator" {
  cat >late.c <<'C'
#include "traced.h"
#include <stddef.h>
static _Alignas(16) char arena[1 << 24];
static size_t used;
static volatile int armed;
TRACED int skipped(int n) { return n + 1; }
TRACED int jumps(int n) { return skipped(n); }
TRACED int next(int n) { return n + 2; }
static int (*volatile table[])(int) = {jumps, next};
TRACED void *malloc(size_t size)
{
    for (; armed; armed--)
        table[armed % 2](0);
    used += (size + 16) & ~(size_t)15;
    return arena + used - ((size + 16) & ~(size_t)15);
}
UNTRACED void free(void *block) { (void)block; }
TRACED int main(void) { armed = 4; return !malloc(1); }
C
  build late.c -fno-builtin
  collect skip=skipped
  assert_equal "$(collected | grep ^main)" $'main 1\nmain;malloc 1\nmain;malloc;jumps 2\nmain;malloc;next 2'
}

@test "what a library calls back is under the function that jumped into it, and later calls are not" {
  assert_paths_in_every_mode callbacks <<'PATHS'
main 1
main;find 1000
main;find;compare 2000
main;last 1000
PATHS
}

@test "a cycle of jumps does not deepen the stack" {
  assert_paths_in_every_mode cycle <<'PATHS'
main 1
main;interpret 1
main;interpret;op_a 1
main;interpret;op_a;op_b 10000
main;interpret;op_a;op_b;op_c 1
main;interpret;op_a;op_a 9999
main;interpret;op_a;op_c 9999
main;interpret;op_a;stop 1
PATHS
}

@test "a signal handler may end in a jump, and is not under a call that has lapsed" {
  assert_paths_in_every_mode signalled <<'PATHS'
main 1
main;on_signal 10
main;to_libc_too 10
PATHS
}

@test "a jumper's time covers its callee's, and is marked as a bound if the end was not seen" {
  local recorder
  need jq
  for recorder in "${RECORDERS[@]}"; do
    trace "$recorder" -- sleeps
    assert_equal "$(row handle '[.total_ns >= 30000000, .self_ns < .total_ns / 2, .marks]')" '[true,true,""]'
    assert_equal "$(row nap '[.total_ns >= 30000000, .marks]')" '[true,"at most"]'
  done
}

@test "under, depth, only and min_time cover the whole call" {
  trace under=first -- dispatch
  assert_call_paths <<<$'first 1000\nfirst;middle 1000\nfirst;middle;last 1000'
  collect under=first -- dispatch
  assert_collected <<<$'first 1000\nfirst;middle 1000\nfirst;middle;last 1000'
  trace only=first,last -- chain
  assert_call_paths <<<$'first 1000\nfirst;last 1000\nlast 1000'
  trace depth=2 -- chain
  assert_call_paths <<<$'main 1\nmain;first 1000\nmain;last 1000'
  assert_equal "$(sledtrace tree --calls trace.sled | grep -c 'first .*tail call')" 1000
  trace min_time=25ms -- sleeps
  assert_call_paths <<<$'main 1\nmain;handle 1\nmain;handle;reply 1\nmain;nap 1'
}

@test "slow= times the whole call, and says if that is only a bound" {
  run -0 env SLED_OPTIONS='slow=handle@20ms,nap@20ms output=trace.sled' ./app sleeps
  [[ $output =~ nap\ took\ at\ most\ [0-9].*handle\ took\ [0-9] ]]
}

@test "calls that only look slow in an idle loop leave snapshots for one that is" {
  run -0 env SLED_OPTIONS='slow=to_libc_too@10ms,handle@10ms max_snapshots=4 output=trace.sled' ./app idle
  assert_equal "$(grep -c 'to_libc_too took at most' <<<"$output")" 1
  assert_contains "$output" 'may only look slow'
  assert_contains "$output" 'handle took'
}

@test "a jump through a bad pointer faults into the program's own handler" {
  assert_equal "$(trace -- wild)" caught
  assert_equal "$(collect -- wild)" caught
}

@test "no collector is called while free's jump to unlock its mutex is still to come" {
  build runtime/unwinding/locked_free.c -fno-builtin
  assert_contains "$(sledmap --format=csv --only=free app)" tail-exit
  local paths=$'main 1\nmain;free 5\nmain;malloc 5\nmain;obtain 5\nmain;obtain;malloc 5\nmain;release 5\nmain;release;free 5'
  trace
  assert_equal "$(call_paths | grep ^main)" "$paths"
  collect
  assert_equal "$(collected | grep -E '^(main|open)')" "$paths"
}
