#!/usr/bin/env bats
# waits=1 splits each call's time as the kernel does, by its switch records and by the thread's clocks.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/processes

setup_file() {
  build_once runtime/off_cpu/states.c -fno-optimize-sibling-calls -lsled
}

# watch METHOD OPTIONS SCENARIO: leaves the kernel's account in ./told. An emulator has no perf.
watch() {
  local before=()
  [ "$1" = records ] || [ -n "$SLED_TARGET" ] || before=(./app filtered)
  rm -f trace.sled*
  "${before[@]}" env SLED_OPTIONS="output=trace.sled quiet=1 waits=1 $2" ./app "$3" >told
}

split_by() {
  sledtrace info --format=json "${1:-trace.sled}" | jq -r '.. | objects | .split_by // empty'
}

has_records() {
  [ -z "$SLED_TARGET" ] && grep -q '^Seccomp:.0' /proc/self/status &&
    (($(id -u) == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2))
}

methods() {
  ! has_records || echo records
  echo clocks
}

# parts FUNCTION [TRACE]: running, waiting, preempted and unclassified.
parts() {
  sledtrace report --format=json "${2:-trace.sled}" | jq -r --arg name "$1" '.[] | select(.function == $name) |
    "\(.running_ns) \(.waiting_ns - .unclassified_ns) \(.preempted_ns) \(.unclassified_ns)"'
}

# assert_as_told TRACE FUNCTION…: running and waiting to within a tenth of 40 ms. The program's
# account also has what was preempted just outside the call, or during a stall. A call that never
# sleeps has waited only for a virtual machine's host, which switch records take for running.
assert_as_told() {
  local name ran waited queued running waiting preempted stolen
  for name in "${@:2}"; do
    read -r _ ran waited queued < <(grep "^$name " told | tail -1)
    read -r running waiting preempted _ < <(parts "$name" "$1")
    stolen=0
    [[ $name != @(spins|steps) ]] || stolen=$((waited > 0 ? waited : 0))
    ((running > ran - 4000000 && running < ran + stolen + 4000000 && waiting > waited - stolen - 4000000 &&
      waiting < waited + 4000000 && preempted < queued + 4000000)) ||
      fail "$name: $running $waiting $preempted, but the kernel says $ran $waited $queued"
  done
}

@test "a sleep waits, a spin runs, and a rival preempts, by each method, clock and fast path" {
  for method in $(methods); do
    watch "$method" skip=step rivalled
    assert_as_told trace.sled sleeps spins steps mixes
    read -r _ _ preempted _ < <(parts spins)
    ((preempted > 10000000))
    assert_equal "$(split_by)" "$([ "$method" = records ] && echo switch records || echo own clocks)"
    LD_LIBRARY_PATH=$SLED_BUILD/portable watch "$method" 'clock=monotonic skip=step' plain
    assert_as_told trace.sled sleeps spins mixes
  done
}

@test "preemption among many short calls is not taken for running, with min_time too" {
  for method in $(methods); do
    watch "$method" 'min_time=1ms' rivalled
    read -r _ ran _ < <(grep '^steps ' told)
    read -r running waiting preempted _ < <(parts steps)
    ((running < ran + 4000000 && waiting < 4000000 && preempted > 10000000)) || fail "$running $waiting $preempted"
  done
}

@test "more switches than the ring holds, and brief sleeps, stay in their own calls" {
  for method in $(methods); do
    watch "$method" '' brief
    assert_as_told trace.sled flickers spins
    read -r _ waiting _ < <(parts blinks)
    read -r _ stray _ < <(parts step)
    ((waiting > 3000000 && stray < waiting / 20)) || fail "blinks waited $waiting and step $stray"
  done
}

@test "a snapshot has the split, and a call that is stuck in it is not shown as running" {
  for method in $(methods); do
    watch "$method" 'slow=mixes@30ms skip=step' plain
    assert_as_told trace.sled.snap1 sleeps mixes
    [ -n "$(split_by trace.sled.snap1)" ]
  done
  SLED_OPTIONS='output=stuck.sled quiet=1 waits=1 stuck=hangs@20ms' ./app hangs
  read -r running waiting _ unclassified < <(parts hangs stuck.sled.snap1)
  ((running < 4000000 && waiting + unclassified > 15000000)) || fail "$running $waiting $unclassified"
}

@test "a forked child is watched afresh" {
  for method in $(methods); do
    watch "$method" '' forks
    assert_as_told trace.sled.[0-9]* mixes
    assert_equal "$(split_by trace.sled.[0-9]*)" "$(split_by)"
  done
}

# bats test_tags=native
@test "a thread waits while a child of vfork has borrowed it" {
  for method in $(methods); do
    watch "$method" '' vforks
    read -r running waiting preempted unclassified < <(parts lends)
    ((running < 4000000 && waiting + unclassified > 76000000)) ||
      fail "$method: $running $waiting $preempted $unclassified"
    assert_as_told trace.sled mixes
  done
}

@test "threads past the allowance of rings use their clocks, and ended threads give theirs back" {
  has_records || skip 'the kernel refuses perf_event_open'
  watch records mode=flight "$(sized few crowd)"
  assert_equal "$(<told) $(split_by)" 'rings 128 both'
  assert_equal "$(sledtrace report --by=thread,function --format=json trace.sled |
    jq '[.[] | select(.function == "sleeps" and .waiting_ns > 30000000 and .running_ns < 4000000)] | length')" "$(sized 150 1200)"
  watch records '' churn
  assert_equal "$(split_by)" 'switch records'
  read -r _ rings <told
  ((rings < 64))
}

@test "each session has its own choice, and stopping leaves no ring" {
  ./app restarts >told 2>/dev/null
  assert_equal "$(tail -1 told)" 'rings 0'
  assert_as_told 3.sled sleeps
  assert_equal "$(split_by 2.sled)" ''
  assert_equal "$(split_by 1.sled)" "$(split_by 3.sled)"
}

@test "a thread that keeps waiting takes no descriptor from one that reopens its input" {
  watch records mode=flight reopens
  assert_equal "$(<told)" 'misplaced 0'
}

@test "a profile says that it is not split" {
  run -0 --separate-stderr env SLED_OPTIONS='output=trace.sled mode=profile waits=1' ./app churn
  assert_contains "$stderr" 'a profile does not tell running from waiting'
  [[ $(sledtrace report --format=csv trace.sled | head -1) != *running_ns* ]]
}

# bats test_tags=native
@test "without the scheduler's totals, the tools say what waiting includes" {
  in_private_mounts true || skip 'needs a mount namespace'
  # shellcheck disable=SC2016 # for the inner shell
  in_private_mounts sh -c 'mount --bind /dev/null /proc/$$/task/$$/schedstat &&
    SLED_OPTIONS="output=trace.sled quiet=1 waits=1" exec ./app churn' >/dev/null
  run -0 --separate-stderr sledtrace report trace.sled
  assert_contains "$stderr" 'waiting includes the time that a woken thread queued for a processor'
}

# bats test_tags=x86_64
@test "attaching under a filter that kills for perf_event_open uses the clocks" {
  mkfifo ready
  # shellcheck disable=SC2016 # for the inner shell
  ./app filtered bash -c './app serves >ready & job=$!; read -r _ <ready
    sledctl $job start output=trace.sled waits=1 && sleep 0.4 && sledctl $job stop
    status=$?; touch done; wait $job && exit $status'
  assert_equal "$(split_by)" 'own clocks'
  read -r running waiting _ < <(parts mixes)
  ((running > 15000000 && waiting > 15000000))
}
