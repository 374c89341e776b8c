#!/usr/bin/env bats
# The recorder's stalls count in no call: in written traces, and in those of a real program.

load ../../support/shell/sled
load ../../support/shell/written_traces

# The first f is stalled for 300 ns in g and 100 ns by itself. The second is the slower.
write_stalled() {
  write <<'TRACE'
events 1 1 0 0  in 1 0
  in 2 10 in 3 20 stall 325 300 1 out 3 330 stall 435 100 2 out 2 440
  in 2 450 in 3 460 out 3 470 out 2 490
  out 1 500
ending 1 500 0
TRACE
}

# info_field NAME
info_field() {
  sledtrace info --format=json trace.sled | jq ".[0].$1"
}

@test "stalls are in no total or self time, and info sums them" {
  need jq
  write_stalled
  assert_totals <<'ROWS'
main,1,100,30
f,2,70,50
g,2,20,20
ROWS
  assert_equal "$(info_field stalls) $(info_field stalled_ns)" "3 400"
}

@test "slowest ranks calls without their stalls, and states those" {
  write_stalled
  run -0 sledtrace slowest f trace.sled
  assert_equal "$(grep -E 'took|stalled' <<<"$output")" "1. f took 40 ns
2. f took 30 ns
the recorder stalled it for a further 400 ns"
}

@test "single calls keep their true starts and ends" {
  write_stalled
  assert_prints tree --calls --to=445ns trace.sled <<'TEXT'
         seconds      total  function
process 100, thread 100 (app)
     0.000000000             main {
     0.000000010               f {
     0.000000020      10 ns      g  (+300 ns stalled by the recorder)
     0.000000440      30 ns    } f  (+400 ns stalled by the recorder)
     0.000000445      45 ns  } main  [unfinished]  (+400 ns stalled by the recorder)
TEXT
}

@test "a call that is cut down has the stalls in its range, those of hidden callees too" {
  need jq
  write_stalled
  sledtrace export --format=chrome --from=225ns --depth=2 -o cut.json trace.sled
  assert_equal "$(jq -c '.. | objects | select(.args.stalled_ns?) | [.name, .args.stalled_ns, .args.parked_ns]' cut.json)" \
    '["f",200,0]
["main",200,0]'
}

@test "a stall that claims too much takes only the time since the previous event" {
  write <<<'events 1 1 0 0  in 1 0 in 2 10 stall 30 999 1 out 2 35 out 1 40  ending 1 40 0'
  assert_totals <<'ROWS'
main,1,20,15
f,1,5,5
ROWS
}

@test "min_time drops a call that only a stall made long, and keeps the stall" {
  need jq
  write <<'TRACE'
min_time 50 buffer 1 1 0 0  in 1 0 stall 110 100 1
  in 2 120 stall 325 200 1 in 3 330 stall 635 300 1 out 3 640 out 2 650
  in 4 660 stall 1070 400 1 out 4 1110
  out 1 1200
ending 1 1200 0
TRACE
  assert_totals <<'ROWS'
main,1,200,150
h,1,50,50
ROWS
  assert_equal "$(info_field stalls) $(info_field stalled_ns)" "4 1000"
}

# 200,002 events take 8 buffers of a page, 32 KB and then 256 KB. With 64 KB as the largest they take
# 26, and 25 if all are that large.
@test "a real program has a stall for each buffer, in every mode, and no call is charged for it" {
  need jq
  local row options
  build tools/sledtrace/equal_calls.c
  for row in mode=trace:8 'mode=flight buffer=4M:26' mode=profile:26 'mode=trace min_time=1ms:26' \
    'mode=flight min_time=1ms:25'; do
    options=${row%:*}
    rm -f trace.sled
    trace "$options" 'only=step*'
    sledtrace info --check trace.sled
    assert_equal "$options:$(info_field stalls)" "$row"
    [[ $options == *min_time* ]] || assert_equal "$(reported_calls step)" "step 100000"
    # The first stall comes before `steps`, and all the others within it.
    [[ $options == *profile* ]] ||
      sledtrace slowest --format=json steps trace.sled |
      jq -e ".[0].stalled_ns | . > 0 and . < $(info_field stalled_ns)"
  done
}

@test "a profile's totals leave out its stalls" {
  need jq
  build tools/sledtrace/equal_calls.c
  trace mode=profile 'only=step*'
  sledtrace report --format=json trace.sled | jq -e "
    (map(.self_ns) | add) as \$self | .[0] | .function == \"steps\" and (.total_ns - \$self | fabs) < 5
    and (.total_ns - .max_ns | fabs) < 5
    and .total_ns + $(info_field stalled_ns) <= $(info_field duration_ns)"
}
