# Sled's collector as the JIT profiler of programs that know nothing of Sled.

load ../../support/shell/sled
load jit

export SLED_OPTIONS='output=trace.sled quiet=1' INTEL_JIT_PROFILER64=$COLLECTOR

@test "every kind of event from Intel's client reaches the trace" {
  need_intel
  run -0 "$INTEL" 'load 1 0x1000 64 first Class a.js 16:1 64:2' 'v2 2 0x2000 8 second Other b.js 8:3' \
    'v3 3 0x3000 8 third Third c.js' 'inline 1 4 0x1010 4 inlined Inner d.js 4:9' \
    'load 1 0x5000 16 first - -' 'update 1 0x1004 4' 'unload 1' shutdown 'load 5 0x6000 1 - - -'
  assert_equal "$output" ''
  assert_records <<'RECORDS'
load 1000 0x1000 64 first Class a.js 16:1 64:2
load 1001 0x2000 8 second Other b.js 8:3
load 1002 0x3000 8 third Third c.js
load 1003 in 1000 0x1010 4 inlined Inner d.js 4:9
load 1004 0x5000 16 first - -
update 1000 0x1004 4 first - a.js
unload 1000
unload 1004
unload 1003
load 1005 0x6000 1 (unnamed) - -
RECORDS
}

@test "an inlined method may come before its parent" {
  need_intel
  "$INTEL" 'load 1 0x1000 64 outer - -' 'inline 2 3 0x1020 4 inner - -' 'inline 1 2 0x1010 32 middle - -'
  assert_records <<'RECORDS'
load 1000 0x1000 64 outer - -
load 1002 in 1001 0x1020 4 inner - -
load 1001 in 1000 0x1010 32 middle - -
RECORDS
}

@test "what Intel's header says is not accepted is refused, as are unknown ids" {
  need_intel
  run -0 "$INTEL" 'load 1 0 8 f - -' 'load 1 16 0 f - -' 'inline 1 1 16 8 f - -' 'update 1 16 8' 'unload 1'
  assert_equal "$output" "$(printf 'refused argument %s\n' 1 2 3 4 5)"
  assert_records </dev/null
}

# oneDNN is installed only for this machine.
# bats test_tags=native
@test "oneDNN's kernels are those that a plain profiler hears of, in the trace and for perf" {
  need_intel
  need /usr/include/dnnl.h
  export OMP_NUM_THREADS=1
  compile app runtime/jit/onednn.c -ldnnl
  kernels=$(INTEL_JIT_PROFILER64=$PROFILER ./app | awk '/^event 13/ { print $5, $6 }')
  [ -n "$kernels" ]
  JITDUMPDIR=. SLED_OPTIONS+=' perf=jitdump' ./app
  assert_equal "$(records | cut -d' ' -f4,5)" "$kernels"
  assert_equal "$(records jit-*.dump | cut -d' ' -f3,4)" "$kernels"
  assert_contains "$(sledtrace info trace.sled)" "${kernels##* }"
}
