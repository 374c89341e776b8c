#!/usr/bin/env bats
# sledmap on Clang's files, against llvm-xray.
# shellcheck disable=SC2154 # bats sets stderr
# Clang builds these programs, and has XRay's runtime only for this machine.
# bats file_tags=native

load ../../support/shell/sled
load ../sledmap/sledmap
load xray

setup() {
  need clang-19 llvm-xray-19 ld.lld jq
  cd "$BATS_TEST_TMPDIR" || return
}

# assert_as_extracted FILE [OPTION…]: the two quote different names, which YAML does not mind.
assert_as_extracted() {
  assert_equal "$(sledmap --format=yaml "$@" | tr -d "'")" \
    "$(llvm-xray-19 extract --symbolize "$1" | tr -d "'")"
  sledmap --verify "$@"
}

@test "programs and libraries read as llvm-xray extracts them" {
  clang_xray pie xray.cc
  clang_xray fixed xray_events.c -no-pie -fuse-ld=lld
  clang_xray library xray.cc -shared -fPIC -Wl,--gc-sections -ffunction-sections
  clang_xray arm xray_events.c --target=aarch64-linux-gnu -shared -fPIC -nostdlib -fuse-ld=lld
  for file in pie fixed library arm; do
    assert_as_extracted $file
  done
}

@test "a stripped program keeps its ids and sleds, and says why it has no names" {
  clang_xray app xray_events.c -s
  run --separate-stderr -0 sledmap --format=yaml app
  assert_equal "$output" "$(llvm-xray-19 extract app)"
  assert_equal "$stderr" "sledmap: app: no name for 2 of 2 functions; XRay's map has none, so they need the symbol table or the debug file"
}

# llvm-xray 19 reads one function of an object, and refuses a file with typed events.
@test "objects, archives and typed events read whole, for x86-64 and AArch64" {
  for target in x86_64 aarch64; do
    clang_xray $target.o xray_events.c -c -DTYPED --target=$target-linux-gnu
    assert_equal "$(sledmap --format=csv $target.o | cut -d, -f1,4,6)" "id,kind,name
1,function-enter,main
1,function-exit,main
2,function-enter,custom
2,custom-event,custom
2,typed-event,custom
2,function-exit,custom"
    assert_equal "$(rows $target.o --id=2 | cut -d' ' -f3)" "$(address_of custom $target.o)"
    assert_equal "$(sledmap --verify $target.o)" "$target.o: verified 6 sleds in 2 functions"
  done
  ar rc both.a x86_64.o aarch64.o
  assert_equal "$(rows both.a --only=custom | cut -d' ' -f1,2)" $'2 x86_64.o\n4 aarch64.o'
}

@test "lookups, totals and --verify work on Clang's map" {
  clang_xray app xray_events.c
  local address size
  read -r address size _ < <(nm -S app | grep ' custom$')
  assert_equal "$(rows app --address="$(printf %x $((0x$address + 0x$size - 1)))")" \
    "2 $(address_of custom) $((0x$size)) 3 custom"
  assert_equal "$(sledmap --stats --format=csv app | tail -1)" 2,5,2,2,0,0,1,0,0,59,160,219
  poke app $((0x$address)) '\x90'
  assert_refused 1 "app: function 2 (custom): the function-enter sled at $(address_of custom) is 90 09, not eb 09" --verify app
  poke app $(($(section_offset xray_instr_map) + 64 + 16)) '\x09'
  run --separate-stderr -1 sledmap app
  assert_contains "$stderr" "damaged: a bad entry at offset 0x40"
  assert_equal "${#lines[@]}" 2
}

@test "a program with both maps shows both, each with its own ids" {
  "$CC" -O2 -c -fplugin="$PLUGIN" -x c - -o gcc.o <<<'int from_gcc(void) { return 1; }'
  clang_xray app xray_events.c gcc.o
  assert_equal "$(rows app | cut -d' ' -f1,2,6)" $'sled 1 from_gcc\nxray 1 main\nxray 2 custom'
  assert_equal "$(sledmap --format=json --id=1 app | jq -r 'map(.tracer) | unique | join(" ")')" "sled xray"
  assert_equal "$(names app --tracer=sled)" from_gcc
  assert_as_extracted app --tracer=xray
  assert_refused 1 "app: it has two maps, whose ids would clash in YAML; choose one with --tracer=sled or --tracer=xray" --format=yaml app
  assert_refused 1 "gcc.o: it has no map of XRay's, which Clang writes with -fxray-instrument" --tracer=xray gcc.o
}

@test "YAML reads the same as tools write it and with a comment" {
  local name
  for name in plain a.b-c "''" "'it''s, a: {b} # c '" "''''" -1 .5 "a b" "'a' " "'é'"; do
    printf -- '---\n- { id: 1, address: 0x10, function: 16, kind: tail-exit, always-instrument: true, function-name: %s }\n' "$name" >map
    assert_equal "$(sledmap --format=json map)" "$( (cat map && echo '# x') | sledmap --format=json -)"
  done
}
