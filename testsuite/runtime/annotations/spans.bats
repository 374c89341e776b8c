# Spans: work that begins on one thread and ends on another.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load annotations
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/annotations/spans.cc -lsled
}

@test "an end closes the span of its name and key, on any thread" {
  to_recorder cross
  assert_equal "$(annotations)" 'overlapped_begin,net,request,,,
overlapped_begin,net,queued,,,
overlapped_end,net,request,,,
overlapped_end,net,queued,,,
overlapped_begin,net,moved,,,
overlapped_end,net,moved,,,'
}

@test "a collector gets overlapped tasks, with an id for each name and key" {
  under_recording ./app cross
  assert_equal "$(recorded_calls | awk -F'id=|\\.' '{ if (!($2 in seen)) seen[$2] = ++names; print $1 seen[$2], $3 }')" \
    '1 overlapped_begin net request 1 7
1 overlapped_begin net queued 2 7
2 overlapped_end net 1 7
1 overlapped_end net 2 7
1 overlapped_begin net moved 3 8
3 overlapped_end net 3 8'
}

@test "every reader says that an event or a task was ended on another thread" {
  to_recorder misuse 2>/dev/null
  for command in report tree annotations 'export --format=chrome -o out.json'; do
    # shellcheck disable=SC2086
    run -0 --separate-stderr sledtrace $command trace.sled
    assert_contains "$stderr" '1 event seems to have been begun on one thread and ended on another'
    assert_contains "$stderr" '1 task seems to have been begun on one thread and ended on another'
    assert_contains "$stderr" 'use sled_span_begin and sled_span_end'
  done
}

@test "slow= names a span, whose length is known though the ring has lost its begin" {
  run -0 --separate-stderr trace mode=flight 'slow=req*@500ms' buffer=64K quiet=0 -- slow
  assert_contains "$stderr" 'span request took '
  [[ $stderr != *'matched no function'* ]]
  assert_equal "$(echo trace.sled.snap*)" trace.sled.snap1
  assert_equal "$(sledtrace info --format=json trace.sled.snap1 |
    jq -c '.[0] | [.trigger, .slow_span, .slow_time_ns > 600e6]')" '["slow span","request",true]'
  assert_equal "$(sledtrace annotations trace.sled.snap1 2>/dev/null | grep -o 'overlapped[_a-z]*' | head -1)" overlapped
  for command in slowest requests; do
    assert_equal "$(sledtrace $command --format=json trace.sled.snap1 2>/dev/null |
      jq -c 'if type == "array" then . else .requests end | .[0] |
        [.key, .total_ns > 600e6, .marks, .pieces[-1].function]')" \
      '["2",true,"pieces may be missing","finish(unsigned long)"]'
  done
}

@test "spans that never end are given up with a warning, and later ones are still watched" {
  run -0 --separate-stderr trace mode=flight 'slow=request@500ms' -- leak
  assert_equal "$(grep -c 'slow= has no room for more open spans' <<<"$stderr")" 1
  run -0 --separate-stderr sledtrace info trace.sled.snap1
  assert_contains "$output$stderr" 'slow= has no room for more open spans'
}
