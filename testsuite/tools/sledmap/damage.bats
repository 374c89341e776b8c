#!/usr/bin/env bats
# sledmap on files that are wrong or damaged.
# shellcheck disable=SC2154 # bats sets stderr

load ../../support/shell/sled
load sledmap

# Makes ./app an object with two records, whose names are "one" and "two", and sets SECOND to the
# second's offset: the first has 20 bytes, two sleds and a name.
two_records() {
  echo 'int one(void) { return 1; } int two(void) { return 2; }' >two.c
  build two.c -c
  SECOND=$(($(section_offset .sled.1) + 32))
}

@test "a file with no map says why" {
  compile plain tools/sledmap/mapped.c -w
  assert_refused 1 "plain: no sled map; compile it with -fplugin=sled.so" plain
  build tools/sledmap/mapped.c -c -flto
  ar rc lto.a app
  assert_refused 1 "lto.a(app): an LTO object has no code yet; link it with -flto -fplugin=sled.so, and give the result" lto.a
  build tools/sledmap/mapped.c
  objcopy --only-keep-debug app app.debug
  assert_refused 1 "app.debug: a separate debug file holds no map; give the program or library itself" app.debug
  gzip app
  assert_refused 1 "app.gz: not an executable, library, object, archive or YAML map" app.gz
  touch empty
  assert_refused 1 "empty: the file is empty" empty
  assert_refused 1 "gone: cannot read: No such file or directory" gone
  assert_refused 1 ".: cannot read: it is a folder" .
  assert_refused 1 "/dev/zero: cannot read: not a regular file" /dev/zero
}

@test "verify names a sled whose bytes changed" {
  case $ARCH in
    x86_64) nop='0f 1f 44 00 00' ;;
    aarch64) nop='1f 20 03 d5' ;;
  esac
  two_records
  poke app "$(section_offset .text)" '\xcc'
  assert_refused 1 "app: function 1 (one): the function-enter sled at 0x0 is cc ${nop#* }, not $nop" --verify app
  assert_equal "$output" ""
}

@test "verify finds a missing entry and overlapping sleds" {
  two_records
  poke app $((SECOND + 20)) '\x02\0\0\0\x02\0\0\0'
  assert_refused 1 "app: function 2 (two) has no entry sled
sledmap: app: sleds of functions 2 and 2 overlap at $(address_of two)" --verify app
}

@test "records before a damaged one are read, and the rest is named" {
  two_records
  poke app $((SECOND + 1)) '\xfc\xff\xff'
  run -1 --separate-stderr sledmap app
  assert_contains "$stderr" "damaged: a bad record at offset 0x20 of section"
  assert_equal "$(rows app 2>/dev/null | awk '{ print $NF }')" one
}

@test "a newer record is skipped, and takes no id" {
  two_records
  poke app $((SECOND - 32)) '\x7f'
  assert_refused 1 "app: a newer plugin wrote 1 of its records; read them with its sledmap" app
  assert_equal "$(rows app 2>/dev/null | awk '{ print $1, $NF }')" "1 two"
}

@test "a function that is outside the code keeps its id from others" {
  two_records
  poke app $((SECOND - 32 + 8)) '\xff\xff\xff\xff'
  assert_refused 1 "app: damaged: function 1 (one) is not within the file's code" app
  assert_equal "$(rows app 2>/dev/null | awk '{ print $1, $NF }')" "2 two"
}

@test "a cut file or a missing member is named, and sound members are read" {
  two_records
  head -c 500 app >cut.o
  run -1 sledmap cut.o
  assert_contains "$output" "cut.o: damaged or cut short: its section headers"
  cp app other
  ar rc full.a app other
  ar rcT thin.a app other
  truncate -s -100 full.a
  rm other
  assert_refused 1 "thin.a(other): cannot read $(pwd -P)/other: No such file or directory" thin.a
  assert_equal "${#lines[@]}" 3
  run -1 --separate-stderr sledmap full.a
  assert_contains "$stderr" "full.a: damaged or cut short: the member at offset"
  assert_equal "${#lines[@]}" 3
}

@test "verify finds a map that the linker scattered" {
  echo 'int other(void) { return 1; }' >other.c
  build tools/sledmap/mapped.c other.c -Wl,--unique
  run -1 sledmap --verify app
  assert_contains "$output" "app: the linker scattered the map"
}
