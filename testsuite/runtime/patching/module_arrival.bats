#!/usr/bin/env bats
# However a module gets into a process, it is traced under its right name, or the gap is stated.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/processes

# library FILE SOURCE [FLAG…]
library() {
  compile "$1" "runtime/patching/arrival/$2" -fplugin="$PLUGIN" -shared -fPIC -D_GNU_SOURCE "${@:3}"
}

setup_file() {
  build_once runtime/patching/arrival/host.c -ldl
  compile plain runtime/patching/arrival/host.c -D_GNU_SOURCE -ldl
  library guest.so guest.c
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/{app,plain,guest.so} .
}

# assert_module PATH: the trace names it.
assert_module() {
  assert_contains "$(sledtrace info --format=json trace.sled | grep '"path"')" "\"$1\""
}

@test "the advice at exit names a function whose library has been closed" {
  SLED_OPTIONS="output=trace.sled mode=flight" run -0 --separate-stderr ./app dlopen 2 10000000
  assert_equal "$output" 140000000
  assert_contains "$stderr" "of the calls were to greet;"
}

# bats test_tags=native
@test "the advice gives the place of a nameless function whose library has been closed" {
  library guest.so guest.c -fplugin-arg-sled-names=no
  SLED_OPTIONS="output=trace.sled mode=flight" run -0 --separate-stderr ./app dlopen 1 20000000
  assert_contains "$stderr" "were to guest.so+$(printf %#x "0x$(nm guest.so | awk '$3 == "greet" { print $1 }')");"
}

@test "dlmopen's libraries are traced, whether or not the host has sleds, and use up no namespaces" {
  for host in app plain; do
    SLED_OPTIONS=output=trace.sled run -0 --separate-stderr ./$host dlmopen 20 2
    assert_equal "$output" 280
    assert_equal "$(reported_calls greet)" "greet 40"
    assert_module "$PWD/guest.so"
    SLED_OPTIONS=mode=off run -0 ./$host dlmopen 1 1
    assert_equal "$output" 7
  done
}

@test "a library that brings a second runtime into its namespace joins the one trace" {
  library guest.so guest.c -Wl,--no-as-needed -lsled
  for host in app plain; do
    SLED_OPTIONS=output=trace.sled run -0 --separate-stderr ./$host dlmopen 2 2
    assert_contains "$stderr" "its annotations are not recorded"
    assert_equal "$(reported_calls greet)" "greet 4"
  done
}

@test "a library that cannot reach the runtime says so, and runs" {
  library alone.so guest.c -DWITHOUT_LIBC -nostdlib
  library linked.so guest.c -Wl,--no-as-needed -lsled
  for auditor in guest alone linked; do
    run -0 --separate-stderr env ${SLED_TARGET:+QEMU_SET_ENV=}LD_AUDIT=./$auditor.so SLED_OPTIONS=output=trace.sled ./app dlopen 1 1
    assert_equal "$output" 7
    assert_contains "$stderr" "a library is not traced: it was loaded by LD_AUDIT"
    assert_equal "$(reported_calls 'greet|main')" $'greet 1\nmain 1'
  done
  mv alone.so guest.so
  SLED_OPTIONS=output=trace.sled run -0 ./app dlmopen 1 1
  assert_contains "$output" "or by dlmopen with no libc of its own"
}

# bats test_tags=native
@test "an allocator that looks its functions up at first use survives a failure to load" {
  library wrapper.so wrapper.c -fno-builtin -ldl
  for options in mode=off output=trace.sled; do
    run -0 env -u LD_LIBRARY_PATH LD_PRELOAD=./wrapper.so SLED_OPTIONS=$options ./app dlopen 1 1
    assert_equal "${lines[-1]}" 7
  done
  run -0 env LD_PRELOAD=./wrapper.so SLED_OPTIONS=mode=itt INTEL_LIBITTNOTIFY64=./absent.so ./app dlopen 1 1
  assert_contains "$output" "absent.so: cannot open"
  run -0 env LD_PRELOAD=./wrapper.so SLED_OPTIONS=output=trace.sled ./app dlopen 1 1
  assert_module "$PWD/wrapper.so"
}

@test "a library that is opened by a descriptor has its file's name" {
  trace -- descriptor 1 1
  assert_module "$PWD/guest.so"
  trace -- memfd 1 1
  assert_module /memfd:carried
  assert_equal "$(reported_calls greet)" "greet 1"
}

# bats test_tags=native
@test "a relative path stays right though an earlier constructor changes folder" {
  echo 'int chdir(const char *); __attribute__((constructor)) static void go(void) { chdir("/"); }' >go.c
  compile go.so go.c -shared -fPIC
  library guest.so guest.c -Wl,--no-as-needed ./go.so
  SLED_OPTIONS="output=$PWD/trace.sled" ./app dlopen 1 1
  assert_module "$PWD/guest.so"
}

# bats test_tags=native
@test "the executable has its own name when run by the loader, from memory, or once deleted" {
  SLED_OPTIONS=output=trace.sled "$(readelf -l app | sed -n 's/.*interpreter: \(.*\)]/\1/p')" ./app
  assert_module "$PWD/app"
  cp app spare
  trace -- exec-descriptor
  assert_module "$PWD/app"
  mv spare app
  trace -- exec-memfd
  assert_module /memfd:carried
}

# bats test_tags=native
@test "a program that gains rights says that it ignores SLED_OPTIONS" {
  [ "$(id -u)" = 0 ] || skip "needs root"
  [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "needs a folder that allows setgid"
  echo 'int main(void) { return 0; }' >empty.c
  for flags in -pie "-static -lsled"; do
    # shellcheck disable=SC2086 # several flags
    build empty.c $flags
    chgrp 65534 app && chmod g+s app
    run -0 trace
    assert_contains "$output" "SLED_OPTIONS is ignored in a program that gains rights"
    [ ! -e trace.sled ]
    run -0 ./app
    assert_equal "$output" ""
  done
}

@test "each module has one note, by which a late runtime adopts it, whatever the linker" {
  need ld.gold ld.lld ld.mold
  export COMPILER_PATH=$PWD
  ln -s "$(command -v ld.lld)" "$(command -v ld.mold)" .
  echo 'int other(void) { return 1; }' >other.c
  for source in other.c runtime/patching/arrival/{guest,adopter}.c; do
    compile "$(basename "$source" .c).o" "$source" -c -fplugin="$PLUGIN" -fPIC -I"$ROOT/runtime" -D_GNU_SOURCE
  done
  compile early.o runtime/patching/arrival/guest.c -c -fplugin="$PLUGIN" -fPIC -Dgreet=early
  for linker in bfd gold lld mold; do
    flags=("-fuse-ld=$linker" "-Wl,--gc-sections" other.o)
    "$CC" "${flags[@]}" -shared early.o -o early.so
    "$CC" "${flags[@]}" -shared guest.o -o guest.so
    "$CC" "${flags[@]}" adopter.o -ldl -o app
    strip app early.so guest.so
    run -0 --separate-stderr ./app
    assert_equal "$output" "2 notes, sum 14"
    assert_call_paths <<<$'early 1\ngreet 1'
    assert_equal "$(sledtrace info trace.sled 2>&1 | grep -c 'cannot')" 0
  done
}
