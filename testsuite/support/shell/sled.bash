# What every bats file shares. Each test runs in an empty folder of its own.
# shellcheck disable=SC2034,SC2119,SC2120 # the tests use these variables, and pass the arguments

bats_require_minimum_version 1.8.0

TESTSUITE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
ROOT=$(dirname "$TESTSUITE")
: "${SLED_BUILD:=$ROOT/build}" "${CC:=gcc}" "${CXX:=g++}"
PLUGIN=$SLED_BUILD/lib/sled.so
export PATH=$SLED_BUILD/bin:$PATH
export LD_LIBRARY_PATH=$SLED_BUILD/lib LIBRARY_PATH=$SLED_BUILD/lib
unset SLED_OPTIONS INTEL_LIBITTNOTIFY64 INTEL_ITTNOTIFY_GROUPS INTEL_JIT_PROFILER64

# SLED_TARGET is set where programs run under emulation. Tests tagged `native` do not run there, and
# those tagged with a processor's name run only for it (run-test).
: "${SLED_TARGET:=}" "${HOST_CC:=$CC}"
ARCH=${SLED_TARGET%%-*}
: "${ARCH:=$HOSTTYPE}"
for tool in ${SLED_TARGET:+addr2line ar ld nm objcopy objdump readelf size strip}; do
  eval "$tool() { command $SLED_TARGET-$tool \"\$@\"; }"
done

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# In hundredths of a second: how long a virtual machine's host has kept its processors from it.
read_stolen_time() {
  read -r _ _ _ _ _ _ _ _ "$1" _ </proc/stat
}
read_stolen_time STOLEN_BEFORE

