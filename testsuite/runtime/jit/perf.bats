# perf=map and perf=jitdump, and the example JIT as sledtrace and perf show it.
# shellcheck disable=SC2030,SC2031 # each test exports for itself

load ../../support/shell/sled
load jit

# What the example makes of the expression `x`.
declare -gA CODE_OF_X=([x86_64]=4889f8c3 [aarch64]=e20300aae00302aac0035fd6)
CODE=${CODE_OF_X[$ARCH]}

setup_file() {
  compile "$BATS_FILE_TMPDIR/calculator" "$ROOT/docs/examples/calculator.c" -lsled
}

# perf reads maps only from /tmp. Tests list in ./pids the processes that may have left one.
teardown() {
  local pid
  [ ! -e pids ] || while read -r pid; do rm -f "/tmp/perf-$pid.map" "/tmp/perf-$pid.map.old1"; done <pids
}

# with_map_after 'SCRIPT' COMMAND…: runs the script, and then the command in the same process. $MAP
# names that process's map, there and afterwards.
with_map_after() {
  # shellcheck disable=SC2016 # for the inner shell
  run -0 bash -c 'echo $$ >>pids; MAP=/tmp/perf-$$.map; rm -f $MAP; eval "$0"; exec "$@"' "$@"
  MAP=/tmp/perf-$(tail -1 pids).map
}

can_sample() {
  # Under emulation it would sample the emulator.
  [ -z "$SLED_TARGET" ] && perf record -q -N -e cpu-clock:u -o probe.data true 2>/dev/null && return
  echo "# perf cannot sample here, so only its files were checked" >&3
  return 1
}

# profile OPTIONS: samples the example into ./perf.data.
profile() {
  # shellcheck disable=SC2016 # for the inner shell
  SLED_OPTIONS=$1 perf record -q -N -k mono -e cpu-clock:u -o perf.data sh -c 'echo $$ >>pids; exec "$@"' sh \
    "$BATS_FILE_TMPDIR/calculator" $'x*x*x*x*x*x*x*x\n+ x*x*x*x*x*x*x*x' 20000000 >/dev/null
}

hottest() {
  perf --buildid-dir cache report --stdio -q "$@" 2>/dev/null | awk 'NF { print $3; exit }'
}

@test "the example computes what bash does, and sledtrace info names its function" {
  need jq
  sum=0
  for ((x = 0; x < 50; x++)); do ((sum += x * x - 3 * (x - 70) - 1)) || true; done
  SLED_OPTIONS='output=trace.sled quiet=1' run -0 "$BATS_FILE_TMPDIR/calculator" 'x * x - 3 * (x - 70) - 1' 50
  assert_equal "$output" "$sum"
  assert_contains "$(sledtrace info trace.sled)" formula
  assert_equal "$(sledtrace info --format=json trace.sled |
    jq -c '.[0].jit_methods[] | [.name, .source_file, .unload_ns > .load_ns]')" '["formula","expression",true]'
}

@test "perf report names the example's function from the map" {
  need perf
  SLED_OPTIONS='mode=off perf=map' with_map_after '' "$BATS_FILE_TMPDIR/calculator" x 1
  assert_equal "$(cut -d' ' -f2- "$MAP")" "$(printf %x $((${#CODE} / 2))) formula"
  can_sample || return 0
  profile 'mode=off perf=map'
  assert_equal "$(hottest --sort=symbol)" formula
}

@test "perf inject takes the example's code and lines from the jitdump" {
  need perf
  export JITDUMPDIR=$PWD
  SLED_OPTIONS='mode=off perf=jitdump' "$BATS_FILE_TMPDIR/calculator" x 1
  assert_equal "$(records jit-*.dump | cut -d' ' -f1,3-)" $'line expression:1\nline expression:1\n'"code $((${#CODE} / 2)) formula $CODE"
  can_sample || return 0
  profile 'mode=off perf=jitdump'
  perf --buildid-dir cache inject --jit -i perf.data -o jitted.data
  assert_equal "$(hottest -i jitted.data --sort=symbol)" formula
  assert_equal "$(objdump --dwarf=decodedline jitted-*.so | awk '$1 == "expression" && $2 + 0 { print $2 }' | uniq | xargs)" '1 2'
}

