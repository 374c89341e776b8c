#!/usr/bin/env bats
# What each release made still opens whole, runs, and prints as it did. A folder here is named
# VERSION-PROCESSOR, and never changes.

load ../support/shell/sled

SAMPLES=("$BATS_TEST_DIRNAME"/[0-9]*-*)
# By construction: see sample.c.
CALLS='forward 3
give_up 1
leaf 7
main 1
serve 3
worker 1'
PATHS='main 1
main;give_up 1
main;serve 3
main;serve;order 3
main;serve;order;forward 3
main;serve;order;leaf 6
worker 1
worker;leaf 1'
# Release 0.1.0 recorded the end of `forward` at its jump to `leaf`; today's runtime does not.
PATHS_TODAY=${PATHS/order;leaf 6/$'order;leaf 3\nmain;serve;order;forward;leaf 3'}
VALUES='job.kind=GET, job.key="one") = 0.5
job.kind=PUT, job.key="two") = 1
job.kind=GET, job.key=<null>) = 1.5'

unpack() {
  gzip -dc "$1/$2.sled.gz" >"$2.sled"
}

# assert_keeps RELEASED: ./now.json has each of that file's values, in the same place.
assert_keeps() {
  assert_equal "$(jq -c --slurpfile now now.json 'tostream | select(length == 2) |
    . as [$path, $old] | select($now[0] | getpath($path) |
      if $path[-1] == "marks" then startswith($old) else . == $old end | not)' "$1")" ''
}

@test "released maps read, of objects and as YAML, for every processor" {
  for sample in "${SAMPLES[@]}"; do
    assert_equal "$(sledmap --format=csv "$sample/sample.o")" "$(<"$sample/map.csv")"
    assert_equal "$(sledmap --format=yaml "$sample/sample.o")" "$(<"$sample/map.yaml")"
    assert_equal "$(sledmap --format=yaml "$sample/map.yaml")" "$(<"$sample/map.yaml")"
    assert_contains "$(sledmap --verify "$sample/sample.o")" 'in 6 functions'
  done
}

@test "released traces of every kind read whole, with the same figures" {
  for sample in "${SAMPLES[@]}"; do
    for kind in trace profile flight snapshot; do
      echo "$sample $kind"
      unpack "$sample" $kind
      sledtrace info --check $kind.sled >/dev/null
      assert_equal "$(reported_calls 'forward|give_up|leaf|main|serve|worker' $kind.sled)" "$CALLS"
      assert_equal "$(sledtrace report --format=csv $kind.sled | cut -d, -f1-9)" "$(cut -d, -f1-9 "$sample/$kind.csv")"
    done
    assert_call_paths trace.sled <<<"$([[ $sample == */0.1.0-* ]] && echo "$PATHS" || echo "$PATHS_TODAY")"
  done
}

@test "released packed traces, values, waits and requests read whole" {
  need jq
  for sample in "${SAMPLES[@]}"; do
    [[ $sample != */0.1.0-* ]] || continue
    for kind in packed requests; do
      unpack "$sample" $kind
      sledtrace info --check $kind.sled >/dev/null
      assert_equal "$(sledtrace report --format=csv $kind.sled | cut -d, -f1-9)" "$(cut -d, -f1-9 "$sample/$kind.csv")"
    done
    assert_call_paths packed.sled <<<"$PATHS_TODAY"
    # By construction: see requests.cc.
    assert_equal "$(sledtrace tree --calls requests.sled | grep '} work' | grep -oE 'job\.kind.* = [0-9.]+')" "$VALUES"
    sledtrace requests --format=json requests.sled >now.json
    assert_keeps "$sample/requests.json"
    assert_equal "$(jq -r '.kinds[] | "\(.kind) \(.whole)"' now.json | sort | xargs)" 'coroutine 3 followed 3 span 3'
  done
}

@test "JSON keeps every released field and value, and may only gain others" {
  need jq
  for sample in "${SAMPLES[@]}"; do
    unpack "$sample" trace
    for command in info report tree annotations 'slowest serve'; do
      # shellcheck disable=SC2086 # a command and its operand
      sledtrace $command --format=json trace.sled >now.json
      assert_keeps "$sample/${command% *}.json"
    done
  done
}

@test "a released object links and is traced by this runtime" {
  for sample in "$BATS_TEST_DIRNAME"/[0-9]*-"$ARCH"; do
    compile app "$sample/sample.o" -lsled -pthread
    trace args=serve
    assert_call_paths <<<"$PATHS_TODAY"
    assert_equal "$(sledtrace slowest --format=json serve trace.sled |
      jq -r 'map(.argument) | sort | join(" ")')" '1 2 3'
  done
}

@test "a released object's coroutines are followed by this runtime" {
  need jq
  for object in "$BATS_TEST_DIRNAME"/[0-9]*-"$ARCH"/requests.o; do
    "$CXX" "$object" -L"$SLED_BUILD/lib" -lsled -o app
    trace
    assert_equal "$(sledtrace requests --format=json trace.sled | jq '.kinds[] | select(.kind == "coroutine").whole')" 3
  done
}
