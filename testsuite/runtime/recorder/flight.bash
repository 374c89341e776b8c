# What the tests of the flight recorder share.

load "${BASH_SOURCE[0]%/*}/../../support/shell/processes"

# fly [OPTION=VALUE…] -- SCENARIO
fly() {
  rm -f trace.sled*
  trace mode=flight "$@"
}

# arguments FUNCTION [TRACE]: of each of its calls, in order.
arguments() {
  sledtrace export --format=chrome "${2:-trace.sled}" 2>/dev/null |
    jq --arg name "$1" '(.traceEvents? // .)[] | select(.name == $name) | .args.argument? // empty | tonumber'
}

# assert_files NAME…: these are the trace and its snapshots.
assert_files() {
  assert_equal "$(echo trace.sled*)" "$*"
}
