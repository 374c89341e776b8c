#!/usr/bin/env bats
# sledtrace record: what the command is given, which traces are reported, and the exit status.
# shellcheck disable=SC2154,SC2016 # bats' `run` sets $stderr; the recorded shell expands variables

load ../../support/shell/sled
load ../../support/shell/written_traces

# The calls and name of each reported function, then the traces.
reported() {
  sed -nE 's/^ *([0-9]+) .*s  ([a-z]+).*/\2 \1/p; s/^sledtrace: recorded //p' <<<"$stderr" | LC_ALL=C sort
}

@test "the command gets its options quoted, and keeps its input, output and status" {
  run -7 --separate-stderr sledtrace record 'only=a b,c=d' -o "it's.sled" max_size=1M -- \
    sh -c 'echo "$SLED_OPTIONS"; cat; exit 7' <<<'input'
  assert_equal "$output" "only='a b,c=d' max_size=1M mode=trace output=\"$PWD/it's.sled\""$'\ninput'
  run -1 --separate-stderr sledtrace record mode=itt printenv SLED_OPTIONS
  assert_equal "$output" "mode=itt output=$PWD/printenv.sled"
  run -2 sledtrace record "only=\"'" -- true
}

@test "a run that leaves no trace fails, and says what to try" {
  write true.sled </dev/null
  run -1 sledtrace record -- true
  assert_contains "$output" 'true left no trace at true.sled'
  assert_contains "$output" '-fplugin=sled.so'
  run -0 sledtrace record mode=off -- true
}

@test "a bad key or value is refused before the command runs, as the runtime would refuse it" {
  run -2 sledtrace record depth=x -- touch ran
  assert_equal "$output" "sledtrace: bad value 'x' for depth; give a whole number, from 1."
  build support/programs/calls.c
  for setting in ouput=x mode=fast children=every min_time=5 depth=0 slow=f buffer=1 buffer=5G \
    budget=0 signal=KILL only= quiet=maybe max_size=big 'output=/{x}'; do
    refusal=$(SLED_OPTIONS=$setting ./app 2>&1 | sed -n 's/^sled: \(.*\) Running untraced.$/\1/p')
    run -2 sledtrace record "$setting" -- touch ran
    assert_equal "$output" "sledtrace: $refusal"
  done
  run -2 sledtrace record -o '{x}' -- touch ran
  [ ! -e ran ]
  sledtrace record mode=OFF children=NONE -- touch ran
}

@test "a command that cannot run gets a shell's status" {
  touch plain && cp /bin/true here
  run -126 sledtrace record -- ./plain
  assert_equal "$output" 'sledtrace: ./plain: cannot run: Permission denied'
  run -127 sledtrace record -- here
  assert_equal "$output" 'sledtrace: here: not found in PATH; did you mean ./here?'
}

@test "only this run's traces are reported, wherever earlier ones were moved" {
  write 'a[1]' 1 <<<'events 1 1 0 0 in 1 0 ending 1 5 0'
  write 'a[1].9' 9 <<<'events 1 1 0 0 in 1 0 ending 1 5 0'
  for pid in 2 3 4 5; do
    write "new$pid" "$pid" <<<'events 1 1 0 0 in 2 0 out 2 5 ending 1 5 0'
  done
  run -0 --separate-stderr sledtrace record -o 'a[1]' -- sh -c \
    'mv "$0" "$0.old1"; mv new2 "$0.old2"; mv new3 "$0"; mv new4 "$0.4.old1"; mv new5 "$0-other"' 'a[1]'
  assert_equal "$(reported)" $'a[1]\na[1].4.old1\na[1].old2\nf 3'
  assert_equal "$output" ''
}

@test "traces are found in a folder, and by placeholders" {
  mkdir out
  write new 1 <<<'ending 1 0 0'
  run -0 --separate-stderr sledtrace record -o out -- mv new out/app.1.1.sled
  assert_equal "$(reported)" out/app.1.1.sled
  write new 2 <<<'ending 1 0 0'
  run -0 --separate-stderr sledtrace record 'output=out/{name}-{pid}' -- mv new out/app-2
  assert_equal "$(reported)" out/app-2
}

@test "a signal sent to record reaches the command, whose trace is still reported" {
  write new <<<'events 1 1 0 0 in 1 0'
  run -143 --separate-stderr sledtrace record -o t -- sh -c 'mv new t; (kill $PPID); exec sleep 60'
  assert_equal "$(reported)" $'main 1\nt'
}

@test "Ctrl-C at a terminal ends the command, and its trace is still reported" {
  need script
  write new <<<'events 1 1 0 0 in 1 0'
  interrupt() {
    until [ -e t ]; do sleep 0.05; done
    printf '\003'
  }
  run -130 script -qec "exec env --default-signal sledtrace record -o t -- sh -c 'mv new t; exec sleep 60'" \
    /dev/null < <(interrupt)
  assert_contains "$output" 'sledtrace: recorded t'
}

@test "the runtime's folder is added to LD_LIBRARY_PATH only in a build tree" {
  mkdir -p tree/{bin,lib}
  cp "$SLED_BUILD/bin/sledtrace" tree/bin
  touch tree/lib/libsled.so.1
  show() { LD_LIBRARY_PATH=/first tree/bin/sledtrace record mode=off -- printenv LD_LIBRARY_PATH; }
  assert_equal "$(show)" /first
  mkdir tree/obj
  assert_equal "$(show)" "/first:$(pwd -P)/tree/lib"
}

@test "the collector beside the tool is named, unless the user has named another" {
  mkdir -p tree/{bin,lib}
  cp "$SLED_BUILD/bin/sledtrace" tree/bin
  show() { tree/bin/sledtrace record mode=off -- printenv INTEL_LIBITTNOTIFY64 INTEL_JIT_PROFILER64; }
  assert_equal "$(show)" $'libsled-collector.so\nlibsled-collector.so'
  own=$(pwd -P)/tree/lib/libsled-collector.so
  touch "$own"
  assert_equal "$(INTEL_LIBITTNOTIFY64='' show)" "$own"$'\n'"$own"
  assert_equal "$(INTEL_LIBITTNOTIFY64=other.so show)" $'other.so\n'"$own"
  assert_equal "$(INTEL_JIT_PROFILER64=other.so show)" "$own"$'\nother.so'
  INTEL_LIBITTNOTIFY64=other.so run -1 sledtrace record -- true
  assert_contains "$output" 'its ITT calls go to other.so; unset INTEL_LIBITTNOTIFY64'
  run -1 sledtrace record mode=itt -- true
  assert_contains "$output" 'only once it annotates or makes an ITT call'
}

@test "an option of the flight recorder chooses that mode" {
  build support/programs/calls.c
  for option in buffer=64K max_snapshots=2; do
    sledtrace record -o trace.sled $option -- ./app
    assert_equal "$(sledtrace info --format=json trace.sled | jq -r '.. | .mode? // empty')" flight
  done
}
