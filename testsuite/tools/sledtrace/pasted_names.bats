#!/usr/bin/env bats
# What one command prints, the others accept; and a hung program, read as it hangs.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

# The second call of f begins at a time that needs all nine decimals.
write_calls() {
  write <<<"$1
    events 1 1 0 0 in 1 0 in 2 1234567001 out 2 1234567890 in 2 1234567891 out 2 1234587891
    out 1 2000000000 ending 1 2000000000 0"
}

@test "--from takes the start that slowest and tree print, to the nanosecond" {
  write_calls ''
  local start
  start=$(sledtrace slowest --top=1 f trace.sled | sed -n 's/^at \(.*\) in process.*/\1/p')
  assert_equal "$start" '1.234567891 s'
  assert_contains "$(sledtrace tree --calls trace.sled)" " ${start% s} "
  assert_totals --under=f --from="$start" trace.sled <<<'f,1,20000,20000'
  assert_totals --under=f --from="${start% s}" trace.sled <<<'f,1,20000,20000'
  # shellcheck disable=SC2086 # as if pasted without quotes
  assert_totals trace.sled --from $start --under=f <<<'f,1,20000,20000'
  assert_totals --under=f --to="$start" trace.sled <<<'f,1,889,889'
  for ambiguous in 1.5 400 1,500s; do
    run -2 sledtrace report --from=$ambiguous trace.sled
  done
}

@test "flags take durations, changes and counts as reports and the page print them" {
  write_calls ''
  local took
  took=$(sledtrace slowest --top=1 f trace.sled | sed -n 's/.* took //p')
  for time in "$took" "+$took" "${took/u/µ}" "${took/u/μ}"; do
    assert_totals --under=f --min-time="$time" --top=1,000 trace.sled <<<'f,1,20000,20000'
  done
  run -2 sledtrace report --top=1,00 trace.sled
  write old.sled <<<'events 1 1 0 0 in 2 0 out 2 100 ending 1 100 0'
  write new.sled <<<'events 1 1 0 0 in 2 0 out 2 150 ending 1 150 0'
  read -r lost unit _ _ _ _ change _ < <(sledtrace diff old.sled new.sled | tail -1)
  sledtrace diff --fail-if-slower="$change" --floor="$lost" "$unit" old.sled new.sled
  run -1 sledtrace diff --fail-if-slower=+49.9% --floor="$lost $unit" old.sled new.sled
}

@test "--thread takes a thread as it is printed" {
  for name in 'app' 'io, 2 (a)' $'a\tb\xff'; do
    write_calls "thread 1 100 $name"
    local printed
    printed=$(sledtrace slowest --top=1 f trace.sled | sed -n 's/^at .*, thread \(.*\), in trace.sled/\1/p')
    assert_totals --under=f --thread="$printed" trace.sled <<<'f,2,20889,20889'
    printed=${printed#100 (}
    assert_totals --under=f --thread="${printed%)}" trace.sled <<<'f,2,20889,20889'
  done
}

@test "SLED_OPTIONS takes times and sizes with their spaces" {
  need jq
  echo 'int main(void) { return 0; }' >empty.c
  build empty.c
  for time in '20.0 us' '"20.0 µs"' '+0.000020000 s'; do
    run -0 trace "min_time=$time" 'max_size=1048576 bytes' depth=1,000
    assert_equal "$output" ''
    assert_contains "$(sledtrace info trace.sled)" 'min_time     20.0 us'
  done
  run -0 trace mode=flight 'slow=main@340.9 ms,main@1.00 s' 'buffer=1.5 M' skip=x
  [[ $output != *'bad value'* && $output != *'unknown option'* ]] || fail "$output"
  sledtrace record -o other.sled 'min_time=20.0 us' -- ./app
  assert_contains "$(sledtrace info other.sled)" 'min_time     20.0 us'
}

@test "read live, an open call lasts until now; after a kill, its length is unknown" {
  need jq
  build tools/sledtrace/hang.c
  for mode in trace flight; do
    rm -f hanging trace.sled
    SLED_OPTIONS="mode=$mode output=trace.sled" ./app 3>&- &
    local pid=$! before=${EPOCHREALTIME/./} live killed
    for _ in {1..500}; do [ -e hanging ] || sleep 0.02; done
    sleep 0.3
    live=$(sledtrace slowest --format=json serve trace.sled | jq -r '.[0] | "\(.total_ns) \(.marks)"')
    local most=$(((${EPOCHREALTIME/./} - before + 1000000) * 1000))
    kill -KILL $pid
    wait $pid || true
    assert_equal "${live#* }" unfinished
    ((${live%% *} >= 290000000 && ${live%% *} <= most)) || fail "it is said to have taken $live"
    killed=$(sledtrace slowest --top=1 serve trace.sled)
    assert_contains "$killed" '1. serve took an unknown time'
  done
}
