# For files whose tests each run one scenario of a program that includes scenario.h.

# build_scenarios SOURCE [FLAG…]: in setup_file.
build_scenarios() {
  cd "$BATS_FILE_TMPDIR" && build "$@" -rdynamic -pthread
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/app" .
}

# in_every_mode CHECK ARGUMENT…: runs ./app in each mode, and then `CHECK MODE` with what it printed
# in ./printed and its call paths in ./paths.
in_every_mode() {
  local recorder
  for recorder in "${RECORDERS[@]}"; do
    echo "with $recorder"
    trace "$recorder" -- "${@:2}" >printed
    sledtrace info --check trace.sled >/dev/null
    call_paths >paths
    "$1" trace
  done
  STRICT_MANNER=hostile collect -- "${@:2}" >printed
  collected collected.* >paths
  "$1" itt
}

# calls_of NAME: how many calls in ./paths are of that function.
calls_of() {
  awk -v name="$1" '$1 ~ "(^|;)" name "$" { calls += $2 } END { print calls + 0 }' paths
}
