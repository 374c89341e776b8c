#!/usr/bin/env bats
# sledtrace report --lines, where the line table is ambiguous or compressed.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled

# Each function is on the line that $EXPECTED gives, and begins with inlined code.
EXPECTED='Box::size() const app.cc:8
from_above(int*) app.cc:4
from_below(int*) app.cc:5
from_header(int*) app.cc:3
main app.cc:10
never_returns(int) app.cc:9
which<int>(int*) app.cc:7'

build_and_trace() {
  need jq
  printf '\n\n\n\n%s\n' 'static inline int peek(int *p) { return *p * 3; }' >peek.h
  cat >app.cc <<'SOURCE'
#include "peek.h"
static inline int above(int *p) { return *p + 7; } static inline int below(int *p); extern "C" void exit(int);
TRACED int from_header(int *p) { return peek(p); }
TRACED int from_above(int *p) { return above(p); }
TRACED int from_below(int *p) { return below(p); }
struct Box { int n; int size() const; };
template <class T> TRACED int which(T *p) { return peek(p) + 1; }
TRACED int Box::size() const { return peek(const_cast<int *>(&n)) - 1; }
TRACED void never_returns(int n) { exit(n - n); }
int main(int n, char **) { never_returns(from_header(&n) + from_above(&n) + from_below(&n) + which(&n) + Box{n}.size()); }
static inline int below(int *p) { return *p ^ 5; }
SOURCE
  build app.cc -include traced.h -g "$@"
  trace
}

lines() {
  sledtrace report --lines --format=json trace.sled |
    jq -r '.[] | "\(.function | ltrimstr("int ")) \(.file | split("/")[-1]):\(.line)"' | LC_ALL=C sort
}

@test "a function that begins with inlined code is placed in its own source" {
  for flags in -O2 '-Os -gdwarf-4' -flto -gsplit-dwarf; do
    # shellcheck disable=SC2086 # it is several words
    build_and_trace $flags
    assert_equal "$(lines 2>&1)" "$EXPECTED" || fail "with $flags"
  done
}

@test "debug sections may be compressed with zstd, in the program or in its debug file" {
  build_and_trace
  objcopy --compress-debug-sections=zstd app || lacking 'an objcopy with zstd'
  assert_contains "$(readelf -t app)" ZSTD
  assert_equal "$(lines 2>&1)" "$EXPECTED"
  objcopy --only-keep-debug app app.debug
  objcopy --strip-all --add-gnu-debuglink=app.debug app
  assert_contains "$(readelf -t app.debug 2>&1)" ZSTD
  assert_equal "$(lines 2>&1)" "$EXPECTED"
}

@test "compressed sections that cannot be read are named as the cause" {
  build_and_trace
  objcopy --compress-debug-sections=zstd app whole || lacking 'an objcopy with zstd'
  local start
  start=$((0x$(readelf -SW whole | sed -nE 's/.* \.debug_info +PROGBITS +[0-9a-f]+ ([0-9a-f]+) .*/\1/p')))
  # The kind of compression, the top of the size, and zstd's magic number.
  for at in 0 15 24; do
    cp whole app
    printf '\x7f' | dd of=app bs=1 seek=$((start + at)) conv=notrunc status=none
    run -0 --separate-stderr lines
    assert_contains "$stderr" 'no lines: its debug information is damaged, or compressed with neither'
  done
}