@test "the map is private, has a line for each method that is not inlined, and names stay text" {
  SLED_OPTIONS='mode=off perf=map' drive pid "${BATCH[@]}" register $'code 1 0x3000 255 a b\n10 10 c' >pids
  assert_equal "$(cat "/tmp/perf-$(cat pids).map")" $'1000 40 outer\n2000 4 (unnamed)\n3000 ff a b?10 10 c'
  assert_equal "$(stat -c %a "/tmp/perf-$(cat pids).map")" 600
}

@test "a jitdump gives where lines start, and zeros for code that cannot be read" {
  JITDUMPDIR=. SLED_OPTIONS='mode=off perf=jitdump' drive 'string f' 'string f.js' \
    'method 1 0x1000 4 1 0 2 0 1:7 4:9' register 'code 2 0x2000 1 g'
  assert_equal "$(records jit-*.dump)" 'line 0x1000 f.js:7
line 0x1001 f.js:9
line 0x1004 f.js:9
code 0x1000 4 f 00000000
code 0x2000 1 g 00'
}

@test "a map that is asked for later, and a forked child's, begin with the methods that are alive" {
  drive pid 'code 1 16 1 gone' 'code 2 32 1 alive' 'unregister 1 1' 'start mode=off perf=map' \
    fork pid 'code 3 48 1 child' exit 'code 3 64 1 parent' >pids
  assert_equal "$(cat "/tmp/perf-$(head -1 pids).map")" $'20 1 alive\n40 1 parent'
  assert_equal "$(cat "/tmp/perf-$(tail -1 pids).map")" $'20 1 alive\n30 1 child'
}

@test "with children=none a forked child writes no map" {
  SLED_OPTIONS='perf=map children=none quiet=1' drive fork pid 'code 1 16 1 f' exit >pids
  [ ! -e "/tmp/perf-$(cat pids).map" ]
}

@test "methods that arrive through the collector are in the map" {
  need_intel
  INTEL_JIT_PROFILER64=$COLLECTOR SLED_OPTIONS='mode=off perf=map' with_map_after '' "$INTEL" 'v2 1 0x1000 8 f - -'
  assert_equal "$(cat "$MAP")" '1000 8 f'
}

@test "a program that reuses every descriptor keeps its file, and the map is whole" {
  SLED_OPTIONS='mode=off perf=map' drive pid 'code 1 16 1 f' 'reuse-descriptors own' 'code 2 32 1 g' >pids
  assert_equal "$(cat "/tmp/perf-$(cat pids).map")" $'10 1 f\n20 1 g'
  [ ! -s own ]
}

# shellcheck disable=SC2016 # for the inner shell
# qemu makes up /proc/self/stat.
# bats test_tags=native
@test "the process's own map is added to, a stale one moves aside, and a link is refused" {
  driver=$(made driver driver.c -lsled -lm)
  export SLED_OPTIONS='mode=off perf=map'
  with_map_after 'echo 1 1 other >$MAP' "$driver" 'code 1 16 1 f'
  assert_equal "$(cat "$MAP")" $'1 1 other\n10 1 f'
  with_map_after 'echo 1 1 stale >$MAP; touch -d yesterday $MAP' "$driver" 'code 1 16 1 f'
  assert_equal "$(cat "$MAP") / $(cat "$MAP.old1")" '10 1 f / 1 1 stale'
  touch target
  with_map_after 'ln -s $PWD/target $MAP' "$driver" 'code 1 16 1 f' 'code 2 32 1 g'
  assert_equal "$output" "sled: cannot write $MAP: a link, or another's file, is in the way; remove it. perf will not know JIT code from here on."
  [ ! -s target ]
}

@test "at a file size limit the program goes on, with one message" {
  export JITDUMPDIR=$PWD SLED_OPTIONS='mode=off perf=jitdump'
  with_map_after 'ulimit -f 1' "$(made driver driver.c -lsled -lm)" 'code 1 16 4096 f' 'code 2 32 1 g'
  assert_equal "$output" "sled: cannot write $PWD/jit-$(cat pids).dump: file size limit reached. perf will not know JIT code from here on."
}
