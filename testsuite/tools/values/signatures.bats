#!/usr/bin/env bats
# Random signatures, whose traced values must be the constants that were passed, and what gdb sees.

load ../../support/shell/sled
load ../../support/shell/processes

ask_gdb() {
  local script=$BATS_TEST_DIRNAME/ask.gdb emulator
  rm -f gdb.json stub
  if [ -z "$SLED_TARGET" ]; then
    gdb -nx -batch -ex starti -x "$script" app >gdb.log 2>&1 || fail "$(tail gdb.log)"
    return
  fi
  QEMU_GDB=stub ./app >/dev/null 2>&1 3>&- &
  emulator=$!
  while [ ! -S stub ] && kill -0 $emulator; do sleep 0.01; done
  gdb-multiarch -nx -batch -ex "set sysroot $QEMU_LD_PREFIX" -ex 'target remote stub' -x "$script" app >gdb.log 2>&1 ||
    { kill -KILL $emulator; fail "$(tail gdb.log)"; }
  wait $emulator || true
}

# assert_agreement FLAG…
assert_agreement() {
  local seed first=${SLED_SEED:-1}
  need python3 "gdb${SLED_TARGET:+-multiarch}"
  for seed in $(seq "$first" $((first + $(sized 0 19)))); do
    echo "seed $seed"
    python3 "$BATS_TEST_DIRNAME/signatures.py" write "$seed" "$(sized 24 60)"
    build main.c generated.c -g -w -Wno-psabi -Wno-packed-bitfield-compat -fno-ipa-icf "$@"
    trace 'values=f*,c*'
    sledtrace tree --calls --format=json trace.sled >calls.json
    ask_gdb
    python3 "$BATS_TEST_DIRNAME/signatures.py" judge "$ARCH"
  done
}

@test "generated signatures at -O0" {
  assert_agreement -O0
}

@test "generated signatures at -O2" {
  assert_agreement -O2
}

@test "generated signatures at -O2 -flto" {
  assert_agreement -O2 -flto
}
