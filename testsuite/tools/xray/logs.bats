#!/usr/bin/env bats
# sledtrace on the logs of Clang's XRay: real ones against llvm-xray, and written ones.
# shellcheck disable=SC2154 # bats sets status and stderr
# Clang builds these programs, and has XRay's runtime only for this machine.
# bats file_tags=native

load ../../support/shell/sled
load xray

NOTE="Clang's XRay leaves out"

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  local id=0 name
  for name in main f 'ns::g(int)'; do
    id=$((id + 1))
    echo "- { id: $id, address: $id, function: $id, kind: function-enter, always-instrument: true, function-name: '$name' }"
  done >map
}

# record MODE [ARGUMENT…]: makes ./app, and ./log from it.
record() {
  need clang-19 llvm-xray-19 jq
  [ -e "$BATS_FILE_TMPDIR/app" ] || clang_xray "$BATS_FILE_TMPDIR/app" xray.cc
  cp "$BATS_FILE_TMPDIR/app" .
  XRAY_OPTIONS="patch_premain=true xray_mode=$1 xray_logfile_base=log." \
    XRAY_BASIC_OPTIONS="func_duration_threshold_us=0" ./app "${@:2}"
  mv log.* log
}

counts() {
  sledtrace report --format=json "$@" | jq -r '.[] | "\(.function) \(.calls)"' | sort
}

# llvm-xray refuses records earlier than the first, and an argument in the block after its entry.
accounted() {
  perl -e '$/ = \32; print scalar <>;
    print sort { unpack("x8 Q", $a) <=> unpack("x8 Q", $b) } grep { !unpack "S", $_ } <>' log >calls
  llvm-xray-19 account --instr_map=app --format=csv --deduce-sibling-calls calls |
    sed -E '1d; s/^[0-9]+,([0-9]+),.*,"(.*)"$/\2 \1/' | sort
}

# assert_findings ARGUMENT… <<LINES: what `info --check` says.
assert_findings() {
  run -1 sledtrace info --check "$@"
  assert_equal "$output" "$(cat)"
}

# assert_refused MESSAGE ARGUMENT…
assert_refused() {
  run --separate-stderr sledtrace report "${@:2}"
  assert_equal "$status ${stderr##*$'\n'}" "1 sledtrace: $1"
}

@test "threads, arguments and tail calls count as in llvm-xray, by program or YAML" {
  record xray-basic
  assert_equal "$(counts --map=app log)" "int app::leaf<long>(long) 6000
logged 3000
main 1
tail 3000
work 3"
  assert_equal "$(counts --map=app log)" "$(accounted)"
  llvm-xray-19 extract --symbolize app >map
  assert_equal "$(counts --map=map log)" "$(accounted)"
  assert_equal "$(counts --map=map --under=leaf log)" "int app::leaf<long>(long) 6000"
  sledtrace info --check --map=app log
}

@test "calls left by exceptions and longjmp count as in llvm-xray, and are stated" {
  record xray-basic flee
  assert_equal "$(counts --map=app log)" "$(accounted)"
  assert_findings --map=app log <<<"sledtrace: log: incomplete: calls with no exit, as after an exception or longjmp, which seem to last until a caller returns and to make its later calls: 4"
}

@test "times, arguments and paths are right when threads' records mix" {
  xray_log log <<<'in 1 7 100  in 2 8 90  arg 2 7 110 42  in 3 8 95  out 3 8 99  tail 2 7 130
    in 3 7 131  out 2 8 200  out 3 7 138  out 1 7 150'
  run --separate-stderr -0 sledtrace export --format=folded --map=map log
  assert_equal "$(sort <<<"$output")" "$(sort <<<$'f 106\nf;ns::g(int) 4\nmain 23\nmain;f 20\nmain;ns::g(int) 7')"
  assert_contains "$stderr" "$NOTE"
  assert_equal "$(sledtrace tree --calls --map=map log | grep -c '^process 99')" 2
  assert_contains "$(sledtrace slowest --map=map --thread=7 f log)" 42
}

@test "every command reads a log" {
  xray_log log <<<'in 1 7 100  in 3 7 110  out 3 7 130  out 1 7 150'
  for command in report tree "slowest g" "export --format="{chrome,folded,speedscope,callgrind}; do
    # shellcheck disable=SC2086 # a command and its arguments
    assert_contains "$(sledtrace $command --map=map log)" "ns::g(int)"
  done
  for format in dot pprof; do
    sledtrace export --format=$format --map=map log | grep -aF 'ns::g(int)'
  done
  assert_equal "$(sledtrace info --format=json --map=map log | jq -c '.[] | [.pid, .mode, .calls, .duration_ns]')" '[99,"xray-basic",2,50]'
  sledtrace annotations --map=map log
}

