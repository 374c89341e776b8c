# What every bats file shares. Each test runs in an empty folder of its own.
# shellcheck disable=SC2034 # the tests use these variables

bats_require_minimum_version 1.5.0

TESTSUITE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
ROOT=$(dirname "$TESTSUITE")
: "${SLED_BUILD:=$ROOT/build}" "${CC:=gcc}" "${CXX:=g++}"
PLUGIN=$SLED_BUILD/lib/sled.so
export PATH=$SLED_BUILD/bin:$PATH
export LD_LIBRARY_PATH=$SLED_BUILD/lib LIBRARY_PATH=$SLED_BUILD/lib
unset SLED_OPTIONS INTEL_LIBITTNOTIFY64 INTEL_ITTNOTIFY_GROUPS INTEL_JIT_PROFILER64

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

fail() {
  printf '%s\n' "$*" >&2
  return 1
}

# lacking WHAT: skips the test, except in CI, where everything must be installed.
lacking() {
  if [ -n "${CI:-}" ]; then fail "needs $1"; else skip "needs $1"; fi
}

# need COMMAND-OR-PATH…
need() {
  local tool
  for tool; do
    [[ $tool == /* && -e $tool ]] || command -v "$tool" >/dev/null || lacking "$tool"
  done
}

# compile OUTPUT SOURCE [FLAG…]: at -O2, with no plugin. SOURCE is here or under testsuite/.
compile() {
  local product=$1 source=$2 compiler=$CC
  shift 2
  [ -e "$source" ] || source=$TESTSUITE/$source
  [[ $source != *.cc ]] || compiler=$CXX
  "$compiler" -O2 -I"$TESTSUITE/lib" "$source" "$@" -o "$product"
}

# build SOURCE [FLAG…]: makes ./app with the plugin.
build() {
  compile app "$1" -fplugin="$PLUGIN" "${@:2}"
}

# trace [OPTION=VALUE…] [-- ARGUMENT…]: runs ./app into ./trace.sled.
trace() {
  local options="mode=trace output=trace.sled quiet=1"
  while [ $# -gt 0 ] && [ "$1" != -- ]; do
    options+=" $1"
    shift
  done
  SLED_OPTIONS=$options ./app "${@:2}"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
  [ "$1" = "$2" ] || {
    diff -u --label expected --label actual <(printf '%s\n' "$2") <(printf '%s\n' "$1") | head -60 >&2
    return 1
  }
}

# assert_contains TEXT PART
assert_contains() {
  [[ $1 == *"$2"* ]] || fail "expected '$2' in: $1"
}

# call_paths [TRACE…]: each call path with its number of calls, sorted.
call_paths() {
  sledtrace export --format=folded --weight=calls "${@:-trace.sled}" | LC_ALL=C sort
}

# assert_call_paths [TRACE…] <<PATHS
assert_call_paths() {
  assert_equal "$(call_paths "$@")" "$(LC_ALL=C sort)"
}
