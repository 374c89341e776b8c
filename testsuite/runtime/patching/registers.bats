#!/usr/bin/env bats
# A sled changes no register and nothing on the stack, and can be unwound through.

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/patching/registers.c -lm -Wl,-z,now
}

@test "general and vector registers that -fipa-ra keeps across a call survive" {
  assert_paths_in_every_mode narrow <<'E'
main 1
main;narrow 1
main;narrow;keep_general 1
main;narrow;keep_general;harmless 3
main;narrow;keep_vectors 1
main;narrow;keep_vectors;harmless 3
E
}

# bats test_tags=x86_64
@test "ymm registers survive, and zmm and mask registers where the processor has them" {
  grep -qw avx /proc/cpuinfo || lacking "a processor with AVX"
  paths=$'main 1\nmain;wide 1\nmain;wide;keep_wide 1\nmain;wide;keep_wide;harmless 3'
  build runtime/patching/registers.c -rdynamic -lm -mavx
  assert_paths_in_every_mode wide <<<"$paths"
  if grep -qw avx512f /proc/cpuinfo; then
    build runtime/patching/registers.c -rdynamic -lm -mavx512f
    assert_paths_in_every_mode wide <<<"$paths"$'\nmain;wide;harmless 3'
  fi
}

# assert_every_register CONVENTION: through entries, exits, landings and each kind of tail call.
assert_every_register() {
  assert_paths_in_every_mode "$1" < <(
    printf '%s\n' 'main 1' "main;$1 1" "main;$1;$1_"{leaf,tail,landing,indirect}' 3' \
      "main;$1;$1_"{tail,indirect}";$1_leaf 3"
  )
}

# bats test_tags=aarch64
@test "x0 to x29, FPCR and FPSR survive each kind of sled, and q0 to q31 in the vector convention" {
  for cpu in cortex-a53 max,pauth-impdef=on; do
    QEMU_CPU=$cpu assert_every_register plain
    QEMU_CPU=$cpu assert_every_register vector
  done
}

# bats test_tags=aarch64
@test "SVE's vectors, predicates and first-fault register survive, at any length" {
  [ -n "$SLED_TARGET" ] || grep -qw sve /proc/cpuinfo || lacking "a processor with SVE"
  for bytes in 16 48 256; do
    export QEMU_CPU=max,pauth-impdef=on,sve-default-vector-length=$bytes
    [ -z "$SLED_TARGET" ] || assert_equal "$(./app sve)" "$((8 * bytes)) bits"$'\ndone'
    assert_every_register sve
    assert_paths_in_every_mode scalable_across_a_call \
      <<<$'main 1\nmain;scalable_across_a_call 1\nmain;scalable_across_a_call;unaware 3'
  done
}

@test "long double results, variable arguments, another convention and the static chain survive" {
  assert_paths_in_every_mode conventions <<'E'
main 1
main;conventions 1
main;conventions;add 3
main;conventions;pass_on;add 3
main;conventions;chained 3
main;conventions;keep_across_foreign 3
main;conventions;keep_across_foreign;foreign 3
main;conventions;pass_on 3
main;conventions;pass_third 3
main;conventions;pass_third;third 3
main;conventions;turned 3
E
}

@test "errno, the rounding mode and the exception flags survive" {
  assert_paths_in_every_mode modes <<<$'main 1\nmain;modes 1\nmain;modes;harmless 3'
}

# bats test_tags=x86_64
@test "a leaf keeps its red zone, however the stack is aligned" {
  assert_paths_in_every_mode odd_stacks <<<$'main 1\nmain;odd_stacks 1\nmain;odd_stacks;in_red_zone 16'
}

@test "2K of alternate signal stack is enough" {
  assert_paths_in_every_mode small_signal_stack <<'E'
main 1
main;small_signal_stack 1
main;small_signal_stack;on_signal 3
main;small_signal_stack;on_signal;in_red_zone 3
E
}

@test "a backtrace from inside a collector reaches main" {
  compile collector.so support/collectors/backtrace_collector.c -shared -fPIC
  SLED_OPTIONS='mode=itt quiet=1 skip=main' INTEL_ITTNOTIFY_GROUPS=structure \
    INTEL_LIBITTNOTIFY64=$PWD/collector.so ./app conventions >printed
  # Each of the 28 calls begins and ends. At its return, `conventions` has no frame left, unless its
  # sled comes before the instruction, as on AArch64.
  inside=55
  [ "$ARCH" != aarch64 ] || inside=56
  assert_equal "$(grep -c 'conventions main ' printed) $(grep -c '\bmain ' printed)" "$inside 56"
}

# debug OPTIONS COMMAND-FILE
debug() {
  gdb -nx -batch -ex 'set breakpoint pending on' -ex "set environment SLED_OPTIONS=$1" -x "$2" \
    --args ./app modes 2>&1
}

# bats test_tags=native
@test "gdb reaches main from inside a collector, and from each instruction of the recorder" {
  need gdb
  printf '%s\n' 'break task_begin' 'break task_end' run bt c bt c bt c bt c bt >in-collector
  assert_equal "$(under_collector debug mode=itt in-collector | grep -cE '^#.* main \(')" 5
  # The third entry is a plain one. Stubs have no unwind information, so they are left out.
  printf '%s\n' 'break recorder_monotonic_entry' 'ignore 1 2' run 'break read_monotonic' >in-recorder
  for _ in {1..150}; do printf '%s\n' bt nexti; done >>in-recorder
  debug 'mode=trace clock=monotonic' in-recorder >shown
  assert_equal "$(awk '/^#0/ { ours = /recorder_|read_mono/; asked += ours } ours && /^#.* main \(/ { reached++ }
    END { print (asked > 70), asked - reached }' shown)" '1 0'
}
