#!/usr/bin/env bats
# A ScopedTask that is held across co_await keeps its own time.
# shellcheck disable=SC2154 # run sets $stderr

load ../annotations/annotations

FLAGS=(-std=c++20 -O1 -pthread -lsled)

setup_file() {
  cd "$BATS_FILE_TMPDIR" && build runtime/coroutines/cxx20/tasks.cc "${FLAGS[@]}"
}

setup() {
  cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR/app" app
}

# assert_only_long_is_long OTHER…: the program sleeps for 200 ms in `long`, and outside the others.
# So however slowly it runs, they are over before the last 200 ms of `long`, or begin after them.
assert_only_long_is_long() {
  local other
  sledtrace report --format=json trace.sled >rows 2>said
  assert_equal "$(grep -v 'a flight recording holds' said)" ''
  for other; do
    jq -e --arg other "$other" 'map({(.function): .}) | add |
      .long.calls == 1 and .[$other].calls == 1 and .long.max_ns > 199e6 and .[$other].max_ns < .long.max_ns' rows
  done
}

# The tasks of the trace's call paths, and `work` under them.
task_paths() {
  call_paths | grep -E 'work[(][)] [0-9]+$' | sed -E 's/[^;]*[(][^;]*;|main;//g; s/[()]//g' |
    awk '{ calls[$1] += $2 } END { for (path in calls) print path, calls[path] }' | LC_ALL=C sort
}

@test "two that take turns keep their own times and metadata, traced or not" {
  local options
  for options in mode=trace mode=flight only=main; do
    trace "$options" -- turns
    assert_only_long_is_long brief
    assert_equal "$(annotations | grep ^metadata | cut -d, -f3,5,6 | xargs)" \
      'of,brief,brief number,brief,-7 of,long,long number,long,-7'
  done
  trace -- blocks
  assert_only_long_is_long brief
}

@test "slowest and the timeline give it the same time as the report" {
  local ns
  trace -- turns
  ns=$(sledtrace report --format=json trace.sled | jq '.[] | select(.function == "long") | .max_ns')
  assert_equal "$(sledtrace slowest --format=json long trace.sled | jq '.[0].total_ns')" "$ns"
  assert_equal "$(sledtrace export --format=chrome trace.sled |
    jq '[.traceEvents[] | select(.name == "long") | .ts] | (max - min) * 1000 | round')" "$ns"
}

@test "where only some of one name are held, slowest says that it leaves those out" {
  trace -- mixed
  run -0 --separate-stderr sledtrace slowest either trace.sled
  assert_contains "$stderr" "tasks held across co_await, are left out: 1; 'sledtrace requests' lists them"
}

@test "it neither ends a task on the stack nor is ended by one" {
  local options
  for options in mode=trace only=work; do
    trace "$options" -- others
    assert_only_long_is_long before after
    assert_equal "$(task_paths)" 'after;work 1'
  done
}

@test "in a pool each ends on whatever thread, and those between two suspensions still nest" {
  local options
  for options in mode=trace only=work; do
    trace "$options" -- pool
    run -0 --separate-stderr sledtrace annotations --format=csv trace.sled
    assert_equal "$stderr" ''
    assert_equal "$(cut -d, -f4,6 <<<"$output" | sed 1d | LC_ALL=C sort | uniq -c | xargs)" \
      '5000 overlapped_begin,whole 5000 overlapped_end,whole 15000 task_begin,step 15000 task_end,step'
    assert_equal "$(task_paths)" 'step;work 15000'
  done
}

@test "one on the heap nests as it always has" {
  trace -- heap
  assert_equal "$(task_paths)" $'next;work 1\nouter;inner;work 1'
  assert_equal "$(annotations | grep ^metadata)" 'metadata,default,number,task,outer,1'
}

@test "a collector gets overlapped tasks, each with its own id" {
  under_recording ./app turns
  assert_equal "$(recorded_calls | awk -F' id=' '{ if (!($2 in seen)) seen[$2] = ++ids; print $1, seen[$2] }')" \
    '1 overlapped_begin default brief 1
1 overlapped_begin default long 2
1 metadata default of 5 text brief 1
1 metadata default number 1 s64 -7 1
1 overlapped_end default 1
1 metadata default of 4 text long 2
1 metadata default number 1 s64 -7 2
1 overlapped_end default 2'
  under_recording ./app others
  assert_equal "$(recorded_paths)" $'after 1\nbefore 1'
}

@test "with the headers of 0.1.0, whose ends name no task, readers say that times may be swapped" {
  rm app
  "$CXX" -fplugin="$PLUGIN" -I"$TESTSUITE/support/include" -I"$TESTSUITE/compat/interface-0.1.0/include" \
    "$BATS_TEST_DIRNAME/cxx20/tasks.cc" -L"$SLED_BUILD/lib" "${FLAGS[@]}" -o app
  trace -- turns
  run -0 --separate-stderr sledtrace report trace.sled
  assert_contains "$stderr" "so it may show another task's time"
}
