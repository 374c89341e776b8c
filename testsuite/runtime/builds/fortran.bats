#!/usr/bin/env bats
# Fortran programs are traced like any other, under the names that their source gives.

load ../recorder/flight

FC=${CC%gcc*}gfortran${CC##*gcc}

PATHS='main 1
main;MAIN 1
main;MAIN;shapes::area 3
main;MAIN;shapes::area;shapes::times 3
main;MAIN;shapes::outline 1
main;MAIN;shapes::outline;shapes::details::helper 1
main;MAIN;shapes::by_value 1
main;MAIN;shapes::reference_first 1
main;MAIN;legacy_ 1
main;MAIN;from_c 1
main;MAIN;inner.0 1'

build_solver() {
  need "$FC"
  CC=$FC build runtime/builds/solver.f90 "$@"
  assert_equal "$(./app)" 246
}

without_clone_suffixes() {
  sed -E 's/ \[clone [^]]*\]//g; s/\.(constprop|isra)\.[0-9]+//g' | LC_ALL=C sort
}

@test "each kind of procedure has its name and its calls, in every recorder" {
  build_solver -O0
  for recorder in "${RECORDERS[@]}"; do
    assert_equal "$(trace "$recorder")" 246
    assert_call_paths <<<"$PATHS"
  done
  assert_equal "$(sledmap --format=csv app | awk -F, '$4 == "function-enter" && /helper|MAIN/ { print $6, $7 }' |
    LC_ALL=C sort)" $'MAIN MAIN__\nshapes::details::helper __shapes.details_MOD_helper'
}

@test "optimised code has the same calls, with -flto too" {
  for flags in -fno-lto -flto; do
    build_solver -fno-inline -fno-optimize-sibling-calls "$flags"
    assert_equal "$(trace)" 246
    assert_equal "$(call_paths | without_clone_suffixes)" "$(LC_ALL=C sort <<<"$PATHS")"
    sledmap --verify app
  done
}

@test "a glob picks the same procedures in the plugin, the runtime and the tools" {
  globs='times,shapes::*::helper,__shapes_MOD_area,legacy_'
  picked=$'legacy_\nshapes::area\nshapes::details::helper\nshapes::times'
  build_solver -flto -fwhole-program -fplugin-arg-sled-noinline="$globs"
  assert_equal "$(trace skip=main,MAIN)" 246
  assert_equal "$(reported_calls '.*' | without_clone_suffixes | cut -d' ' -f1)" "$picked"

  build_solver -O0
  assert_equal "$(trace only="$globs")" 246
  assert_equal "$(reported_calls '.*' | cut -d' ' -f1)" "$picked"
  assert_equal "$(sledmap --format=csv --only="$globs" app | awk -F, '$4 == "function-enter" { print $6 }' |
    LC_ALL=C sort)" "$picked"
}

@test "args records an integer passed by value, and nothing if the first is passed by reference" {
  for flags in -O0 -fno-inline; do
    build_solver "$flags"
    assert_equal "$(trace 'args=shapes::*,legacy_')" 246
    assert_equal "$(arguments shapes::by_value)" 14
    assert_equal "$(for name in shapes::{reference_first,times,area} legacy_; do arguments "$name"; done)" ''
  done
}
