#!/usr/bin/env bats
# What the viewers and the page make of a trace with waits.
# shellcheck disable=SC2016 # the quotes hold JavaScript
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces
load ../sledtrace/waits
load export

@test "Perfetto has each wait under its call, and a call's split and outcome, from either format" {
  local format
  write_request
  for format in perfetto chrome; do
    sledtrace export --format=$format -o $format trace.sled
    in_perfetto $format "select printf('%d+%d %d %s', ts, dur, depth, name) from slice
        where category = 'sled' order by ts" \
      "select printf('%s=%s', substr(key, instr(key, '.') + 1), display_value) from slice
        join args using (arg_set_id) where name = 'fdatasync' and key not glob '*marks' and
        key not glob '*parked_ns' and key not glob '*target' and key glob '[ad]*.*' order by 1"
    assert_equal "$(paste -sd, answers)" '170+350 3 [waiting],520+20 3 [preempted],600+100 2 [preempted],700+100 3 [waiting],descriptor=7,error=EIO,preempted_ns=20,running_ns=30,waiting_ns=350'
  done
  need jq
  assert_equal "$(jq -r '.traceEvents[].args | .target // .lock // empty' chrome)" \
    $'/a "b"\033</script>\nmutex 0x4040, first held by thread 101'
}

@test "speedscope has the waits as frames, and --min-time keeps only the long ones" {
  need jq
  write_request
  sledtrace export --format=speedscope -o out.json trace.sled
  in_speedscope out.json
  assert_equal "$(cut -f2- shown | tr '\t' ' ' | grep '^\[' | LC_ALL=C sort)" \
    $'[preempted] 120.00ns 120.00ns\n[waiting] 450.00ns 450.00ns'
  assert_equal "$(sledtrace export --format=speedscope --min-time=200ns trace.sled |
    jq -c '[.profiles[0].events[].at]')" '[0,100,150,170,520,550,800,900]'
}

@test "the page splits its table and slow calls, and weighs its flame graph by each part" {
  need node chromium "$NODE_MODULES/playwright-core"
  write_request
  sledtrace export --format=html -o page.html trace.sled
  NODE_PATH=$NODE_MODULES node "$TESTSUITE/support/viewers/page.js" page.html '
    await page.click("#columns button:text-is(\"running\")");
    await show("#rows tr:first-child");
    await page.click("#rows button:text-is(\"f\")");
    await show("#call-facts, #call-waits p, #part-columns, #part-rows tr");
    await page.click("#weights button:text-is(\"preempted\")");
    await show("#flame .bar", (bar) =>
      `${bar.ariaLabel} ${Math.round(120 * bar.offsetWidth / bar.parentNode.offsetWidth)}`);' >shown </dev/null
  assert_equal "$(<shown)" "$(cat <<'LINES'
main 1 900 ns 200 ns 330 ns 450 ns 120 ns 900 ns 900 ns 900 ns 900 ns 900 ns
130 ns running, 450 ns waiting, 120 ns preempted · no other whole call to compare it with
400 ns waiting in f > fdatasync
on /a "b"\x1b</script> (descriptor 7), failed with EIO
100 ns waiting in f > pthread_mutex_lock
lock 0x4040, held by thread 101 (worker) for at most 100 ns, which meanwhile spent
100 ns in no recorded call
Where the time went calls self time share running waiting preempted
fdatasync 1 400 ns 57.1% 30 ns 350 ns 20 ns
f 1 200 ns 28.6% 100 ns 0 ns 100 ns
pthread_mutex_lock 1 100 ns 14.3% 0 ns 100 ns 0 ns
all 120
main 120
f 120
fdatasync 20
LINES
)"
}
