#!/usr/bin/env bats
# The recorder's assembly gives the events that its C does, and values of any kind stay off the slow path.

load ../../support/shell/sled

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/recorder/fast_paths.c -D_GNU_SOURCE -lsled -ldl -Wl,-z,now
  "$HOST_CC" -O2 -I"$ROOT/runtime" "$TESTSUITE/runtime/recorder/list_events.c" -o list_events
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{app,list_events} .
}

# assert_paths_agree KINDS [OPTION…]: both give one stream of events, which has just these kinds.
assert_paths_agree() {
  trace "${@:2}"
  ./list_events <trace.sled >assembly
  LD_LIBRARY_PATH=$SLED_BUILD/portable trace "${@:2}"
  ./list_events <trace.sled >portable
  diff assembly portable | head -20
  cmp assembly portable
  assert_equal "$(cut -d' ' -f1 portable | sort -u | xargs)" "$1"
  sledtrace info --check trace.sled >/dev/null
}

@test "the portable library has no fast path in assembly" {
  run -0 nm "$SLED_BUILD/portable/libsled.so.1"
  assert_contains "$output" recorder_on_sled
  [[ $output != *recorder_counter_entry* ]]
}

@test "calls, recursion, longjmp, signals and tail calls give the same events, with either clock" {
  assert_paths_agree 'entry exit jump lapse tail unwind'
  # recurse makes depth + 1 calls, and depth takes each of 0 to 49 six times.
  assert_equal "$(reported_calls recurse)" 'recurse 7650'
  assert_paths_agree 'entry exit jump lapse tail unwind' clock=monotonic
}

@test "so they do where depth or under leave calls out" {
  assert_paths_agree 'entry exit jump lapse tail unwind' depth=4
  assert_paths_agree 'entry exit unwind' under=jump_back,recurse depth=3
}

@test "and with arguments" {
  assert_paths_agree 'argument entry exit jump lapse tail unwind' args=leaf
  assert_equal "$(grep -c '^argument -49$' portable)" 6
}

@test "and where many functions are named" {
  local named='args=leaf,recurse,escape,p?ng,on_signal'
  assert_paths_agree 'argument entry exit jump lapse tail unwind' "$named"
  assert_paths_agree 'argument entry exit jump lapse tail unwind' "$named" depth=4
}

@test "slow, stuck and idle leave the calls as the C has them" {
  local options=(mode=flight 'slow=leaf@1000s,p?ng@1000s,escape@1000s' stuck=recurse@1000s idle=on_signal)
  LD_LIBRARY_PATH=$SLED_BUILD/portable trace "${options[@]}"
  call_paths >portable
  trace "${options[@]}"
  assert_call_paths <portable
  assert_equal "$(reported_calls recurse)" 'recurse 7650'
  [ ! -e trace.sled.snap1 ]
}

@test "an argument is found in each register, whatever its value" {
  local last=6
  [ "$ARCH" != aarch64 ] || last=8
  assert_paths_agree 'argument entry exit' 'args=*' skip=main -- registers
  assert_equal "$(sed -n 's/^argument //p' assembly | sort -n | uniq -c | xargs)" \
    "$({ seq "-$last" -1; seq 1 "$last"; } | sed 's/^/300 /' | xargs)"
}

# bats test_tags=x86_64
@test "if the runtime's own code cannot be made writable, the C records the same" {
  need strace
  local refused
  SLED_OPTIONS='output=trace.sled quiet=1' strace -o calls -e mprotect -e signal=none ./app
  ./list_events <trace.sled >assembly
  refused=$(awk '/PROT_WRITE\|PROT_EXEC/ { print NR; exit }' calls)
  SLED_OPTIONS='output=trace.sled verbose=1' run -0 \
    strace -o calls -e mprotect -e "inject=mprotect:error=EACCES:when=$refused" ./app
  assert_contains "$output" "the runtime's own code cannot be made writable"
  ./list_events <trace.sled | cmp - assembly
}

# bats test_tags=native
@test "negative arguments, markers and metadata cost no system calls" {
  need strace
  SLED_OPTIONS='mode=trace output=trace.sled quiet=1 args=leaf' strace -o calls -e rt_sigprocmask ./app values
  assert_equal "$(./list_events <trace.sled | grep -cE '^((argument|metadata) -1$|marker )')" 9000
  (($(wc -l <calls) < 300)) || fail "$(wc -l <calls) system calls"
}

# Stepping is too slow under emulation, and can keep an exclusive pair from ever succeeding.
# bats test_tags=x86_64
@test "a signal at any instruction neither loses a value nor mixes two" {
  read -r rounds signals _ < <(trace args=leaf -- interrupted)
  wait $!
  ((signals > 300)) || fail "only $signals signals"
  sledtrace info --check trace.sled >/dev/null
  assert_equal "$(./list_events <trace.sled | grep -E '^(argument|marker|metadata)' | sed 's/marker.*/marker/' |
    LC_ALL=C sort | uniq -c | xargs)" \
    "$rounds argument -1 $signals argument -2 $((rounds + signals)) marker $rounds metadata -1 $signals metadata -2"
}

# bats test_tags=x86_64
@test "a signal at any instruction neither loses a brief sleep nor records it twice" {
  read -r rounds _ sleeps < <(trace args=leaf skip=main waits=1 -- sleeps)
  wait $!
  [[ $(sledtrace info trace.sled) == *'switch records'* ]] || skip 'the kernel refuses perf_event_open'
  sledtrace info --check trace.sled >/dev/null
  assert_equal "$(sledtrace report --format=csv trace.sled | grep ^poll, | cut -d, -f2)" "$rounds"
  ./list_events <trace.sled >events
  # Each round but the first has slept.
  assert_equal "$(awk '/^off_cpu/ { seen = 1 } /^argument -1$/ { lost += rounds++ && !seen; seen = 0 }
    END { print rounds, lost }' events)" "$rounds 0"
  (($(grep -c '^off_cpu waited' events) <= sleeps)) || fail "more waits than the kernel's $sleeps"
}

@test "a hit gives its registers, at every kind of sled" {
  local registers='0 1 2 4 5 6 sp 8 9 10 11' kinds=(1 0 3 2 2)
  if [ "$ARCH" = aarch64 ]; then registers="$(seq -s' ' 0 18) 29 30 sp" kinds=(1 0 3 2); fi
  compile app runtime/recorder/hit_registers.c "$ROOT/runtime/arch/$ARCH/recorder.S" -D_GNU_SOURCE \
    -I"$ROOT/runtime" -I"$ROOT/runtime/arch/$ARCH"
  assert_equal "$(./app)" "$(printf "%s: $registers\n" "${kinds[@]}")"
}
