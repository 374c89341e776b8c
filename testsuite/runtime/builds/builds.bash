# What the tests of whole programs, built in every way, share.

load "${BASH_SOURCE[0]%/*}/../../support/shell/sled"

# outcome COMMAND…: all that it prints, and its exit status.
outcome() {
  "$@" 2>&1 && echo "status 0" || echo "status $?"
}

# assert_like_plain <<PATHS: ./app ends as ./plain does, whether unpatched, traced or collected, and
# makes these calls. Of the calls that exit() leaves open, a collector sees no end.
# A static program cannot load a collector, and says so.
assert_like_plain() {
  local paths expected
  paths=$(LC_ALL=C sort)
  expected=$(outcome ./plain)
  assert_equal "$(outcome ./app)" "$expected"
  rm -f trace.sled
  assert_equal "$(outcome trace)" "$expected"
  assert_equal "$(call_paths 2>&1)" "$paths"
  if ! readelf -l app | grep -q INTERP; then
    assert_equal "$(outcome collect | sed '1s/.*a statically linked program cannot load one.*/refused/')" \
      "refused"$'\n'"$expected"
    return
  fi
  assert_equal "$(STRICT_MANNER=hostile outcome collect)" "$expected"
  assert_equal "$(collected | grep -vx 'open t_quit')" "$paths"
}

# shapes_paths: the calls of plugin/shapes.c, whether or not the compiler makes tail calls.
shapes_paths() {
  printf '%s\n' 't_loop_first 1' 't_tail 1' 't_tail;t_leaf 1' 't_indirect_tail 1' \
    't_indirect_tail;t_leaf 1' 't_shrink_wrapped 2' 't_shrink_wrapped;t_leaf 2' \
    't_with_cold_part 2' 't_with_cold_part;t_rare 2' 't_quit 1'
}

# build_both SOURCE [FLAG…]: makes ./plain and ./app.
build_both() {
  echo "flags: ${*:2}"
  compile plain "$@"
  if [[ " $*" == *' -static'* ]]; then build "$@" -lsled; else build "$@"; fi
}

# assert_shapes 'FLAG…'…
assert_shapes() {
  local flags
  for flags; do
    # shellcheck disable=SC2086 # several flags
    build_both plugin/shapes.c $flags
    shapes_paths | assert_like_plain
  done
}
