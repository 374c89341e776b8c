#!/usr/bin/env bats
# Finding functions by name: bodies that have several, C++ names, and names with a slip in them.

load ../lib/sled

twins() {
  cat >twins.c <<'SOURCE'
volatile int total;
#define TWIN(name) KEEP static void name(int n) { while (n--) total += n; }
TWIN(push) TWIN(pull)
#define CALLER(name, callee) KEEP static void name(int n) { callee(n); total++; }
CALLER(give, push) CALLER(take, pull)
__attribute__((noipa)) void real(void) { total = 7; }
void nickname(void) __attribute__((alias("real")));
int main(int argc, char **argv) { give(argc); take(argc); take(argc + 1); nickname(); }
SOURCE
  build twins.c "$@"
}

@test "functions that are to be kept whole are not folded" {
  printf 'fun:p???\nfun:give\nfun:take\n' >list
  for way in '-DKEEP=__attribute__((sled_always))' '-DKEEP= -fplugin-arg-sled-noinline=p???,give,take' \
    '-DKEEP=__attribute__((noinline)) -fplugin-arg-sled-list=list -flto'; do
    read -ra flags <<<"$way"
    twins "${flags[@]}"
    trace
    assert_equal "$(reported_calls 'push|pull|give|take')" $'give 1\npull 2\npush 1\ntake 2'
  done
}

@test "each name of a shared body finds it, and the row says with what it is shared" {
  for lto in -fno-lto -flto; do
    twins '-DKEEP=__attribute__((noinline))' "$lto"
    for pair in push:pull pull:push give:take take:give real:nickname nickname:real; do
      [[ $(sledmap --only="${pair%:*}" app) == *"${pair#*:}"* ]] || fail "$lto $pair: $(sledmap app)"
    done
  done
  for name in push pull; do
    trace only="$name"
    [[ $(call_paths) == pu??*' 3' ]]
    run -0 sledtrace report --under="$name" trace.sled
    [[ $output == *push*shared*pull* || $output == *pull*shared*push* ]] || fail "$output"
    trace skip="$name"
    [[ $(call_paths) != *pu* ]]
  done
}

@test "skipping the standard library keeps what only returns or takes its types" {
  echo '#include <utility>
    namespace app { template <class T> std::pair<T, T> both(T x) { return std::make_pair(x, x); } }
    int main() { return app::both(0).first; }' >a.cc
  build a.cc -O0
  trace 'skip=std::*,*pair*'
  assert_call_paths <<<$'main 1\nmain;std::pair<int, int> app::both<int>(int) 1'
}
