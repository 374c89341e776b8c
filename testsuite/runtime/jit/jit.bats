# sled/jit.h, as a JIT profiler and the trace see it.

load ../../support/shell/sled
load jit

export SLED_OPTIONS='output=trace.sled quiet=1'

# Intel's client is built only for this machine.
# bats test_tags=native
@test "a profiler gets from Sled what it gets from Intel's client: parents first, ids from 1000" {
  need_intel
  export INTEL_JIT_PROFILER64=$PROFILER
  unset SLED_OPTIONS
  run -0 "$INTEL" 'load 1000 0x1000 64 outer Class file.js 16:1 64:2' \
    'inline 1000 1001 0x1010 32 middle - -' 'inline 1001 1002 0x1020 8 inner - file.js 8:30' \
    'load 1003 0x2000 4 (unnamed) - -' 'unload 1002' 'unload 1001' 'unload 1000' 'unload 1003'
  assert_equal "${#lines[@]}" 9
  assert_equal "$(drive "${BATCH[@]}" register 'unregister 0 2 2 0xffffffffffffffff')" "$output"
}

@test "a profiler that is off is sent nothing, and one that is missing or is none is reported" {
  need_intel
  assert_equal "$(PROFILER_OFF=1 INTEL_JIT_PROFILER64=$PROFILER drive 'code 1 16 1 f')" Initialize
  INTEL_JIT_PROFILER64=libm.so.6 run -0 drive 'code 1 16 1 f' 'code 2 32 1 g'
  assert_equal "$output" "sled: cannot load the profiler in INTEL_JIT_PROFILER64: it lacks Initialize or NotifyEvent; correct or unset it"
  INTEL_JIT_PROFILER64=/missing.so run -0 drive 'code 1 16 1 f'
  assert_contains "$output" "/missing.so: cannot open"
  assert_records <<<'load 1000 0x10 1 f - -'
}

@test "the trace has each method once, also when the profiler is Sled's collector by any name" {
  cp "$COLLECTOR" renamed.so
  for named in '' "$COLLECTOR" "$PWD/renamed.so"; do
    rm -f trace.sled
    [ -z "$named" ] || SLED_OPTIONS=''
    INTEL_JIT_PROFILER64=$named drive "${BATCH[@]}" 'encode bytes' 'decode bytes' 'unregister 1 1'
    [ -z "$named" ] || mv jit-driver.*.sled trace.sled
    assert_records <<'RECORDS'
load 1000 0x1000 64 outer Class file.js 16:1 64:2
load 1001 in 1000 0x1010 32 middle - -
load 1002 in 1001 0x1020 8 inner - file.js 8:30
load 1003 0x2000 4 (unnamed) - -
unload 1001
unload 1002
RECORDS
  done
}

@test "a range unloads each id in it once, however large it is" {
  drive 'code 5 16 1 a' 'code 6 32 1 b' 'code 6 48 1 c' 'code 7 64 1 d' 'code 0xffffffffffffffff 80 1 e' \
    'unregister 5 0 0 5' 'unregister 6 1 6 1' 'unregister 8 0xffffffffffffffff' \
    'unregister 0 0xffffffffffffffff'
  assert_equal "$(records | grep unload | xargs)" \
    'unload 1001 unload 1002 unload 1004 unload 1000 unload 1003'
}

@test "info shows the methods inlined into an unloaded one as unloaded too" {
  need jq
  drive "${BATCH[@]}" register 'unregister 0x100000000 1'
  assert_equal "$(sledtrace info --format=json trace.sled |
    jq -r '[.[0].jit_methods[] | select(.unload_ns) | .name] | join(" ")')" 'outer middle inner'
}

@test "a later trace, and a forked child's, begin with the methods that are alive" {
  unset SLED_OPTIONS
  child=$(drive "${BATCH[@]}" register 'unregister 0 1' 'start output=trace.sled quiet=1' \
    'unregister 0x100000000 1' fork pid 'code 9 0x3000 1 child' exit \
    'code 9 0x4000 1 parent' stop 'start output=second.sled quiet=1')
  assert_records <<'RECORDS'
load 1000 0x1000 64 outer Class file.js 16:1 64:2
load 1003 0x2000 4 (unnamed) - -
load 1001 in 1000 0x1010 32 middle - -
unload 1000
unload 1001
load 1004 0x4000 1 parent - -
RECORDS
  assert_records "trace.sled.$child" <<<$'load 1003 0x2000 4 (unnamed) - -\nload 1004 0x3000 1 child - -'
  assert_records second.sled <<<$'load 1003 0x2000 4 (unnamed) - -\nload 1004 0x4000 1 parent - -'
}

@test "methods that threads register while a trace starts are in it exactly once" {
  SLED_OPTIONS='' "$(made crowd crowd.c -lsled)" race
  assert_equal "$(records | cut -d' ' -f2 | sort -n)" "$(seq 1000 2999)"
}

