#!/usr/bin/env bats
# Sleds change under running threads, split at every byte by cache lines and pages.

load ../support/shell/processes

setup_file() {
  local libraries=(-lsupc++ -lgcov -ldl)
  # The runtime uses its demangler if the target has one.
  [ ! -e "$("$CC" -print-file-name=libiberty.a)" ] || libraries+=(-liberty)
  build_once stress/repatch.c -fno-toplevel-reorder -falign-functions=1 -fcf-protection=none \
    -I"$ROOT/runtime" -I"$ROOT/runtime/arch/$ARCH" \
    -L"$SLED_BUILD/obj/runtime" "${RUNTIME_OBJECTS[@]}" "${libraries[@]}"
}

# An earlier build may have left the objects of sources that have gone.
mapfile -t RUNTIME_OBJECTS < <(find "$SLED_BUILD/obj/runtime" -name '*.o' ! -name 'loader_static.*' -printf '%P\n' |
  while read -r object; do [ ! -e "$ROOT/runtime/${object%.o}" ] || echo "$SLED_BUILD/obj/runtime/$object"; done)

# repatch MODE READER: a million rounds in all at full size, in runs that keep each trace small.
repatch() {
  local run paths splits=fff
  [ "$ARCH" = x86_64 ] || splits=0
  for ((run = 0; run < $(sized 1 50); run++)); do
    rm -f trace.sled
    # On x86-64, entries, exits and tail calls are each split after each of their first four bytes.
    assert_equal "$("$1" -- $((${SLED_SEED:-1} * 1000 + run)) "$(sized 3000 10000)")" $splits
    [ "$1" != trace ] || sledtrace info --check trace.sled
    paths=$("$2")
    assert_contains "$paths" "outer;leaf_4096_"
    # A tail call's callee is under its own caller and no other.
    assert_equal "$(grep -vE '^(outer|(outer;)?((leaf|tail)_[0-9_]+|tail(_[0-9_]+);leaf\5)) [0-9]+$' <<<"$paths")" ""
  done
}

@test "patching and unpatching under running threads leaves results right and the trace sound" {
  repatch trace call_paths
}

@test "and a collector sees no orphan end, no open task and no false path" {
  repatch collect collected
}

@test "a jump by a call that began unseen is not taken for that of an earlier chain" {
  trace -- halfway
  assert_call_paths <<<$'leaf_64_8 1\ntail_64_4 1'
  collect -- halfway
  assert_collected <<<$'leaf_64_8 1\ntail_64_4 1'
}
