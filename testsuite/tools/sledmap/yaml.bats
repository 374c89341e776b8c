#!/usr/bin/env bats
# sledmap and XRay's YAML, in both directions.
# shellcheck disable=SC2154 # bats sets stderr

load ../../support/shell/sled
load sledmap

SLED="address: 0x10, function: 0x10, kind: function-enter, always-instrument: true"

clean_map() {
  cat <<'YAML'
---
- { id: 1, address: 0x10, function: 0x10, kind: function-enter, always-instrument: true, function-name: 'a::f(int, char)', version: 2 }
- { id: 1, address: 0x1A, function: 0x10, kind: tail-exit, always-instrument: true, function-name: 'a::f(int, char)', version: 2 }
- { id: 2, address: 0x20, function: 0x20, kind: log-args-enter, always-instrument: false, function-name: 'g', version: 2 }
...
YAML
}

# assert_bad_line TEXT MESSAGE: TEXT is the map's second line.
assert_bad_line() {
  printf '%s\n' "- { id: 1, $SLED, function-name: f }" "$1" >map
  assert_refused 1 "map: line 2: $2" map
  assert_equal "${#lines[@]}" 2
}

@test "llvm-xray takes the YAML, and names a log's calls from it" {
  need llvm-xray-19
  printf '#include <setjmp.h>\njmp_buf place;\nint main(void) { return setjmp(place); }\n' >main.c
  build main.c
  assert_contains "$(sledmap --format=csv app)" ,landing,
  sledmap --format=yaml app >map.yaml
  cat >log.yaml <<'LOG'
header: { version: 1, type: 0, constant-tsc: true, nonstop-tsc: true, cycle-frequency: 1 }
records:
  - { type: 0, func-id: 1, cpu: 0, thread: 1, kind: function-enter, tsc: 1 }
  - { type: 0, func-id: 1, cpu: 0, thread: 1, kind: function-exit, tsc: 2 }
LOG
  run -0 llvm-xray-19 account --instr_map=map.yaml log.yaml
  assert_contains "$output" "@($(address_of main | cut -c3-))"
}

@test "what llvm-xray extracts reads, and is written back the same" {
  need llvm-xray-19 clang-19 jq
  echo 'namespace a { int f(int, char) { return 1; } } int main() { return a::f(1, 2); }' >x.cc
  clang-19 -fxray-instrument -fxray-instruction-threshold=1 -fno-xray-link-deps x.cc -o x
  llvm-xray-19 extract --symbolize x >map
  assert_equal "$(names map)" "a::f(int, char) main"
  assert_equal "$(sledmap --format=yaml map | tr -d "'")" "$(tr -d "'" <map)"
}

@test "a program's YAML gives the same sleds as the program" {
  build tools/sledmap/mapped.c
  assert_equal "$(sledmap --format=yaml app | sledmap --format=csv -)" \
    "$(sledmap --format=csv app | cut -d, -f1-6)"
}

@test "YAML as people save and edit it reads like clean YAML" {
  clean_map | sed 's/$/\r/' >crlf
  (printf '\xef\xbb\xbf' && clean_map) >bom
  clean_map | iconv -t UTF-16 >utf16
  clean_map | sed '/^- /s/$/  # note\n/; s/: /:   /g; s/true/Yes/; s/0x1A/26/' >edited
  clean_map | sed '1d; $d; s/^/  /' | head -c -1 >bare
  clean_map | sed -E 's/\{ | \}//g; s/, ([a-z-]+:)/\n  \1/g' >block
  clean_map | sed '3{h; d}; 4G' >reordered
  for file in *; do
    assert_equal "$(sledmap --format=yaml "$file")" "$(clean_map)"
  done
}

@test "lookups work on YAML" {
  need jq
  clean_map >map
  for option in --id=1 --only=f --address=0x10 --address=0x15 --address=0x1a; do
    assert_equal "$(names map $option)" "a::f(int, char)"
  done
  run -1 sledmap --address=0x1f map
  assert_refused 1 "map: a YAML map has no code to verify; give the program itself" --verify map
}

@test "a mistake is named with its line, and the sleds before it are read" {
  assert_bad_line "- { id: 2, adress: 1 }" "unknown key 'adress'; did you mean 'address'?"
  assert_bad_line "- { id: 2, kind: tail_exit }" "unknown kind 'tail_exit'; did you mean 'tail-exit'?"
  assert_bad_line "- { id: 2 }" "this sled has no 'address'"
  assert_bad_line "- { id: 2, id: 3 }" "this sled has 'id' twice"
  assert_bad_line "- { address: 0010 }" "address '0010' is not a number; write hex after 0x, or decimal with no leading 0"
  assert_bad_line "- { id: 2147483648 }" "id 2147483648 is too large; the most is 2147483647"
  assert_bad_line "- { id: 1, ${SLED//0x10/0x20} }" "id 1 already means the function at 0x10; give each its own id"
  assert_bad_line "- *first" "aliases are not read; write the value out"
  assert_bad_line "- { id: $(printf '[%.0s' {1..100000})" "nested too deeply; a sled holds only plain values"
  assert_bad_line "- { id: 2 ]" "not valid YAML: did not find expected ',' or '}', while parsing a flow mapping from line 2"
}

@test "bytes that are not UTF-8, and a file past the limit, are refused" {
  clean_map | sed "4s/'g'/\xff/" >map
  assert_refused 1 "map: line 4: invalid leading UTF-8 octet; save a YAML map as UTF-8 text" map
  truncate -s 1025M map
  assert_refused 1 "map: a YAML map can be 1 GiB at most; give the program itself" map
}
