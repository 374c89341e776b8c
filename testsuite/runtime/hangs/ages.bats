# How long sledctl stacks says that calls have been open, and what sledctl list says. A call begins
# between two readings of the test's own clock, which bound its age however slow the machine is.
# bats file_tags=x86_64
# shellcheck disable=SC2030,SC2031,SC2034,SC2154 # each test has its own variables; run sets stderr

load hangs

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/hangs/aging.c
  make_bare_libc
}

now() {
  echo $((${EPOCHREALTIME/[.,]/} * 1000))
}

# timed NAME COMMAND…: notes when it began and ended, and lets a little time pass.
timed() {
  now >"$1.before"
  "${@:2}"
  now >"$1.after"
  sleep 0.03
}

tell() {
  echo "$1" >&7
  read -r -t 30 <&8
}

traced() {
  launch env SLED_OPTIONS="$1 output=trace.sled" "${2:-$APP}"
}

age_of() {
  seen ".threads[0].frames[] | select(.function == \"$1\") | \"\(.open_ns) \(.at_least)\""
}

# assert_age FUNCTION exactly|at-least EVENT [LATEST]: as of the timed look, it counts from EVENT, or
# from some time up to the end of LATEST. The clocks may differ by 0.2%.
assert_age() {
  local age is_least most least
  read -r age is_least < <(age_of "$1")
  most=$(($(<look.after) - $(<"$3.before"))) least=$(($(<look.before) - $(<"${4:-$3}.after")))
  assert_equal "$1 $is_least" "$1 $([ "$2" = exactly ] && echo false || echo true)"
  age=${age/null/0}
  ((age > 0 && age <= most + most / 500 && age >= least - least / 500)) ||
    fail "$1 is $age ns old, and should be $least to $most"
}

@test "each mode that records tells the age of each call" {
  for recorder in mode=trace 'mode=trace clock=monotonic' 'mode=trace min_time=1ms' mode=flight mode=profile; do
    echo "$recorder"
    timed launch traced "$recorder"
    tell r
    tell e
    timed request tell r
    timed wait tell -
    timed look look
    assert_age main exactly launch
    assert_age request exactly request
    assert_age await_order exactly wait
    # Their entries have now left the thread's buffer.
    timed churn tell c
    timed wait tell -
    timed look look
    [[ $recorder == *min_time* ]] || assert_age request at-least request churn
    assert_age await_order exactly wait
    # The same frame now holds another call.
    tell e
    timed request tell r
    timed look look
    assert_age request exactly request
    end_all
  done
}

@test "calls from before the recording show at least its age, and none shows after it" {
  launch "$APP"
  tell r
  timed start sledctl "$PID" start mode=flight output=trace.sled
  timed look look
  for function in main request await_order; do assert_age "$function" at-least start; done
  assert_contains "$(sledctl "$PID" stacks | grep ' request ')" '  open at least '
  timed wait tell -
  timed look look
  assert_age request at-least start
  assert_age await_order exactly wait
  sledctl "$PID" stop
  look
  assert_equal "$(seen .mode) $(age_of request)" 'null null false'
  timed start sledctl "$PID" start output=again.sled
  timed look look
  assert_age await_order at-least start
}

@test "a thread that is busy making calls keeps the age of those that it left open" {
  traced mode=flight
  timed request tell r
  timed churn tell c
  tell b
  for _ in 1 2 3; do
    timed look look
    assert_age request at-least request churn
    assert_equal "$(seen '.threads[0].incomplete')" null
  done
}

@test "a call that began unpatched does not get the age of the one before it" {
  build runtime/hangs/aging.c -DSTEERS -lsled
  traced mode=trace ./app
  tell r
  tell u
  sleep 0.1
  tell e
  timed request tell r
  timed wait tell -
  timed look look
  assert_age request at-least request wait
  timed patch tell p
  timed look look
  assert_age request at-least request patch
  tell z
  look
  assert_equal "$(age_of main): $(seen '.threads[0].no_times')" 'null false: it is ignored, or recording is paused'
}

@test "a stripped static program tells its ages too" {
  build runtime/hangs/aging.c -static -lsled -s -Wl,--gc-sections
  traced mode=trace ./app
  timed request tell r
  timed look look
  assert_age request exactly request
}

@test "a mode that keeps no times says so" {
  launch env INTEL_LIBITTNOTIFY64="$(strict_collector)" STRICT_OUTPUT=collected SLED_OPTIONS=mode=itt "$APP"
  run -0 sledctl "$PID" stacks
  assert_contains "$output" $'traced in mode itt\nno times are shown: this mode passes calls on'
  [[ $output != *'  open '* ]]
}

listed() {
  sledctl list --format=json | jq -r ".processes[] | select(.pid == $1) | \"\(.mode) \(.parent) \(.name)\""
}

@test "list has the processes with sleds and their modes, and wakes none" {
  compile plain runtime/hangs/aging.c
  launch ./plain
  assert_equal "$(listed "$PID")" ''
  traced mode=profile
  assert_equal "$(listed "$PID")" "profile $BASHPID app"
  launch "$APP" $'\e[2J'
  settle
  before=$(sleeps)
  assert_equal "$(listed "$PID")" "off $BASHPID app"
  assert_equal "$(sledctl list 2>/dev/null | awk -v pid="$PID" '$1 == pid { $1 = $1; print }')" \
    "$PID $BASHPID $(id -un) off $APP \\x1b[2J"
  assert_equal "$(sleeps)" "$before"
  sledctl "$PID" start mode=flight output=other.sled
  assert_equal "$(listed "$PID")" "flight $BASHPID app"
  sledctl "$PID" stop
  assert_equal "$(listed "$PID")" "off $BASHPID app"
}

@test "list counts the processes that it may not look into" {
  [ "$(id -u)" = 0 ] && unshare --pid --fork --mount-proc true || return 0
  need setpriv
  # In here there is only the shell, which is root's, and sledctl.
  cp "$SLED_BUILD/bin/sledctl" .
  run -0 unshare --pid --fork --mount-proc sh -c 'setpriv --reuid 4321 /dev/fd/9 list 9<sledctl; true'
  assert_contains "$output" '1 process could not be looked into'
}
