#!/usr/bin/env bats
# sledmap on sound ELF files and archives, against nm, objdump and llvm-xray.
# shellcheck disable=SC2154 # bats sets stderr

load ../../support/shell/sled
load sledmap

ALL="leaf main rare split tail"

# How objdump shows the sleds, and how many bytes those of mapped.c add.
case $ARCH in
  x86_64) NOP=nopl EXIT=ret SLED_BYTES=50 ;;
  aarch64) NOP=nop EXIT=nop SLED_BYTES=44 ;;
esac

object() {
  compile "$1" "$2" -c -fplugin="$PLUGIN" "${@:3}"
}

# Address, size and name of each function, from the map and from nm.
mapped_functions() {
  rows "$1" | awk '{ print $(NF - 3), $(NF - 2), $NF }' | sort
}

symbol_functions() {
  nm -S "$1" | grep -E ' (leaf|main|rare|split|tail)$' | while read -r address size _ name; do
    printf '0x%x %d %s\n' "0x$address" "0x$size" "$name"
  done | sort
}

@test "addresses and sizes are nm's, in every kind of ELF file" {
  for flags in -pie "-no-pie -fno-pic" "-shared -fPIC" -c "-c -ffunction-sections"; do
    # shellcheck disable=SC2086 # several flags
    build tools/sledmap/mapped.c $flags
    assert_equal "$(mapped_functions app)" "$(symbol_functions app)"
    assert_equal "$(rows app | cut -d' ' -f1 | xargs)" "1 2 3 4 5"
    assert_equal "$(sledmap --verify app)" "app: verified 11 sleds in 5 functions"
  done
}

@test "every sled is listed with its kind and flag, where objdump shows one" {
  need jq
  build tools/sledmap/mapped.c
  objdump -d --no-show-raw-insn app >code
  sledmap --format=json app | jq -r '.[] | "\(.address) \(.name) \(.kind) \(.always_instrument)"' |
    while read -r address rest; do
      echo "$rest $(awk -v place="${address#0x}:" '$1 == place { print $2 }' code)"
    done | sort >found
  assert_equal "$(<found)" "$(sort <<SLEDS
leaf function-enter true $NOP
leaf function-exit true $EXIT
main function-enter false $NOP
main function-exit false $EXIT
rare function-enter false $NOP
rare function-exit false $EXIT
split function-enter false $NOP
split function-exit false $EXIT
split function-exit false $EXIT
tail function-enter false $NOP
tail tail-exit false $NOP
SLEDS
  )"
}

@test "csv and json hold the same rows" {
  need jq
  build tools/sledmap/mapped.c
  assert_equal "$(sledmap --format=csv app)" \
    "$(sledmap --format=json app | jq -r '(.[0] | keys_unsorted), .[] | map(tostring) | join(",")')"
}

@test "a function is found by id, by any address inside it, and by glob" {
  need jq
  build tools/sledmap/mapped.c -freorder-blocks-and-partition
  read -r id address size _ <<<"$(rows app --only=split)"
  assert_equal "$address" "$(address_of split)"
  for option in --id="$id" --address="$address" --address="$(printf %016x $((address + size - 1)))" \
    --address="$(printf 0x%x $(($(address_of split.cold) + 1)))"; do
    assert_equal "$(names app "$option")" split
  done
  assert_equal "$(names app --only='?ai?, leaf' --only=rare)" "leaf main rare tail"
  assert_equal "$(names app --only=module:app)" "$ALL"
}

@test "a lookup that finds nothing says so" {
  build tools/sledmap/mapped.c
  assert_refused 1 "app: no function has id 6; the last id is 5" --id=6 app
  assert_refused 1 "app: no function with sleds is at $(address_of _start); give the address in the file, as nm and objdump show it" \
    --address="$(address_of _start)" app
  assert_refused 1 "app: 'laef' matches no function (did you mean 'leaf'?); one that was inlined has no sleds" --only=laef,leaf app
  assert_contains "$output" leaf
}

@test "stats count the sleds, and the bytes that they and the map take" {
  need jq
  build tools/sledmap/mapped.c -c
  records=$(size -A app | awk '$1 == ".sled.1" { sum += $2 } END { print sum - 4 }')
  assert_equal "$(sledmap --stats app | xargs)" \
    "functions 5 sleds 11 function-enter 5 function-exit 5 tail-exit 1 bytes of sleds $SLED_BYTES bytes of map $records bytes added $((records + SLED_BYTES))"
  assert_equal "$(sledmap --stats --format=json --only=tail app | jq -c '.[] | [.functions, .tail_exit]')" "[1,1]"
}

