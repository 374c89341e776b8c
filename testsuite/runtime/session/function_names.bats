#!/usr/bin/env bats
# Finding functions by name: bodies that have several, C++ names, and names with a slip in them.

load ../../support/shell/sled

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

@test "folded template instances are marked, and constructors are not" {
  cat >a.cc <<'SOURCE'
volatile int total;
template <int> [[gnu::noinline]] static void spin(int n) { while (n--) total += n; }
struct Box { Box(); };
Box::Box() { total = 1; }
int main(int argc, char **) { spin<1>(argc); spin<2>(argc); }
SOURCE
  build a.cc
  assert_contains "$(sledmap --only='spin<1>' app)" 'spin<2>'
  assert_contains "$(sledmap --only='spin<2>' app)" 'spin<1>'
  run -0 sledmap --only=_ZN3BoxC1Ev app
  [[ $output == *'Box::Box()' ]]
}

@test "skipping the standard library keeps what only returns or takes its types" {
  echo '#include <utility>
    namespace app { template <class T> std::pair<T, T> both(T x) { return std::make_pair(x, x); } }
    int main() { return app::both(0).first; }' >a.cc
  build a.cc -O0
  trace 'skip=std::*,*pair*'
  assert_call_paths <<<$'main 1\nmain;std::pair<int, int> app::both<int>(int) 1'
}

# bats test_tags=native
@test "a function in a C++20 module answers to its own name" {
  echo 'export module shapes;
    export struct Ring { int size(); }; int Ring::size() { return 0; }' >m.cc
  echo 'import shapes;
    int main() { return Ring().size(); }' >a.cc
  build m.cc a.cc -O0 -std=c++20 -fmodules-ts
  trace only=Ring::size
  [[ $(call_paths) == Ring*'::size() 1' ]]
  sledmap --only=Ring::size app
  sledtrace report --under=Ring::size trace.sled
}

@test "a glob with a slip in it is told the nearest name" {
  echo 'namespace db { template <class T> int lookup(T) { return 0; } }
    int main() { return db::lookup(1); }' >a.cc
  build a.cc -O0
  for glob in lokup db::lookpu 'lokoup*'; do
    assert_contains "$(trace "under=main,$glob" 2>&1)" "did you mean 'db::lookup'?"
    run -1 sledmap --only="$glob" app
    assert_contains "$output" "did you mean 'db::lookup'?"
    run -1 sledtrace report --under="$glob" trace.sled
    assert_contains "$output" "did you mean 'db::lookup'?"
  done
}

# bats test_tags=native
@test "sledctl says at once, and in its status, that a glob matches nothing" {
  echo '#include <stdio.h>
    __attribute__((noipa)) int answer(void) { return getchar(); }
    int main(void) { puts("ready"); fflush(stdout); answer(); }' >a.c
  build a.c
  coproc SLED_OPTIONS='mode=off control=1' exec ./app 3>&-
  local pid=$COPROC_PID input=${COPROC[1]}
  read -r _ <&"${COPROC[0]}"
  said=$(sledctl "$pid" start slow=anwser@10ms 2>&1) || true
  shown=$(sledctl "$pid" status 2>&1) || true
  echo >&"$input"
  wait "$pid"
  assert_contains "$said" "slow=anwser@10ms matches no function so far (did you mean 'answer'?)"
  assert_contains "$shown" "did you mean 'answer'?"
}
