#!/usr/bin/env bats
# idle= takes the time in some calls out of slow= and stuck=.

load flight

setup_file() {
  build_once runtime/recorder/idle.c -rdynamic
}

# assert_second_turn: it alone has set off a snapshot.
assert_second_turn() {
  assert_files trace.sled trace.sled.snap1
  sledtrace info --check trace.sled.snap1 >/dev/null
  assert_contains "$(arguments turn trace.sled.snap1)" $'1\n2'
}

@test "only the rest of a call's time makes it slow or stuck, and nested idle calls count once" {
  for options in slow=turn@200ms\ {idle=await_events,'idle=await_*'} 'stuck=turn@200ms idle=await_events'; do
    fly "$options" -- loop
    assert_second_turn
  done
}

@test "a library's function can be idle, with or without waits=1" {
  for options in {slow,stuck}=turn@200ms\ waits={0,1}; do
    fly "$options" idle=epoll_wait -- epoll_loop
    assert_second_turn
    assert_contains "$(call_paths trace.sled)" 'turn;await_twice;await_events;epoll_wait 6'
  done
}

@test "a call that was nearly stuck as it went idle is caught soon after" {
  fly stuck=turn@400ms idle=await_events -- resumes
  assert_files trace.sled trace.sled.snap1
}

@test "neither narrowing nor the budget loses an idle function" {
  for option in budget=1% only=work depth=1; do
    fly slow=turn@200ms idle=await_events $option -- hot_loop
    assert_files trace.sled
  done
}

@test "a name that matches nothing is reported" {
  run -0 fly slow=turn@200ms idle=await_event -- hot_loop
  assert_contains "$output" "idle=await_event matched no function (did you mean 'await_events'?)"
  assert_files trace.sled trace.sled.snap1
}
