#!/usr/bin/env bats
# sledtrace report --lines, against addr2line.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled

# build_and_trace FLAG…: ./app, from two files and a header, and its lines in ./expected.
build_and_trace() {
  need jq addr2line objcopy
  printf '%s\n' 'static TRACED int shared(int n)' '{' 'return n * 3; }' >shared.h
  # The header comes last, since addr2line 2.40 takes a unit's first DWARF 5 file for its main one.
  printf '%s\n' '#include "traced.h"' 'static int shared(int);' 'TRACED int other(int n) { return shared(n) + 1; }' \
    '#include "shared.h"' >other.c
  printf '%s\n' 'int other(int);' '' '' '' 'int main(int n, char **v) { return other(n) - 4; }' >main.c
  build main.c other.c -fno-toplevel-reorder "$@"
  trace
  # At -O0, the line table begins each function after its five bytes of sled.
  local sled=0 address
  [[ $* != *-O0* ]] || sled=5
  for name in main other shared; do
    address=0x$(nm app | awk -v name=$name '$3 == name { print $1 }')
    echo "$name $(addr2line -e app "$(printf %x $((address + sled)))")"
  done >expected
}

# lines [OPTION…]
lines() {
  sledtrace report --lines --sort=function --format=json "$@" trace.sled | jq -r '.[] | "\(.function) \(.file):\(.line)"'
}

# assert_no_lines REASON [OPTION…]
assert_no_lines() {
  run -0 --separate-stderr lines "${@:2}"
  assert_equal "$output" $'main :null\nother :null\nshared :null'
  assert_contains "$stderr" "no lines: $1"
}

@test "lines are those that addr2line gives" {
  for flags in -g '-gdwarf-4 -O0 -no-pie' '-g -gz -ffunction-sections -Wl,--gc-sections'; do
    # shellcheck disable=SC2086 # it is several words
    build_and_trace $flags
    assert_equal "$(lines 2>&1)" "$(<expected)"
  done
  # addr2line 2.40 cannot read this one, whose lines are the same.
  build main.c other.c -fno-toplevel-reorder -g -gsplit-dwarf
  trace
  assert_equal "$(lines 2>&1)" "$(<expected)"
  assert_contains "$(sledtrace report --lines trace.sled)" 'main.c:5    main'
}

@test "lines come from a debug file, or from where --binary says that the program is" {
  build_and_trace -g
  mkdir away
  objcopy --only-keep-debug app app.debug
  objcopy --strip-all --add-gnu-debuglink=app.debug app
  assert_equal "$(lines)" "$(<expected)"
  mv app.debug away/symbols
  assert_no_lines 'it has no debug information'
  assert_equal "$(lines --binary=app --binary=away/symbols)" "$(<expected)"
  mv away/symbols away/app.debug
  mv app away/renamed
  assert_no_lines 'No such file or directory; name the build that was traced with --binary'
  assert_equal "$(lines --binary=away/renamed)" "$(<expected)"
  assert_equal "$(lines --binary=away)" "$(<expected)"
  run -1 sledtrace report --lines --binary=absent trace.sled
}

@test "lines are never taken from another build, nor without a build id" {
  build_and_trace -g
  build main.c other.c -g -O1
  assert_no_lines 'it is another build'
  assert_no_lines 'it is another build: its build id differs; nothing that --binary names' --binary=app
  build_and_trace -g -Wl,--build-id=none
  assert_no_lines 'it has no build id'
}

@test "--binary also finds the names that a trace lacks" {
  build_and_trace -g -fplugin-arg-sled-names=no
  mv app renamed
  assert_equal "$(lines --binary=renamed)" "$(<expected)"
}