@test "threads that alternate at every record of a long log are still told apart" {
  perl -e 'print "in 1 7 $_ in 2 8 $_ out 1 7 $_ out 2 8 $_\n" for 1 .. 70000' | xray_log log
  assert_equal "$(counts --map=map log)" $'f 70000\nmain 70000'
  sledtrace info --check --map=map log
}

@test "each log can have its own map" {
  xray_log old <<<'in 1 7 1  out 1 7 2'
  cp old new && cp old third
  sed s/main/renamed/ map >other
  assert_equal "$(counts --map=map --map=other old new)" $'main 1\nrenamed 1'
  assert_refused "third: has no map; give one --map for all the XRay logs, or one for each" --map=map --map=other old new third
}

@test "a damaged log gives what it has, and says what it lacks" {
  xray_log log <<<'out 3 7 5  in 1 7 10  in 0 7 15  in 2 7 20  out 2 7 19  out 1 7 40'
  truncate -s -1 log
  assert_equal "$(counts --map=map log)" $'f 1\nmain 1'
  assert_findings --map=map log <<'LINES'
sledtrace: log: damaged: records that are neither calls nor arguments are left out: 1, the first at byte 96
sledtrace: log: damaged: cut off at byte 223, inside a record; copy the file again
sledtrace: log: unended: calls still open at their thread's last record, and timed up to it: 1
sledtrace: log: incomplete: exits with no entry, left out: 1
sledtrace: log: incomplete: records earlier than their thread's latest, as when a forked child writes its parent's again: 1
LINES
}

@test "a missing or wrong map, and an FDR log, are refused with the remedy" {
  record xray-basic
  assert_refused "log: is an XRay log, which holds no names; add --map=FILE, with the program that wrote it or its YAML map" log
  assert_refused "log: needs as --map the program that wrote it, or its YAML map" --map=absent log
  xray_log log <<<'in 1 7 1  in 4 7 2'
  assert_refused "log: does not fit the map map: function 4, at byte 64, is not in it; give the very build that wrote the log" --map=map log
  xray_log log <<<'in 1 7 1  tail 1 7 2'
  assert_refused "log: does not fit the map app: function 1, at byte 64, makes a tail call that it has no sled for; give the very build that wrote the log" --map=app log
  perl -e 'print pack "S2 x28", 5, 1' >log
  assert_refused "log: is an XRay FDR log, and only basic logs are read; record with xray_mode=xray-basic, or read it with llvm-xray" --map=app log
}

@test "each tool sends the other's files to it" {
  xray_log log </dev/null
  build support/programs/calls.c
  trace
  assert_refused "app: is compiled code, not a trace; trace a program with 'sledtrace record -- COMMAND', list its functions with sledmap, or give it as --map=FILE with an XRay log" app
  assert_refused "map: is a YAML map, not a trace; list it with sledmap, or give it as --map=FILE with an XRay log" map
  run -1 sledmap log
  assert_equal "$output" "sledmap: log: an XRay log, not a map; read it with 'sledtrace report --map=PROGRAM'"
  run -1 sledmap trace.sled
  assert_equal "$output" "sledmap: trace.sled: a trace, not a map; read it with 'sledtrace report'"
}

@test "calls that never exit are counted past the limit of open calls" {
  perl -e 'print "in 2 7 $_\n" for 1 .. 131073' | xray_log log
  assert_equal "$(counts --map=map log)" "f 131073"
  assert_findings --map=map log <<'LINES'
sledtrace: log: unended: calls still open at their thread's last record, and timed up to it: 1
sledtrace: log: incomplete: a thread's open calls were all ended each time that they reached 131072
LINES
}

@test "a log beside a trace draws a warning about their clocks" {
  xray_log log <<<'in 2 7 1  out 2 7 2'
  build support/programs/calls.c
  trace
  run --separate-stderr -0 sledtrace report --map=map log trace.sled
  assert_contains "$stderr" "log and trace.sled are on different clocks"
}

@test "diff's check takes a log to lack its short calls" {
  xray_log log <<<'in 1 7 10  out 1 7 50'
  run -1 --separate-stderr sledtrace diff --fail-if-slower=10% --map=map log log
  assert_contains "$stderr" 'log: may have only the longer calls, so the check fails; --allow=incomplete'
  run -0 sledtrace diff --fail-if-slower=10% --allow=incomplete --map=map log log
}

@test "--lines asks for the program instead of a YAML map" {
  xray_log log <<<'in 1 7 10  out 1 7 50'
  run -0 --separate-stderr sledtrace report --lines --map=map log
  assert_equal "${stderr##*$'\n'}" 'sledtrace: map: no lines: a YAML map has none; give --map the program itself'
}
