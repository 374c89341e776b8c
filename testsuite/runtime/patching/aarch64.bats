#!/usr/bin/env bats
# What only AArch64 has: short branches, large pages and branch target identification.
# bats file_tags=aarch64
# shellcheck disable=SC2030,SC2031,SC2154 # bats sets $output and $stderr

load ../../support/shell/sled

SPREAD=$'high 1\nlow 1\nmiddle 1\nsplit 2'
TOO_FAR="no free memory lies within a branch's reach of a sled; split the code into smaller libraries, and link executables with -pie"

teardown() {
  rm -f app
}

# build_spread GAP_1 GAP_2 DATA [FLAG…]: the sizes are in MiB.
build_spread() {
  build runtime/patching/spread.c -fno-toplevel-reorder -ffunction-sections -DGAP_1=$(($1 << 20)) \
    -DGAP_2=$(($2 << 20)) -DDATA=$(($3 << 20)) "${@:4}"
}

# assert_traced PATHS STDERR
assert_traced() {
  run -0 --separate-stderr trace
  assert_equal "$output" 15
  assert_equal "$stderr" "$2"
  assert_call_paths <<<"$1"
}

@test "code longer than a branch has stubs on both sides, and a split function uses both" {
  build_spread 70 70 0 -pie -fPIE -freorder-blocks-and-partition
  assert_contains "$(nm app)" split.cold
  assert_paths_in_every_mode <<<"$SPREAD"
  assert_traced "$SPREAD" ''
}

@test "a function that is partly out of reach is wholly unpatched, and both outputs say so" {
  build_spread 70 70 200 -no-pie -freorder-blocks-and-partition -Wl,-z,max-page-size=4096
  local line="$PWD/app: 2 functions are not traced, such as 'split': $TOO_FAR"
  assert_traced $'low 1\nmiddle 1' "sled: $line"
  run ! sledtrace info --check trace.sled
  assert_contains "$output" "$line"
  assert_equal "$(collect 2>/dev/null)" 15
  assert_collected <<<$'low 1\nmiddle 1'
}

@test "an executable with no room below it has its stubs above" {
  build_spread 0 0 20 -no-pie -Wl,-Ttext-segment=0x100000,-z,max-page-size=4096
  assert_traced "$SPREAD" ''
}

@test "only code with sleds needs reaching" {
  sed 's/^TRACED static int high/UNTRACED __attribute__((section("far"))) static int high/' \
    "$TESTSUITE/runtime/patching/spread.c" >placed.c
  build placed.c -DGAP_1=0 -DGAP_2=0 -DDATA=0 -no-pie -Wl,--section-start=far=0x20000000
  assert_traced $'low 1\nmiddle 1\nsplit 2' ''
}

# crowded PAGE-SIZE [hole]: links the library for that size of page.
crowded() {
  build_spread 0 0 0 -shared -fPIC -Wl,-z,max-page-size="$1"
  mv app library.so
  compile app runtime/patching/crowded.c -lsled -ldl
  run -0 --separate-stderr ./app "$PWD/library.so" "${@:2}"
  assert_equal "$output" $'15\n15'
}

assert_crowded_paths() {
  assert_equal "$stderr" ''
  assert_call_paths 0.sled <<<"$SPREAD"
  assert_call_paths 1.sled <<<"$SPREAD"
}

@test "a library in a crowd finds the smallest hole that will do" {
  crowded "$(getconf PAGESIZE)" hole
  assert_crowded_paths
}

@test "with no hole it uses the gap between its own segments, each time that it is loaded" {
  crowded $((16 * $(getconf PAGESIZE)))
  assert_crowded_paths
}

@test "with neither it runs untraced, and says so" {
  crowded "$(getconf PAGESIZE)"
  local line="sled: $PWD/library.so: 4 functions are not traced, such as 'split': $TOO_FAR"
  assert_equal "$stderr" "$line"$'\n'"$line"
}

# on_pages SIZE COMMAND…: on hardware, there is only the kernel's own size to try.
on_pages() {
  QEMU_PAGESIZE=$1 "${@:2}"
}

@test "every mode works on pages of 16 and 64 KiB, through many buffers and a fork" {
  local size
  build runtime/patching/paged.c -Wl,-z,max-page-size=65536 -pthread
  for size in 16384 65536; do
    [ -z "$SLED_TARGET" ] || assert_equal "$(on_pages $size ./app size)" $size
    on_pages $size assert_paths_in_every_mode <<<$'main 1\nmain;work 1\nmain;work;leaf 40000\nworker 1\nworker;work 1\nworker;work;leaf 40000'
    rm trace*
    on_pages $size trace -- fork
    assert_equal "$(reported_calls leaf trace.sled)" 'leaf 40000'
    assert_equal "$(reported_calls leaf trace*[0-9]*)" 'leaf 40000'
    rm trace*
  done
}

