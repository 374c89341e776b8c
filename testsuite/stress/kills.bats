#!/usr/bin/env bats
# SIGKILL at any moment leaves a trace that holds each call once.

load ../support/shell/processes

setup_file() {
  build_once stress/killed_at_random.c -lrt
}

# assert_counted FUNCTION COUNT: the last call may have begun without counting itself. `least` says
# how many the trace must hold.
assert_counted() {
  local calls
  calls=$(sed -n "s/^$1 //p" reported)
  ((${calls:-0} >= $(least "$2") && ${calls:-0} <= $2 + 1)) || fail "$1 ran $2 times, but the trace has $calls"
}

# assert_kills KILLS WORST-STATE [OPTION…]
assert_kills() {
  local kill seed left right busy=0 slowness=1
  [ -z "$SLED_TARGET" ] || slowness=16
  for ((kill = 0; kill < $1 || (busy == 0 && kill < 2 * $1); kill++)); do
    seed=$((${SLED_SEED:-1} * 1000 + kill))
    echo "seed $seed"
    rm -f trace.sled
    run -137 trace "${@:3}" -- "$slowness" $seed
    read -r left right < <(od -An -td8 counts)
    : >reported
    if [ -s trace.sled ]; then
      sledtrace info --check --allow="$2" trace.sled 2>said || fail "$(cat said)"
      reported_calls 'left|right' >reported 2>said
    fi
    assert_counted left "$left"
    assert_counted right "$right"
    busy=$((busy + (left > 0)))
  done
  ((busy > 0))
}

@test "after SIGKILL at random moments every trace reads, with no call lost or doubled" {
  least() { echo "$1"; }
  assert_kills "$(sized 20 500)" unended
}

@test "so does a flight recording, as far back as its rings reach" {
  # Seven eighths of the ring, at 16 bytes a call, less the parts' heads.
  least() { echo $(($1 < 3500 ? $1 : 3500)); }
  assert_kills "$(sized 12 500)" unended mode=flight buffer=64K
}

@test "so does a profile, or it says how many events it was adding" {
  least() {
    local missing
    missing=$(sed -n 's/.*middle of an update, so up to \([0-9]*\) events.*/\1/p' said 2>/dev/null)
    echo $(($1 - (${missing:-0} + 1) / 2))
  }
  assert_kills "$(sized 10 500)" incomplete mode=profile
}

# A step would undo AArch64's exclusive loads for ever, and qemu has no ptrace.
# bats test_tags=native,x86_64
@test "a kill between any two instructions leaves a trace that reads" {
  build stress/stepped.c -lsled
  for mode in trace "flight buffer=64K" profile; do
    rm -f trace.sled state.*
    ./app "mode=$mode output=trace.sled quiet=1" || { [ $? = 77 ] && lacking ptrace; }
    [ -e state.20 ]
    sledtrace info --check --allow=incomplete state.* >/dev/null 2>said || fail "$mode: $(grep -v killed said | head)"
  done
}

# bats test_tags=native,x86_64
@test "and while a buffer is saved, it loses no call and doubles none" {
  build stress/stepped.c -lsled
  ./app saving 'mode=trace output=trace.sled quiet=1' || { [ $? = 77 ] && lacking ptrace; }
  LC_ALL=C grep -qaP '\xd5CHK\x16\x00' trace.sled || fail 'no COMPACT chunk was written'
  mapfile -t states < <(printf '%s\n' state.* | sort -V)
  sledtrace info --check --allow=unended "${states[@]}" 2>said || fail "$(grep -v killed said | head)"
  assert_equal "$(sledtrace info "${states[@]}" 2>/dev/null | awk '$1 == "calls" { print $2 }' | uniq)" "$(seq 232 256)"
}
