# What the tests of reading and recording values share.

load "${BASH_SOURCE[0]%/*}/../../support/shell/sled"
load "${BASH_SOURCE[0]%/*}/../../support/shell/scenarios"

# values_of FUNCTION [TRACE]: `NAME=VALUE…` for each of its calls, sorted.
values_of() {
  sledtrace slowest --format=json --top=10000 "$1" "${2:-trace.sled}" |
    jq -r '.[] | [.values[]? | "\(.name)=\(.shown)"] | join(" ")' | LC_ALL=C sort
}

# assert_values FUNCTION [TRACE] <<CALLS
assert_values() {
  assert_equal "$(values_of "$@")" "$(LC_ALL=C sort)"
}

# record SCENARIO OPTION…: which must run to its end, and leave a sound trace.
record() {
  rm -f trace.sled*
  trace "${@:2}" -- "$1" >printed
  assert_equal "$(tail -1 printed)" 'done'
  sledtrace info --check trace.sled >/dev/null
}