@test "the smallest ring, which may be one page, keeps the latest calls, and gives a snapshot" {
  local size file
  build runtime/patching/paged.c -Wl,-z,max-page-size=65536 -pthread
  for size in 16384 65536; do
    rm -f trace*
    on_pages $size trace mode=flight buffer=64K slow=work@1ns
    sledtrace info --check trace.sled >/dev/null
    for file in trace.sled trace.sled.snap{1,2}; do
      # 64 KiB holds 4,096 calls.
      (($(reported_calls leaf "$file" | cut -d' ' -f2) >= 4000))
    done
  done
}

# Without start files, since not every toolchain's have landing pads.
build_guarded() {
  compile guarded.so runtime/patching/guarded.c -DLIBRARY -fplugin="$PLUGIN" -shared -fPIC -nostartfiles \
    -mbranch-protection=standard
  assert_contains "$(readelf -n guarded.so)" 'AArch64 feature: BTI'
  compile app runtime/patching/guarded.c "$PWD/guarded.so" -lsled
  [ -n "$SLED_TARGET" ] || grep -qw bti /proc/cpuinfo || skip 'the processor has no BTI'
  export QEMU_CPU=max,pauth-impdef=on
}

@test "code that BTI guards is still guarded once patched, and once unpatched" {
  build_guarded
  assert_equal "$(./app 'output=trace.sled quiet=1')" $'2 caught\n2 caught\n2 caught'
  assert_call_paths <<<'guarded 1'
  [ -z "$SLED_TARGET" ] ||
    assert_equal "$(QEMU_CPU=cortex-a53 ./app 'output=trace.sled quiet=1')" $'2 missed\n2 missed\n2 missed'
}

@test "the runtime's own objects are all fit for BTI, and run under it" {
  local objects recorder
  mapfile -t objects < <(find "$SLED_BUILD/obj/runtime" -name '*.o' ! -name 'loader_static.*' ! -path '*/shim/*')
  assert_equal "$(readelf -n "${objects[@]}" | grep -c 'AArch64 feature: BTI')" ${#objects[@]}
  build_guarded
  mkdir strict
  # The toolchain's static functions may have no landing pads, so they are reached through some.
  cat >pads.c <<'END'
void *__dso_handle __attribute__((visibility("hidden"))) = &__dso_handle;
#define PAD(name) __asm__(".text; .globl __wrap_" #name "; __wrap_" #name ": hint 34; b __real_" #name);
PAD(__clear_cache) PAD(atexit) PAD(pthread_atfork)
END
  "$CC" -shared -fPIC -nostartfiles pads.c "${objects[@]}" -lsupc++ -o strict/libsled.so.1 \
    -Wl,--wrap={__clear_cache,atexit,pthread_atfork} \
    -Wl,-z,force-bti,-z,now,--version-script,"$ROOT/runtime/libsled.map"
  for recorder in "${RECORDERS[@]}"; do
    LD_LIBRARY_PATH=strict ./app "output=trace.sled quiet=1 $recorder"
    assert_call_paths <<<'guarded 1'
  done
  LD_LIBRARY_PATH=strict under_collector ./app 'mode=itt quiet=1'
  assert_collected <<<'guarded 1'
}

@test "without membarrier, patching visits each core and leaves the thread's affinity as it was" {
  CC=$HOST_CC compile launch runtime/patching/no_membarrier.c -DLAUNCHER
  build runtime/patching/no_membarrier.c -pthread -lsled
  run -0 --separate-stderr env QEMU_STRACE=1 ./launch ./app
  assert_equal "$output" same
  assert_call_paths <<<'same 1'
  [ -z "$SLED_TARGET" ] || assert_contains "$stderr" sched_setaffinity
}

@test "with no way to synchronise the cores, nothing is patched under other threads, and one line says so" {
  CC=$HOST_CC compile launch runtime/patching/no_membarrier.c -DLAUNCHER -DPINNED
  build runtime/patching/no_membarrier.c -pthread -lsled
  run -0 --separate-stderr ./launch ./app same
  assert_equal "$output" $'same\nrefused'
  assert_equal "$stderr" "sled: cannot patch $(pwd -P)/app while other threads run: membarrier and sched_setaffinity are both forbidden; allow either"
  run --separate-stderr sledtrace info trace.sled
  assert_contains "$output$stderr" 'while other threads run'
}
