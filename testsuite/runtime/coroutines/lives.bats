#!/usr/bin/env bats
# Each C++20 coroutine is found once, with all its pieces, though frames' addresses are used again.

load ../../support/shell/sled

FLAGS=(-std=c++20 -pthread -lsled)

setup_file() {
  local archive=$SLED_BUILD/obj/tools/shared.a
  [ -e "$archive" ] || archive=$ROOT/build/obj/tools/shared.a
  cd "$BATS_FILE_TMPDIR" || return
  "$HOST_CC" -D_GNU_SOURCE -I"$ROOT/tools" -I"$ROOT/runtime" "$BATS_TEST_DIRNAME/list_coroutines.c" "$archive" \
    -ldw -lelf -lyaml -lzstd -liberty -lm -lgcov -o list_coroutines
  build runtime/coroutines/cxx20/lives.cc "${FLAGS[@]}"
}

setup() {
  cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR/app" app
}

# Each different line of list_coroutines.c, without parameters, after how often it comes.
coroutines() {
  "$BATS_FILE_TMPDIR/list_coroutines" trace.sled 2>notices |
    sed -E 's/\([^()]*\)//g' | LC_ALL=C sort | uniq -c | sed 's/^ *//'
}

assert_pool() {
  trace "${@:2}" -- pool "$1"
  assert_equal "$(coroutines)" "$1 request: 5 starts ends"
}

assert_shapes_and_parents() {
  trace -- shapes 3
  assert_equal "$(coroutines)" '3 Server::serve: 2 starts ends
3 Task numbers<3>: 5 starts ends owned
3 Task numbers<9>: 3 starts ends cancelled
3 at_once: 1 starts ends
3 awaited: 3 starts ends owned by-parent in awaits
3 awaits: 2 starts ends
3 endless: 3 starts ends cancelled
3 shapes::{lambda#1}::operator const: 2 starts ends
3 spawns: 2 starts ends
3 throws: 2 starts ends
3 twice: 3 starts ends cancelled
3 twice: 3 starts ends in spawns'
  trace -- parents 300
  assert_equal "$(coroutines)" '600 fetch: 3 starts ends owned by-parent in handle
300 handle: 3 starts ends'
  assert_equal "$(<notices)" ''
}

@test "20,000 coroutines that a pool resumes 4 times each are 20,000" {
  assert_pool 20000
  assert_equal "$(reported_calls 'request.*')" $'request(Pool&) 20000\nrequest(Pool&) [coroutine] 100000'
}

@test "no way of recording loses a piece" {
  local option
  for option in mode=flight clock=monotonic min_time=1ms only=request waits=1 slow=request@1000s; do
    echo "with $option"
    assert_pool 300 "$option"
  done
}

@test "eager, lazy, cancelled, throwing and awaited coroutines start and end once" {
  assert_shapes_and_parents
}

@test "the same holds however they are compiled" {
  local flags all=(-O0 '-flto -fplugin-arg-sled-min-instructions=2')
  [ -z "${SLED_STRESS:-}" ] || all+=(-O1 '-Os -g' '-O3 -fPIC -fno-plt' '-O2 -g -fcompare-debug -fchecking=2')
  for flags in "${all[@]}"; do
    echo "with $flags"
    rm app
    # shellcheck disable=SC2086 # several flags
    build runtime/coroutines/cxx20/lives.cc $flags "${FLAGS[@]}"
    assert_shapes_and_parents
    sledmap --verify app >/dev/null
  done
}

@test "the end of one and the start of the next are missed, and still the two are not joined" {
  local scenario
  for scenario in pause unpatch; do
    trace -- "$scenario"
    assert_equal "$(coroutines)" $'1 twice: 2 ends after-gap\n1 twice: 2 starts'
    assert_contains "$(<notices)" 'pieces of coroutines are missing in 1 place,'
  done
  trace under=shown -- under
  assert_equal "$(coroutines)" $'1 twice: 1\n1 twice: 1 ends after-gap'
}

@test "one that is older than the trace has no start, and one that outlives it no end" {
  ./app late
  assert_equal "$(coroutines | grep twice)" $'1 twice: 1 starts\n1 twice: 2 ends'
  # Only there are the calls found that are open as tracing starts.
  [ "$ARCH" != x86_64 ] || assert_contains "$(coroutines)" '1 starts_tracing: 1 ends'
}

# bats test_tags=x86_64
@test "the coroutines of a server that was started with no options are whole once it is attached to" {
  mkfifo orders
  ./app told 500 <orders >said 3>&- &
  local server=$! orders
  exec {orders}>orders
  until [ -s said ]; do sleep 0.01; done
  sledctl "$server" start "output=$PWD/trace.sled" quiet=1 {orders}>&-
  exec {orders}>&-
  wait "$server"
  assert_equal "$(coroutines)" '500 request: 5 starts ends'
}

@test "the budget may drop a coroutine's body, and what is left makes no false coroutine" {
  trace budget=1% -- many 1000000
  assert_contains "$(sledtrace report trace.sled 2>&1)" 'dropped'
  coroutines >found
  assert_contains "$(<found)" ' twice: 3 starts ends'
  assert_equal "$(grep -vE ': (3 starts ends|[123]( starts| ends)?( after-gap)?)$' found)" ''
}

@test "a coroutine's body is chosen by its plain name, its shown name or its linker's suffix" {
  local glob
  for glob in at_once 'at_once()' 'at_once() [coroutine]' at_once.actor '*.actor'; do
    trace "only='$glob'" -- shapes
    assert_equal "$(reported_calls 'at_once.*]')" 'at_once() [coroutine] 1'
  done
  assert_contains "$(sledmap app)" 'at_once() [coroutine destroyer]'
}

@test "in short paths a body has its coroutine's name, and a destroyer says what it is" {
  trace -- shapes
  sledtrace slowest --paths=99 main trace.sled >shown
  assert_contains "$(<shown)" ' > twice [destroyer] > twice'
  assert_equal "$(grep 'twice#' shown)" ''
}

# As in what 0.1.0 built, the actors are inlined into their ramps and destroyers, and have no marks.
@test "coroutines that the plugin did not mark are told apart, with a caution" {
  rm app
  compile lives.o runtime/coroutines/cxx20/lives.cc -std=c++20 -flto -c
  "$CXX" -O2 -flto -fplugin="$PLUGIN" lives.o -L"$SLED_BUILD/lib" "${FLAGS[@]}" -o app
  trace -- many 1000
  [[ $(coroutines) =~ ^'1000 twice: '(2|3\ starts)' ends'$ ]] || fail "$(coroutines)"
  assert_contains "$(<notices)" 'their first pieces may be missing'
  trace -- shapes 3
  assert_equal "$(coroutines | grep -E 'numbers|awaits:|cancelled' | sed -E 's/: [0-9]+( starts)?//')" \
    $'3 Task numbers<3> ends owned\n3 Task numbers<9> ends cancelled\n3 awaits ends\n3 endless ends cancelled\n3 twice ends cancelled'
}
