# Bounds the instructions that tracing adds to one call, in each mode.
# bats file_tags=native,x86_64
load ../../support/shell/sled

# Lower a bound when its path gets cheaper. Those of paths in C leave room for GCC 11 to 16.
declare -gA MOST=(
  [file]=116
  [flight]=102
  [profile]=128
  [watched]=172
  [itt]=212
  [handler]=1080
  [lock]=44
)

# The cheapest stretch counts: the first warms up, and a rare event may fall in another. Each fills a
# buffer or two, so what is done with full buffers counts too.
ROUNDS=32768 STRETCHES=3
CALLS=$((ROUNDS * STRETCHES))

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  need valgrind
  [[ ${SLED_BUILD_FLAGS:--O2} =~ ^-O2( -g)?$ ]] ||
    skip "the bounds are for a runtime built with -O2 -g, not $SLED_BUILD_FLAGS"
  build runtime/session/call_cost.c -pthread -lsled
  compile empty.so bench/empty_collector.c -shared -fPIC
  count call >untraced.call
  count lock >untraced.lock
}

# count WHAT: the instructions of one round. What the program prints goes to ./printed.
count() {
  valgrind -q --tool=callgrind --callgrind-out-file=counted "$BATS_FILE_TMPDIR/app" "$1" \
    "$ROUNDS" "$STRETCHES" >printed &&
    awk -v rounds="$ROUNDS" '$1 == "summary:" && (!least || $2 < least) { least = $2 }
      END { printf "%.0f\n", least / rounds }' counted.*
}

# assert_bound ROW WHAT [OPTION…]
assert_bound() {
  local traced untraced=$BATS_FILE_TMPDIR/untraced.${2/handler/call} added
  if (($# > 2)); then traced=$(with_options "${*:3}" count "$2"); else traced=$(count "$2"); fi
  added=$((traced - $(<"$untraced")))
  # Valgrind hides the vDSO, so the other clock would be a system call here and nowhere else.
  if [[ -e trace.sled && $2 == call && $(sledtrace info trace.sled) == *monotonic* ]]; then
    skip "under Valgrind this machine's counter is not trusted, so the usual path does not run"
  fi
  echo "# $1: $added instructions, at most ${MOST[$1]}" >&3
  ((added > 0 && added <= MOST[$1])) || fail "it takes $added instructions, not 1 to ${MOST[$1]}"
}

@test "a call to a file" {
  assert_bound file call output=trace.sled
  assert_call_paths <<<"tiny $CALLS"
}

@test "a call in flight mode, once the ring has wrapped" {
  assert_bound flight call output=trace.sled mode=flight buffer=512K
  assert_contains "$(call_paths)" "tiny "
}

@test "a call in profile mode" {
  assert_bound profile call output=trace.sled mode=profile
  assert_call_paths <<<"tiny $CALLS"
}

@test "a call of a function that slow= watches" {
  assert_bound watched call output=trace.sled slow=tiny@100s
  assert_contains "$(call_paths)" "tiny "
}

@test "a call to an empty ITT collector" {
  INTEL_LIBITTNOTIFY64=$BATS_FILE_TMPDIR/empty.so assert_bound itt call mode=itt
  grep -q do_nothing counted.*
}

@test "a call to the program's handler, which has sleds" {
  ROUNDS=1024 assert_bound handler handler
  assert_equal "$(<printed)" $((2 * 1024 * STRETCHES))
}

@test "taking and releasing a free lock, with waits=1" {
  assert_bound lock lock output=trace.sled waits=1
}
