# What the tests of JIT code share. The programs' first lines say what their arguments mean.
# shellcheck disable=SC2034 # the tests use these variables

COLLECTOR=$SLED_BUILD/lib/libsled-collector.so

# made NAME SOURCE [FLAG…]: prints the path of a program in runtime/jit/, built once a run.
made() {
  local product=$BATS_RUN_TMPDIR/jit-$1
  [ -e "$product" ] || compile "$product" "runtime/jit/$2" -O0 -D_GNU_SOURCE "${@:3}" || return
  echo "$product"
}

drive() {
  "$(made driver driver.c -lsled -lm)" "$@"
}

need_intel() {
  need "$ITTAPI/lib/libittnotify.a"
  INTEL=$BATS_RUN_TMPDIR/jit-intel
  [ -e "$INTEL" ] || compile_on_intel_client "$INTEL" runtime/jit/intel.c -O0 -D_GNU_SOURCE
  PROFILER=$(made profiler.so profiler.c -isystem "$ITTAPI/include" -shared -fPIC -lm)
}

# records [TRACE-OR-JITDUMP]
records() {
  python3 "$TESTSUITE/runtime/jit/dump.py" "${1:-trace.sled}"
}

# assert_records [TRACE] <<RECORDS
assert_records() {
  assert_equal "$(records "$@")" "$(cat)"
  sledtrace info --check "${1:-trace.sled}" >/dev/null
}

# Three methods, each listed before the one that it is inlined into, and one that stands alone.
BATCH=('string outer' 'string middle' 'string inner' 'string Class' 'string file.js'
  'method 0 0x1020 8 3 0 5 2 8:30'
  'method 1 0x1010 32 2 0 0 3'
  'method 0x100000000 0x1000 64 1 4 5 0 16:1 64:2'
  'method 0xffffffffffffffff 0x2000 4 0 0 0 0')
