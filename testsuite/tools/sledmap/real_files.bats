#!/usr/bin/env bats
# Both tools on what real programs leave: files that are cut or overwritten, and awkward names.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load sledmap

# 8 distinct paths, over enough events to fill several chunks.
build_busy() {
  cat >busy.c <<'C'
#include "traced.h"
#define CALLER(name, ...) TRACED void name(void) { __VA_ARGS__; NOT_A_TAIL_CALL(); }
CALLER(leaf)
CALLER(left, leaf())
CALLER(right, for (int i = 0; i < 3; i++) left())
CALLER(first, for (int i = 0; i < 4000; i++) left())
CALLER(second, for (int i = 0; i < 4000; i++) right())
int main(void) { first(); second(); return 0; }
C
  build busy.c "$@"
}

BUSY_PATHS='main 1
main;first 1
main;first;left 4000
main;first;left;leaf 4000
main;second 1
main;second;right 4000
main;second;right;left 12000
main;second;right;left;leaf 12000'

# false_paths <FOLDED: those that the program never took, or took less often. An unknown frame may
# stand for any callers, or for a function whose name is lost.
false_paths() {
  awk -v truth="${BUSY_PATHS//$'\n'/,}" '
    BEGIN { for (i = split(truth, rows, ","); i; i--) { split(rows[i], row, " "); calls[row[1]] = row[2] } }
    { pattern = "^" $1 "$"; gsub(/(\[unknown\];?)+/, ".*", pattern); most = 0
      for (path in calls) if (path ~ pattern) most += calls[path]
      if ($2 > most) print }'
}

# places FILE COUNT: offsets that are close together at first, where the descriptions are.
places() {
  awk -v size="$(stat -c %s "$1")" -v count="$2" \
    'BEGIN { for (i = 0; i < count; i++) print 128 + int((size - 129) * (i / (count - 1)) ^ 4) }'
}

@test "a trace cut anywhere is called damaged, and shows more the more is left, all of it true" {
  build_busy
  trace
  before=0
  for at in $(places trace.sled 60); do
    head -c "$at" trace.sled >cut.sled
    sledtrace export --format=folded --weight=calls cut.sled >paths 2>errors
    assert_contains "$(<errors)" "cut.sled: damaged: cut off at byte $at of "
    assert_equal "$(false_paths <paths)" ""
    calls=$(awk '$1 ~ /^main/ { calls += $2 } END { print calls + 0 }' paths)
    ((calls >= before)) || fail "$calls calls at byte $at, after $before"
    before=$calls
  done
  ((calls > 30000))
}

@test "a trace overwritten anywhere is called damaged or reads as before, and shows no false path" {
  build_busy
  trace
  for at in $(places trace.sled 40); do
    # The last changes an event's function.
    for bytes in 'garbage!' '\0\0\0\0\0\0\0\0' '\0\0\0\0\x02'; do
      echo "$bytes at $at"
      cp trace.sled bad.sled
      poke bad.sled $((at / 8 * 8)) "$bytes"
      sledtrace export --format=folded --weight=calls bad.sled >paths 2>errors
      assert_equal "$(false_paths <paths)" ""
      [[ $(<errors) == *': damaged: '* ]] || assert_equal "$(LC_ALL=C sort paths)" "$BUSY_PATHS"
    done
  done
}

@test "a program, archive or YAML map cut anywhere gives only true rows, and names the rest" {
  build_busy -c
  cp app other
  ar rc both.a app other
  build_busy
  sledmap --format=yaml app >map.yaml
  for file in app both.a map.yaml; do
    sledmap --format=csv "$file" >whole
    for at in $(places "$file" 20); do
      echo "$file at $at"
      head -c "$at" "$file" >part
      status=0
      sledmap --format=csv part >shown 2>errors || status=$?
      assert_equal "$(grep -vxFf whole shown)" ""
      # YAML that ends between two rows is a shorter map.
      [[ $status == 1 && $(<errors) == 'sledmap: part'* ]] ||
        [[ $status == 0 && $file == *.yaml && $(tail -1 part) =~ ^(|\.\.\.|-.*\})$ ]]
    done
  done
}

@test "a cut binary gives a nameless trace addresses, never wrong names" {
  build_busy -fplugin-arg-sled-names=no -Wl,--build-id
  trace
  mv app whole
  for at in $(places whole 10); do
    head -c "$at" whole >app
    run -0 --separate-stderr call_paths
    assert_contains "$stderr" 'showing addresses'
    assert_equal "${lines[0]}" "app+$(address_of main whole) 1"
  done
}

