#!/usr/bin/env bats
# The files of other releases of XRay: maps with absolute addresses, and logs with libraries' ids.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load xray

# old_object: ./old.o, whose entries are of version 0. `shown` may be preempted, so a library needs
# a relocation with a symbol for it.
old_object() {
  cat >old.s <<'SOURCE'
.macro function name
  .text
  .type \name, %function
\name:
  .zero 32
1:
  .zero 32
  .size \name, . - \name
  .section xray_instr_map, "aw"
  .quad \name, \name, 0, 0
  .quad 1b, \name, 1, 0
.endm
.globl shown
.text
.zero 16
function shown
function hidden
.section .note.GNU-stack, "", %progbits
SOURCE
  "$CC" -c old.s
}

# sleds FILE: `ID ADDRESS FUNCTION KIND`.
sleds() {
  sledmap --format=csv "$1" | python3 -c '
import csv, sys
for row in csv.DictReader(sys.stdin):
    print(row["id"], int(row["address"], 16), int(row["function"], 16), row["kind"])'
}

sleds_by_nm() {
  local id=0 name address
  for name in shown hidden; do
    address=$((0x$(nm "$1" | awk -v name=$name '$3 == name { print $1 }')))
    echo "$((++id)) $address $address function-enter"
    echo "$id $((address + 32)) $address function-exit"
  done
}

@test "absolute addresses are relocated, whether or not the linker also wrote them in place" {
  old_object
  for flags in -shared '-pie -Wl,-e,shown' '-static -no-pie -Wl,-e,shown'; do
    # shellcheck disable=SC2086 # it is several words
    "$CC" -nostdlib $flags old.o -o linked
    assert_equal "$(sleds linked)" "$(sleds_by_nm linked)"
  done
}

# bats test_tags=native
@test "so are those that lld leaves at zero, and a copy without its relocations is refused" {
  need ld.lld
  old_object
  "$CC" -nostdlib -shared -fuse-ld=lld old.o -o linked
  assert_equal "$(sleds linked)" "$(sleds_by_nm linked)"
  objcopy --only-section=xray_instr_map linked alone 2>/dev/null
  run -1 --separate-stderr sledmap alone
  assert_contains "$stderr" 'copied without the relocations that fill it in'
}

@test "a map that was copied out alone reads, and names a log's functions by number" {
  old_object
  "$CC" -nostdlib -static -no-pie -Wl,-e,shown old.o -o linked
  objcopy --only-section=xray_instr_map linked alone 2>/dev/null
  assert_equal "$(sleds alone)" "$(sleds_by_nm linked)"
  run -1 sledmap --verify alone
  xray_log log <<<'in 1 5 0  in 2 5 1  out 2 5 2  out 1 5 3'
  assert_call_paths --map=alone log <<<$'#1 1\n#1;#2 1'
}

@test "functions of shared libraries are counted under their ids, with a note" {
  old_object
  "$CC" -nostdlib -shared old.o -o linked
  local first=$((1 << 24 | 1)) last=$((255 << 24 | 7))
  xray_log log <<<"in 1 5 0  arg $first 5 1 9  tail $first 5 2  out 1 5 3  in $last 5 4  out $last 5 5"
  run -0 --separate-stderr reported_calls '.*' log --map=linked
  assert_equal "$output" "#$first 1"$'\n'"#$last 1"$'\nshown 1'
  assert_contains "$stderr" 'functions of -fxray-shared libraries show as #ID'
  sledtrace report --lines --by=module,function --map=linked log
  for format in chrome perfetto speedscope xray html; do
    sledtrace export --format=$format --map=linked -o out log
  done
  xray_log log <<<"in $((1 << 24)) 5 0"
  run -1 sledtrace report --map=linked log
}

@test "an object's absolute addresses are relocated too" {
  old_object
  assert_equal "$(sleds old.o)" "$(sleds_by_nm old.o)"
}
