#!/usr/bin/env bats
# First attaches to programs that are seldom anywhere safe, and sledctl killed part way.
# bats file_tags=x86_64
# shellcheck disable=SC2030,SC2031 # each test has its own PID

load ../support/shell/processes

HABITS=(malloc dlopen fork signals sleep write numbers 'malloc malloc malloc'
  'sleep malloc dlopen' 'fork malloc signals' 'numbers write sleep')

setup_file() {
  build_once stress/restless.c -lm -frounding-math
  compile library.so support/programs/plugin_library.c -fplugin="$PLUGIN" -shared -fPIC
}

teardown() {
  [ -z "${PID:-}" ] || kill -KILL "$PID" 2>/dev/null || true
}

# launch ROUND: each habit in turn, with glibc's allocator and then with jemalloc.
launch() {
  local habits=${HABITS[$1 % ${#HABITS[@]}]} allocator=
  (($1 / ${#HABITS[@]} % 2 == 0)) || allocator=$JEMALLOC
  echo "round $1: $habits $allocator" >round
  rm -f trace.sled*
  # shellcheck disable=SC2086 # a list of words
  LD_PRELOAD=$allocator ./app $habits <input >output 2>&1 3>&- &
  PID=$!
  exec 7>input 8<output
  assert_says ready
}

assert_says() {
  local line=
  read -r -t 60 line <&8 || true
  [ "$line" = "$1" ] || fail "$(<round): expected '$1', and got '$line'"
}

land() {
  exec 7>&-
  assert_says well
  wait "$PID"
  PID=
  exec 8<&-
}

prepare() {
  JEMALLOC=$("$CC" -print-file-name=libjemalloc.so.2)
  need "$JEMALLOC"
  cp "$BATS_FILE_TMPDIR/library.so" .
  mkfifo input output
  RANDOM=${SLED_SEED:-1}
}

# A loaded machine allows few looks at a thread before the time is up. The remedy is to try again.
command_to() {
  for _ in 1 2 3; do
    if sledctl --no-children "$PID" "$@" >said 2>&1; then return; fi
    grep -Eq 'no safe moment|try again later' said || break
  done
  fail "$(<round): $*: $(<said)$(last_words)"
}

last_words() {
  local line=
  read -r -t 1 line <&8 && echo "; the program said '$line'"
}

# A stop can find a thread that an earlier one has just sent back to the start of its write.
@test "a write that is about to start over is not taken for one that was cut short" {
  "$HOST_CC" -D_GNU_SOURCE -I"$TESTSUITE/../tools" -I"$TESTSUITE/../runtime" -ffunction-sections -Wl,--gc-sections \
    "$TESTSUITE/stress/restarted_write.c" "$TESTSUITE/../tools/live/x86_64/cpu.c" -o stopper
  ./stopper "$(sized 20000 300000)"
}

@test "attaching harms no program, whatever it lives in" {
  prepare
  for ((round = 0; round < $(sized 22 2000); round++)); do
    launch $round
    command_to start mode=flight output=trace.sled children=none
    command_to stop
    if grep -s '^sled' "/proc/$PID"/task/*/comm; then fail "$(<round): a thread is left"; fi
    land
  done
}

@test "a thread that is about to fork, with the allocator locked, is not borrowed" {
  prepare
  cat >forking.c <<'C'
#include <signal.h>
#include <unistd.h>
#include "traced.h"
TRACED int main(void)
{
    signal(SIGCHLD, SIG_IGN);
    while (fork() != 0)
        for (volatile int i = 0; i < 20000; i++)
            continue;
    _exit(0);
}
C
  build forking.c
  for ((round = 0; round < $(sized 10 200); round++)); do
    echo "round $round" >round
    LD_PRELOAD=$JEMALLOC ./app 3>&- &
    PID=$!
    # It ignores SIGCHLD once it has reached main.
    until grep -q '^SigIgn:.*[13579bdf]....$' "/proc/$PID/status"; do sleep 0.01; done
    command_to status
    kill "$PID"
    wait "$PID" || true
  done
  PID=
}

@test "children that come and go fail no command" {
  prepare
  launch 2
  for ((round = 0; round < $(sized 5 100); round++)); do
    sledctl "$PID" status >said 2>&1 || fail "$(<said)"
  done
  land
}

# kill_part_way ROUNDS KILLER
kill_part_way() {
  local round span tool
  prepare
  launch 0
  span=${EPOCHREALTIME/./}
  command_to start mode=flight output=trace.sled children=none
  span=$((${EPOCHREALTIME/./} - span))
  land
  for ((round = 0; round < $1; round++)); do
    launch $round
    sledctl --no-children "$PID" start mode=flight output=trace.sled children=none >/dev/null 2>&1 3>&- 7>&- &
    tool=$!
    sleep "$((span * RANDOM / 32768))e-6"
    "$2" $tool 2>/dev/null || true
    wait $tool 2>/dev/null || true
    command_to stop
    land
  done
}

kill_tool() {
  kill -KILL "$1"
}

# As when its whole control group is killed.
kill_tool_and_child() {
  # shellcheck disable=SC2046 # a list of ids
  kill -KILL $(cat "/proc/$1/task/$1/children") "$1"
}

@test "a program goes on if sledctl is killed at any instant" {
  kill_part_way "$(sized 11 500)" kill_tool
}

@test "a program goes on if the child that steers it is killed too" {
  BEARS_STOPS=1 kill_part_way "$(sized 11 500)" kill_tool_and_child
}