@test "absurd counts and sizes in an ELF file or an archive are refused within 256 MB" {
  build_busy -c
  huge='\xff\xff\xff\xff\xff\xff\xff\x0f'
  headers=$(($(od -An -td8 -j40 -N8 app)))
  header_of() { echo $((headers + 64 * $(readelf -SW app | sed -nE "s/^ *\[ *([0-9]+)\] $1 .*/\1/p" | head -1))); }
  for file in sections records relocations symbols code sleds; do cp app $file; done
  poke sections 60 '\0\0'
  poke sections $((headers + 32)) '\xff\xff\xff\x7f'
  poke records $(($(header_of .sled.1) + 32)) "$huge"
  poke relocations $(($(header_of .rela.sled.1) + 32)) "$huge"
  poke symbols $(($(header_of .symtab) + 32)) "$huge"
  poke code $(($(header_of .text) + 32)) "$huge"
  poke sleds $(($(section_offset .sled.1) + 1)) '\xfc\xff\xff\xff\xff\xff\xff'
  printf '!<arch>\n%-48s%s`\n' member/ 9999999999 >archive
  ulimit -v 262144 -t 5
  for file in sections records relocations symbols code sleds archive; do
    run -1 --separate-stderr sledmap $file
    assert_contains "$stderr" "sledmap: $file: damaged"
  done
}

@test "YAML that is nested deep or multiplied by aliases is refused within 256 MB" {
  { echo '---' && head -c 4000000 /dev/zero | tr '\0' '['; } >deep
  { echo '- &a0 { id: 1, address: 1, function: 1, kind: tail-exit, always-instrument: no }' &&
    seq 60 | awk '{ print "- &a" $1 " [*a" $1 - 1 ", *a" $1 - 1 "]" }'; } >aliases
  ulimit -v 262144 -t 5
  for file in deep aliases; do
    run -1 --separate-stderr sledmap $file
    [[ $stderr == "sledmap: $file"*2* && $stderr != *memory* ]] || fail "$stderr"
  done
}

@test "awkward names of a function, a thread, a program and its argument stay text in every output" {
  need jq python3
  local name=$'=",;</script>\e\n\xff' shown='=",;</script>\x1b\x0a\xff'
  local file=${name//\//} thread=${name/script/a}
  cat >named.c <<'C'
#define _GNU_SOURCE
#include "traced.h"
#include <pthread.h>
TRACED void *f(void *name) { pthread_setname_np(pthread_self(), name); return 0; }
int main(int argc, char **argv) { pthread_t t; pthread_create(&t, 0, f, argv[1]); return pthread_join(t, 0); }
C
  build named.c -fplugin-arg-sled-names=no -Wl,--build-id
  objcopy --redefine-sym f=placeholder_of_16 app "$file"
  NAME=$name perl -0777 -pi -e 's/placeholder_of_16/$ENV{NAME}\0/' "./$file"
  SLED_OPTIONS='mode=trace output=trace.sled quiet=1' "./$file" "$thread" "$name"
  mv trace.sled "$file.sled"
  for format in text csv json; do
    for command in report tree 'tree --calls'; do
      # shellcheck disable=SC2086 # several words
      sledtrace $command --format=$format "$file.sled" >"${command// /}.$format"
    done
    sledmap --format=$format "$file" >map.$format
  done
  sledtrace info "$file.sled" >info.text
  sledtrace info --format=json "$file.sled" >info.json
  sledtrace export --format=chrome "$file.sled" >chrome.json
  sledtrace export --format=folded --weight=calls "$file.sled" >folded.text
  sledmap --verify "$file" >verify.text
  sledmap --format=yaml "$file" >yaml.text
  run -1 sledmap "$file.sled"
  echo "$output" >error.text

  assert_equal "$(LC_ALL=C grep -l '[^ -~]' ./*.text ./*.csv ./*.json)" ""
  assert_equal "$(grep -l '</' ./*.json)" ""
  assert_equal "$(LC_ALL=C sort folded.text)" "${shown/;/\\x3b} 1"$'\nmain 1'
  for text in report tree tree--calls map; do assert_contains "$(<$text.text)" "$shown"; done
  for part in "$shown" "${shown/script/a}" "${shown//\//}"; do assert_contains "$(<info.text)" "$part"; done
  for json in report tree tree--calls map chrome info; do
    jq -e --arg name "${name%?}\\xff" 'any(.. | strings; . == $name)' $json.json
  done
  assert_equal "$(jq -c '[.traceEvents[] | select(.ph == "M").args.name] | unique' chrome.json)" \
    '["=\",;</a>\u001b\n\\xff","=\",;<script>\u001b\n\\xff"]'
  for csv in ./*.csv; do
    python3 -c 'import csv, sys
rows = list(csv.reader(sys.stdin))
cells = sum(rows, [])
assert len({len(row) for row in rows}) == 1 and sys.argv[1] in cells, rows
assert not any(cell.startswith("=") for cell in cells), rows' "'$shown" <"$csv"
  done
}
