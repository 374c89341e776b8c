# What the plugin's tests share.

load "${BASH_SOURCE[0]%/*}/../support/shell/sled"

# for_processor X86_64 AARCH64: prints the one that applies.
for_processor() {
  if [ "$ARCH" = x86_64 ]; then printf '%s\n' "$1"; else printf '%s\n' "$2"; fi
}

# The flag that marks where indirect branches may land, and a sled as the plugin writes it.
# shellcheck disable=SC2034 # the tests use it
MARK_TARGETS=$(for_processor -fcf-protection -mbranch-protection=standard)
SLED_TEXT=$(for_processor '.byte 0x0f, 0x1f, 0x44, 0x00, 0x00' nop)

# The names of the functions in FILE's map, sorted, on one line.
mapped() {
  sledmap --format=csv "$1" | awk -F, '$4 == "function-enter" { print $(NF - 1) }' |
    LC_ALL=C sort | xargs
}

# sleds FILE KINDS: "address kind" for each sled whose kind matches, sorted.
sleds() {
  sledmap --format=csv "$1" | awk -F, -v kinds="$2" 'NR > 1 && $4 ~ kinds { print $2, $4 }' | sort
}

# records FILE COLUMN: each function's name with its flags, frame or argument, sorted.
records() {
  [ -x "$BATS_FILE_TMPDIR/records" ] ||
    compile "$BATS_FILE_TMPDIR/records" plugin/records.c -I"$ROOT/runtime" "$ROOT/runtime/common/abi/map.c"
  objcopy -O binary -j .sled.1 "$1" records.bin
  "$BATS_FILE_TMPDIR/records" "$2" <records.bin | LC_ALL=C sort
}

# assert_sleds_match_disassembly [FLAGS]: every function of ./app named t_* has the entry, exit and
# tail sleds that its disassembly implies.
# shellcheck disable=SC2120 # the tests pass it
assert_sleds_match_disassembly() {
  local expected padding=0
  [[ ! ${1:-} =~ patchable-function-entry=([0-9]+),([0-9]+) ]] ||
    padding=$((BASH_REMATCH[1] - BASH_REMATCH[2]))
  expected=$(objdump -d --no-show-raw-insn app |
    awk -v padding="$padding" -f "$TESTSUITE/plugin/expected_sleds.awk" \
      -f "$TESTSUITE/plugin/expected_sleds_$ARCH.awk" | sort)
  assert_contains "$expected" function-exit
  assert_equal "$(sleds app 'enter|exit')" "$expected"
  sledmap --verify app
}

# assert_same_code SOURCE [FLAG…]: the plugin only adds to the assembly, and adds no instruction
# before the bootstrap, which comes last.
assert_same_code() {
  # Location views number the line table's rows, and a sled may add a row for the same line.
  local flags=(-S -gno-record-gcc-switches -gno-variable-location-views)
  compile plain.s "$@" "${flags[@]}"
  compile sleds.s "$@" "${flags[@]}" -fplugin="$PLUGIN"
  grep -qE "\.Lsled_.*$SLED_TEXT" sleds.s
  sed -i '/^\t\.weakref \.Lsled_errno/,/\.dc\.a \.Lsled_destructor/d' sleds.s
  assert_equal "$(diff --minimal plain.s sleds.s | grep -E $'^<|^> \t([a-z]|\\.cfi|\\.loc |\\.p2align)')" ""
}
