#!/usr/bin/env bats
# Each system call and allocation of the runtime fails in turn: once, or from then on.

load ../support/shell/processes

setup_file() {
  local failing=$TESTSUITE/support/faults
  build_once stress/every_syscall.c -ldl
  compile library.so support/programs/plugin_library.c -fplugin="$PLUGIN" -shared -fPIC -DWORK=lent
  compile failing.o "$failing/failing.c" -c -fPIC -fvisibility=hidden -mgeneral-regs-only \
    -I"$failing" -I"$ROOT/runtime" -I"$ROOT/runtime/arch/$ARCH"
  MAKEFLAGS='' make -s -C "$ROOT" BUILD="$PWD" CC="$HOST_CC" TARGET_CC="$CC" CFLAGS=-O1 CPPFLAGS="-I$failing" \
    LDFLAGS="$PWD/failing.o -Wl,--wrap=memory_allocate" "$PWD/lib/libsled.so.1"
}

# attempt MODE FROM TO: the result is right, and Sled says a line at most for each of the program,
# the library's two loads and the child.
attempt() {
  local result
  rm -rf failed trace.sled*
  result=$(FAIL_FROM=$2 FAIL_TO=$3 LD_LIBRARY_PATH=$BATS_FILE_TMPDIR/lib "$1" 'only=*' 2>said)
  assert_equal "$result" "1635 35"
  mapfile -t said <said
  ((${#said[@]} <= 4)) || fail "${said[*]}"
  for line in "${said[@]}"; do [[ $line == "sled: "* && $line != *"system error"* ]] || fail "$line"; done
}

# Sets $whole to the paths of each trace that claims to be whole.
read_trace() {
  whole=()
  for file in trace.sled*; do
    # A trace that could neither be begun nor removed is at most a header.
    [[ -e $file && $(stat -c %s "$file") -gt 128 ]] || continue
    if sledtrace info --check "$file" 2>/dev/null; then
      whole+=("$(call_paths "$file")")
    else
      assert_equal "$(info state "$file")" incomplete
    fi
  done
}

# A collector cannot be told of a gap, so there the message must do.
read_collect() {
  whole=()
  [ -s said ] || whole=("$(collected)")
}

flight() { trace mode=flight buffer=64K "$@"; }
profile() { trace mode=profile "$@"; }
read_flight() { read_trace; }
read_profile() { read_trace; }

# sweep MODE SPAN STRIDE
sweep() {
  local from reference
  cp "$BATS_FILE_TMPDIR/library.so" .
  attempt "$1" -1 -1
  "read_$1"
  reference=("${whole[@]}")
  assert_contains "${reference[0]}" "main;run;lent 2"
  for ((from = 1 + ${SLED_SEED:-1} % $3; ; from += $3)); do
    echo "failing from $from"
    attempt "$1" $from $((from + $2))
    [ -e failed ] || break
    "read_$1"
    [ -s said ] || assert_equal "${whole[*]}" "${reference[*]}"
    for paths in "${whole[@]}"; do
      [ "$paths" = "${reference[0]}" ] || assert_equal "$paths" "${reference[1]}"
    done
  done
  ((from > 40))
}

@test "the recorder survives any one failure, and its trace is whole or says that it is not" {
  sweep trace 0 "$(sized 5 1)"
}

@test "the recorder survives everything failing from any point" {
  sweep trace 1000000 "$(sized 13 1)"
}

@test "so do a flight recording and a profile" {
  for mode in flight profile; do
    sweep $mode 0 "$(sized 17 1)"
    sweep $mode 1000000 "$(sized 31 1)"
  done
}

@test "a collector gets every call or the user gets a message, whatever fails" {
  sweep collect 0 "$(sized 5 1)"
  sweep collect 1000000 "$(sized 13 1)"
}
