#!/usr/bin/env bats
# A trace's place, names and end, in a process that changes itself.
# shellcheck disable=SC2154,SC2030,SC2031 # run sets stderr; each test has its own JOB

load ../../support/shell/processes

setup_file() {
  build_once runtime/process/self_changes.c -lsled
}

teardown() {
  excuse_stolen_time
  [ -z "${JOB:-}" ] || kill -KILL "$JOB" 2>/dev/null || true
  [ -z "${OPEN_FOLDER:-}" ] || rm -r "$OPEN_FOLDER"
}

# Goes to a folder that every user can reach, and only root can write.
as_root() {
  [ "$(id -u)" = 0 ] || skip "needs root"
  OPEN_FOLDER=$(mktemp -d /tmp/sled-test.XXXXXX)
  chmod 755 "$OPEN_FOLDER"
  cp app "$OPEN_FOLDER"
  cd "$OPEN_FOLDER" || return
}

# total_ms FUNCTION TRACE: its total, in milliseconds.
total_ms() {
  sledtrace report --format=csv "$2" 2>/dev/null | awk -F, -v f="$1" '$1 == f { print int($3 / 1e6) }'
}

@test "a title, a umask, another folder and closed descriptors change no file's name or mode" {
  mkdir d
  SLED_OPTIONS=output=d/ ./app title-and-wander
  assert_equal "$(stat -c '%a %n' d/* | sed 's/[0-9-]\{15\}\.[0-9]*/N/')" $'600 d/app.N.sled\n600 d/app.N.sled'
  assert_equal "$(reported_calls work d/*)" "work 3000"
  run -1 grep -l 's: w' d/*
  trace mode=flight -- umask
  assert_equal "$(stat -c %a trace.sled.snap1)" 600
}

@test "a worker that gives up its rights or its root before its first call is traced beside its parent" {
  as_root
  mkdir jail
  for scenario in drop jail; do
    run -0 --separate-stderr sledtrace record -o $scenario.sled -- ./app $scenario
    [[ $stderr != *"sled: "* ]]
    assert_equal "$(reported_calls work $scenario.sled.[0-9]*)" "work 3000"
    sledtrace info --check $scenario.sled*
  done
  trace output=jail/t.sled -- jail-first
  assert_equal "$(reported_calls work jail/t.sled.[0-9]*)" "work 3000"
  assert_equal "$(stat -c %a .)" 755
}

@test "a snapshot that the process may no longer create goes to TMPDIR, and it says so" {
  as_root
  mkdir -m 1777 tmp
  echo precious >tmp/trace.sled.snap1
  TMPDIR=$PWD/tmp run -0 trace mode=flight -- drop-first
  assert_contains "$output" "cannot create trace.sled.snap1; that goes to $PWD/tmp/trace.sled.snap1."
  assert_equal "$(reported_calls work tmp/trace.sled.snap1.[0-9]*)" "work 1"
  assert_equal "$(cat tmp/trace.sled.snap1)" precious
}

# bats test_tags=native
@test "sledctl gives each worker of another user its own file, whoever may write in the folder" {
  as_root
  mkdir -m 1777 open
  mkdir -m 755 shut
  mkfifo input pids
  SLED_OPTIONS=control=1 ./app workers <input >pids 3>&- &
  JOB=$!
  exec 7>input
  worker=$(head -2 pids | grep -vx $JOB)
  for folder in open shut shut; do
    assert_equal "$(sledctl $JOB start mode=flight output=$folder/a.sled)" "$PWD/$folder/a.sled"$'\n'"$PWD/$folder/a.sled.$worker"
    sledctl $JOB snapshot $folder/now.sled
    sledctl $JOB stop
    assert_equal "$(info pid "$folder/now.sled.$worker")" "$worker"
  done
  mkdir -m 755 all
  sledctl $JOB start output=all/
  exec 7>&-
  wait $JOB
  assert_equal "$(reported_calls work all/app.*.sled)" "work 2"
  assert_equal "$(stat -c '%a %u' shut "shut/a.sled.$worker")" $'755 0\n600 4321'
}

# bats test_tags=native
@test "children that exit or exec as sledctl reaches them are no failure" {
  mkfifo ready
  SLED_OPTIONS=control=1 ./app brood >ready 3>&- &
  JOB=$!
  read -r <ready
  for _ in {1..30}; do sledctl $JOB status >/dev/null; done
}

@test "a child that is forked under an unpatched call, or during unpatching, has a sound trace" {
  for mode in trace flight profile; do
    trace mode=$mode output=$mode.sled -- unpatched
    sledtrace info --check --allow=incomplete $mode.sled.[0-9]*
    assert_equal "$(call_paths $mode.sled.[0-9]* 2>/dev/null | grep work)" "unpatched;work 3000"
  done
  trace -- race
  sledtrace info --check --allow=incomplete trace.sled.[0-9]* >/dev/null
}

@test "a thread has the name that it gave itself after a kill, and any new name in a snapshot" {
  run -137 trace -- self-named
  assert_contains "$(sledtrace report --format=csv --thread=io-1 trace.sled)" $'\nwork,1,'
  trace mode=flight slow=nap@1ms -- renamed
  assert_contains "$(sledtrace report --format=csv --thread=io-2 asked.sled)" $'\nwork,1,'
  assert_contains "$(sledtrace report --format=csv --thread=io-2 trace.sled.snap1)" $'\nwork,1,'
}

@test "a trace that has reached its limit is neither mapped nor open" {
  for mode in trace "flight buffer=64K" profile; do
    run -0 --separate-stderr trace "mode=$mode" max_size=256K -- overflow
    assert_contains "$stderr" "has reached max_size"
    assert_equal "$output" ""
    sledtrace info --check --allow=incomplete trace.sled
  done
  run -0 trace -- overflow
  assert_contains "$output" trace.sled
}

@test "a blocked signal saves a snapshot all the same, stays pending, and is reported" {
  run -0 --separate-stderr trace mode=flight signal=USR2 -- blocked
  assert_equal "$output" "saved 0, pending 1"
  assert_contains "$stderr" "the program blocks the signal in signal="
  assert_equal "$(reported_calls work trace.sled.snap1)" "work 1"
  rm trace.sled*
  run -0 --separate-stderr trace mode=flight signal=USR2 -- blocked-and-busy
  assert_equal "$output" "saved 1, pending 1"
  assert_equal "$(wc -l <<<"$stderr")" 1
}

@test "record says how long a killed process lived, whoever started it, but not past an exec" {
  run -137 sledtrace record -o direct.sled -- ./app hang
  (($(total_ms hang direct.sled) >= 390))
  run -0 sledtrace record -o nested.sled -- sh -c './app hang; true'
  (($(total_ms hang nested.sled) >= 100))
  run -137 sledtrace record -o exec.sled -- ./app exec
  ended=$(awk '{ printf "%d", $1 * 1000 }' /proc/uptime)
  alive=$(od -An -td8 -j56 -N8 exec.sled)
  ((ended - alive / 1000000 >= 900))
}

@test "a semicolon separates options, and what only looks like a separator is refused" {
  for options in 'output=x;only=nap;quiet=1' 'output=x; only=nap; quiet=1;'; do
    SLED_OPTIONS=$options ./app nap
    assert_equal "$(reported_calls '.*' x)" "nap 1"
  done
  for between in '|' '&' '\n' $'\xc2\xa0'; do
    SLED_OPTIONS="output=y${between}only=nap" run -0 ./app none
    assert_contains "$output" "the value of output runs into another option"
  done
  run -2 sledtrace record 'output=y;only=nap' -- ./app none
  assert_contains "$output" "holds more than one option"
  run -2 sledctl $$ start 'output=y only=nap'
  assert_contains "$output" "holds more than one option"
}

@test "the working folder's name may hold braces and quotes" {
  app=$PWD/app
  mkdir "a{b}{pid}'\"c" && cd a\{*
  sledtrace record -- "$app" unpatched
  assert_equal "$(reported_calls work app.sled.[0-9]*)" "work 3000"
  SLED_OPTIONS='output={{x}.sled' "$app" none
  [ -s '{x}.sled' ]
}