# No program can tell that time from its own, so a test that failed meanwhile says so and runs again.
# Not in stress/, where a rare failure is the finding.
excuse_stolen_time() {
  local stolen
  read_stolen_time stolen
  if [[ -z ${BATS_TEST_COMPLETED:-} && $BATS_TEST_FILENAME != */stress/* ]] && ((stolen > STOLEN_BEFORE)); then
    echo "# failed while the host took $((10 * (stolen - STOLEN_BEFORE))) ms: $BATS_TEST_DESCRIPTION" >&3
    BATS_TEST_RETRIES=2
  fi
}

teardown() {
  excuse_stolen_time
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

# from_gcc VERSION WORD: prints WORD if the compiler is that version or later.
from_gcc() {
  local version
  version=$("$CC" -dumpversion)
  ((${version%%.*} < $1)) || printf '%s\n' "$2"
}

# compile OUTPUT SOURCE [FLAG…]: at -O2, with no plugin. SOURCE is here or under testsuite/.
compile() {
  local product=$1 source=$2 compiler=$CC
  shift 2
  [ -e "$source" ] || source=$TESTSUITE/$source
  [[ $source != *.cc ]] || compiler=$CXX
  # A cross compiler ignores LIBRARY_PATH.
  "$compiler" -O2 -I"$TESTSUITE/support/include" -I"$ROOT/runtime/include" "$source" "$@" -L"$SLED_BUILD/lib" -o "$product"
}

# build SOURCE [FLAG…]: makes ./app with the plugin.
build() {
  compile app "$1" -fplugin="$PLUGIN" "${@:2}"
}

# Leaves out exactly the lines that quiet=1 would. The environment is meant for the program.
drop_routine_lines() (
  exec -c sed -uE -e '/^sled: the trace is in .*; read it with sledtrace report$/d' \
    -e '/^sled: a snapshot is in /d' -e '/^sled: .* took .*; the snapshot is in /{/, but /!d}' \
    -e "/^sled: tracing took much of this run's time, /d"
)

# with_options OPTIONS COMMAND…: runs it with those as SLED_OPTIONS. Tests leave quiet= at its default,
# so that the code at exit runs; a test that captures standard error gets it without the routine
# lines, unless it names quiet= itself.
with_options() {
  local -x SLED_OPTIONS=$1
  shift
  if [[ $SLED_OPTIONS == *quiet=* || ! -e /dev/fd/2 || /dev/fd/2 -ef ${BATS_OUT:-} ]]; then
    "$@"
  elif [ /dev/fd/1 -ef /dev/fd/2 ]; then
    (set -o pipefail && "$@" 2>&1 | drop_routine_lines)
  else
    (set -o pipefail && "$@" 2>&1 >&9 9>&- | drop_routine_lines >&2) 9>&1
  fi
}

# trace [OPTION=VALUE…] [-- ARGUMENT…]: runs ./app into ./trace.sled.
trace() {
  local options="mode=trace output=trace.sled"
  while [ $# -gt 0 ] && [ "$1" != -- ]; do
    options+=" $1"
    shift
  done
  with_options "$options" ./app "${@:2}"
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

# strict_collector [old]: prints the path of strict_collector.c's library, built once a run.
strict_collector() {
  local library=$BATS_RUN_TMPDIR/strict-${1:-new}.so style=-UOLD_STYLE
  [ "${1:-}" != old ] || style=-DOLD_STYLE
  [ -e "$library" ] ||
    compile "$library" support/collectors/strict_collector.c "$style" -shared -fPIC -Wl,-z,nodelete,-z,now || return
  echo "$library"
}

# under_collector COMMAND…: runs it with the strict collector named; STRICT_STYLE=old picks that
# handshake. Each process reports to ./collected.PID. strict_collector.c lists the other settings.
under_collector() {
  local library
  library=$(strict_collector "${STRICT_STYLE:-new}") || return
  [ "${STRICT_STYLE:-}" != old ] || local -x INTEL_ITTNOTIFY_GROUPS=${INTEL_ITTNOTIFY_GROUPS-structure}
  rm -f collected.*
  INTEL_LIBITTNOTIFY64=$library STRICT_OUTPUT=$PWD/collected "$@"
}

# collect [OPTION=VALUE…] [-- ARGUMENT…]: as `trace`, but in mode=itt, to the strict collector.
collect() {
  local options="mode=itt"
  while [ $# -gt 0 ] && [ "$1" != -- ]; do
    options+=" $1"
    shift
  done
  under_collector with_options "$options" ./app "${@:2}"
}

# collected [FILE…]: what the collector reported, demangled and sorted.
collected() {
  [ $# -gt 0 ] || set -- collected.*
  cat "$@" | c++filt | LC_ALL=C sort
}

# assert_collected [FILE…] <<PATHS: a task left open is a line `open main;f`.
assert_collected() {
  assert_equal "$(collected "$@")" "$(LC_ALL=C sort)"
}

# What .ci/setup downloads.
: "${ITTAPI:=$ROOT/downloads/ittapi}"
NODE_MODULES=$ROOT/downloads/node_modules

# compile_on_intel_client OUTPUT SOURCE [FLAG…]. The library is for this machine, so under emulation
# plain_client.c stands in; a test in which Intel's client is the judge is `native`.
compile_on_intel_client() {
  local client=("$ITTAPI/lib/libittnotify.a")
  need "${client[0]}"
  if [ -n "$SLED_TARGET" ]; then
    compile "$@" -isystem "$ITTAPI/include" -c
    client=("$TESTSUITE/support/collectors/plain_client.c"
      -DITT_FUNCTIONS="$(nm -uj "$1" | sed -nE 's/^__itt_(.*)_ptr__3_0$/X(\1)/p' | xargs)")
  fi
  compile "$@" -isystem "$ITTAPI/include" "${client[@]}" -pthread -ldl
}

# in_speedscope CHROME-JSON: writes the rows that the viewer displays to ./shown.
in_speedscope() {
  need node chromium "$NODE_MODULES/speedscope" "$NODE_MODULES/playwright-core"
  NODE_PATH=$NODE_MODULES node "$TESTSUITE/support/viewers/speedscope.js" "$1" >shown
}

# reported_calls REGEX [TRACE…]: `NAME CALLS` for the matching rows of the report, sorted.
reported_calls() {
  sledtrace report --format=csv "${2:-trace.sled}" "${@:3}" |
    awk 'NR == 1 { marked = /,marks$/; next } marked { sub(/,([a-z ]*|"[a-z, ]*")$/, "") } 1' |
    sed -E 's/^"?(.*[^"])"?,([0-9]+)(,[0-9]*){7}$/\1 \2/' | grep -E "^($1) [0-9]+$" | LC_ALL=C sort
}

# Each way that the recorder can run, as an option for `trace`. The default ring holds about 250,000
# calls.
RECORDERS=(clock=auto clock=monotonic mode=flight mode=profile)

# assert_paths_in_every_mode [ARGUMENT…] <<PATHS: ./app makes these calls, and prints what it does
# unpatched, for each of RECORDERS and for a hostile collector.
assert_paths_in_every_mode() {
  local paths unpatched traced recorder
  paths=$(cat)
  unpatched=$(./app "$@")
  for recorder in "${RECORDERS[@]}"; do
    echo "with $recorder"
    traced=$(trace "$recorder" -- "$@")
    assert_equal "$traced" "$unpatched"
    assert_call_paths <<<"$paths"
    sledtrace info --check trace.sled >/dev/null
  done
  traced=$(STRICT_MANNER=hostile collect -- "$@")
  assert_equal "$traced" "$unpatched"
  assert_collected <<<"$paths"
}