@test "an unsound batch is refused whole, with the cause" {
  sound='method 1 16 1 0 0 0 0'
  run -0 drive "$sound" 'string f' 'method 2 32 1 2 0 0 0' register \
    "$sound" 'method 2 32 1 0 0 0xffffffff 0' register "$sound" 'method 2 32 1 0 0 0 3' register \
    "$sound" 'method 2 32 1 0 0 0 2' 'encode file' register \
    "$sound" 'method 2 32 1 0 0 0 3' 'method 3 32 1 0 0 0 4' 'method 4 32 1 0 0 0 3' register \
    "$sound" 'method 2 32 0x100000000 0 0 0 0' register 'method 2 0xffffffffffffffff 2 0 0 0 0' register
  assert_equal "$output" "EINVAL: method 2: its name is string 2, but the batch has only 1
EINVAL: method 2: its source file is string 4294967295, but the batch has only 0
EINVAL: method 2: its parent is method 3, but the batch has only 2
EINVAL: method 2 is inlined into itself: its parents form a cycle
EINVAL: method 2 is inlined into itself: its parents form a cycle
EINVAL: method 3 is inlined into itself: its parents form a cycle
E2BIG: method 2 has 4294967296 bytes of code; the limit is 4294967295
EINVAL: method 1 runs past the last address"
  assert_records </dev/null
}

@test "a long chain of parents is taken, a long name is cut, and a batch past a limit is refused" {
  SLED_OPTIONS='' run -0 "$(made crowd crowd.c -lsled)"
  assert_equal "$(sort <<<"$output")" "$(
    sort <<'LINES'
E2BIG: the batch has 1048577 methods; split it into at most 1048576
EINVAL: method 1 is inlined into itself: its parents form a cycle
registered
E2BIG: the methods' lines and names pass 256M; split the batch
E2BIG: method 1 has 1048577 lines; the limit is 1048576
registered
sled: sled_jit_register: the batch's size or method_size is too small; make it with SLED_JIT_BATCH
LINES
  )"
  assert_equal "$(records | awk '{ print $2, length($5) }')" '201000 65535'
}

# LLVM is installed only for this machine.
# bats test_tags=native
@test "the wire format is LLVM's, byte for byte in both directions, and no shorter prefix decodes" {
  need /usr/include/llvm-19/llvm/ExecutionEngine/Orc/Shared/VTuneSharedStructs.h
  "$(made orc orc.cc -std=c++17 -isystem /usr/include/llvm-19 -isystem /usr/include/llvm-c-19 -lLLVM-19 -lsled)"
}

@test "damaged bytes are refused with their place, and a hostile count at once" {
  perl -e 'print pack "Q*", ~0, 0' >methods
  perl -e 'print pack "Q*", 1, 1 << 61, (0) x 6' >lines
  perl -e 'print pack "Q*", 0, 1, ~0' >characters
  perl -e 'print pack "Q*", 0, 0, 0' >longer
  perl -e 'print pack "Q5 L4 Q", 1, 0, 16, 1, 0, 0, 0, 0, 1, 0' >cycle
  head -c 60 cycle >shorter
  run -0 drive 'decode '{methods,lines,characters,longer,cycle,shorter} 'decode-unloads '{methods,longer}
  assert_equal "$output" "EINVAL: truncated or damaged: byte 0 counts 18446744073709551615 methods, but only 8 bytes follow
EINVAL: truncated or damaged: byte 8 counts 2305843009213693952 lines, but only 48 bytes follow
EINVAL: truncated or damaged: byte 16 counts 18446744073709551615 characters, but only 0 bytes follow
EINVAL: the encoding ends at byte 16, but 24 bytes were given
EINVAL: method 1 is inlined into itself: its parents form a cycle
EINVAL: truncated at byte 60, in a count
EINVAL: truncated or damaged: byte 0 counts 18446744073709551615 ranges, but only 8 bytes follow
EINVAL: the encoding ends at byte 8, but 24 bytes were given"
  assert_records </dev/null
}

@test "the header is clean C and C++, links statically, and with SLED_DISABLE leaves nothing" {
  strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -I"$ROOT/runtime/include")
  source=$TESTSUITE/runtime/jit/every_call.c
  for language in c c++; do
    "$CC" -x $language "${strict[@]}" "$source" -L"$SLED_BUILD/lib" -lsled -static -o app
    ./app
    assert_equal "$(records | cut -d' ' -f1,2,5 | xargs)" 'load 1000 f load 1001 g unload 1000 unload 1001'
    "$CC" -x $language "${strict[@]}" "$source" -DSLED_DISABLE -O2 -c -o disabled.o
    "$CC" -x $language -O2 -c -o empty.o - <<<'int main(void) { return 0; }'
    assert_equal "$(objdump -dr disabled.o | tail -n +3)" "$(objdump -dr empty.o | tail -n +3)"
    assert_equal "$(nm -j disabled.o)" main
  done
}