@test "stripping changes nothing" {
  build tools/sledmap/mapped.c
  strip app -o stripped
  assert_equal "$(sledmap stripped)" "$(sledmap app)"
}

@test "with names=no, names come from the symbols or from the right debug file" {
  need jq
  build tools/sledmap/mapped.c -c -ffunction-sections -fplugin-arg-sled-names=no
  assert_equal "$(names app)" "$ALL"
  for id in sha1 none; do
    build tools/sledmap/mapped.c -fplugin-arg-sled-names=no -Wl,--build-id=$id
    assert_equal "$(names app)" "$ALL"
    objcopy --only-keep-debug app app.debug
    objcopy --strip-all --add-gnu-debuglink=app.debug app
    assert_equal "$(names app)" "$ALL"
    compile app.debug tools/sledmap/mapped.c -O1 -w
    assert_refused 0 "app: no name for 5 of 5 functions; with names=no, they need the symbol table or the debug file" app
  done
}

@test "ld -r output and archives, thin and nested too, hold their parts' functions" {
  need jq
  mkdir lib
  echo 'int other(void) { return 1; }' >other.c
  echo 'int plain(void) { return 2; }' >plain.c
  object first.o tools/sledmap/mapped.c -ffunction-sections
  object a_member_with_a_long_name.o other.c
  compile plain.o plain.c -c
  ld -r ./*.o -o lib/joined.o
  ar rc lib/full.a ./*.o other.c
  ar rcT lib/thin.a ./*.o
  ar rcT lib/nested.a lib/full.a
  for file in lib/*; do
    assert_equal "$(names "$file")" "leaf main other rare split tail"
    assert_equal "$(sledmap --verify "$file")" "$file: verified 13 sleds in 6 functions"
  done
  assert_equal "$(rows lib/full.a --only=other | cut -d' ' -f1-4)" "1 a_member_with_a_long_name.o .text 0x0"
}

@test "hostile names stay text in every format" {
  need jq
  echo 'int f(void) { return 1; }' >f.c
  object f.o f.c -fplugin-arg-sled-names=no
  objcopy --redefine-sym f=$'=a,"b\'</script>\e[2J\xff\xc3\xa9' f.o
  assert_equal "$(rows f.o | cut -d' ' -f6)" "=a,\"b'</script>\\x1b[2J\\xffé"
  assert_contains "$(sledmap --format=csv f.o)" ",\"'=a,\"\"b'</script>\\x1b[2J\\xffé\","
  assert_equal "$(sledmap --format=json f.o | grep -c '</')" 0
  assert_equal "$(names f.o)" $'=a,"b\'</script>\e[2J\\xff\xc3\xa9'
  assert_equal "$(sledmap --format=yaml f.o | names -)" "$(names f.o)"
}

@test "bad usage names the mistake" {
  assert_refused 2 "unknown option '--stast'; did you mean '--stats'?" app --stast
  assert_refused 2 "unknown option '-stats'; did you mean '--stats'?" -stats app
  assert_refused 2 "unknown option '-x'; see 'sledmap --help'" -x app
  assert_refused 2 "option '--verify' takes no value" --verify=1 app
  assert_refused 2 "option '--id' needs a value" app --id
  assert_refused 2 "unknown format 'jsn'; did you mean 'json'?" --format=jsn app
  assert_refused 2 "unknown format 'markdown'; choose text, csv, json or yaml" --format=markdown app
  assert_refused 2 "--id: 0 is out of range; give 1 to 4294967295" --id=0 app
  assert_refused 2 "--address: 'main' is not an address; write it in hex, as in 0x1130" --address=main app
  assert_refused 2 "no file given; see 'sledmap --help'"
}

@test "the help and the manual list the same options" {
  assert_equal "$(sledmap --help | sed -nE 's/^  (-h, )?(--[a-z]+).*/\2/p' | sort)" \
    "$(sed -nE 's/^\| .(--[a-z]+).*/\1/p' "$ROOT/docs/reference/sledmap.md" | sort)"
}

@test "a full disk is an error, and a closed pipe is not" {
  seq 20000 | sed 's/.*/- { id: &, address: &, function: &, kind: tail-exit, always-instrument: no, function-name: f }/' >map
  run -1 bash -c 'sledmap map >/dev/full'
  assert_equal "$output" "sledmap: standard output: cannot write: No space left on device"
  run -0 bash -o pipefail -c 'sledmap --format=csv map | head -1'
  assert_equal "$output" "id,address,function,kind,always_instrument,name"
  echo '- { id: x }' >>map
  run -1 bash -o pipefail -c 'sledmap --format=csv map | head -1'
}
