#!/usr/bin/env bats
# Mistaken items, the limits, and sledmap --values.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load values

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build tools/values/types.c "$BATS_TEST_DIRNAME/hidden.c" -g -w
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/app" .
}

@test "a wrong name gets the nearest right one, or the choices" {
  assert_refused texts@wrod "in texts, it has no parameter 'wrod'; did you mean 'word'?"
  assert_refused texts@elephant "it has no parameter 'elephant'; it has word, bytes, size, return"
  assert_refused 'serve@c.argv[1].nmae' "c.argv[1] has no field 'nmae'; did you mean 'name'?"
  assert_refused 'texts@bytes:str[szie]' "did you mean 'size'?"
  assert_refused sevre@c "matches no function (did you mean 'serve'?)"
  run -0 --separate-stderr trace 'values=s*@c.hiden'
  assert_contains "$stderr" "values=s*@c.hiden: in serve, c has no field 'hiden'; did you mean 'hidden'?"
}

@test "what a type does not allow is refused" {
  assert_refused serve@return 'it returns nothing'
  assert_refused texts@size.x "size is not a struct or a pointer to one, so it has no field 'x'"
  assert_refused 'texts@size[0]' 'size is not an array or a pointer, so it takes no index'
  assert_refused 'wide@c.cells[9]' 'c.cells has no element 9; they go from 0 to 8'
  assert_refused scalars@e:str ':str needs a pointer, an array or a string'
  assert_refused 'texts@bytes:str[word]' 'the length in :str[] is not an integer'
  assert_refused 'serve@c.argv.next.next.next.next.next.next.next.name' 'more than 8 reads of memory'
}

@test "bad syntax is refused at the mistake" {
  assert_refused texts@ "expected a parameter's name, 'this', 'return' or 'arg1' at its end"
  assert_refused serve@c..argv "expected a field's name at '.argv'"
  assert_refused 'serve@c[1' "expected ']' at its end"
  assert_refused 'serve@c[99999999999999999999]' 'expected a number of at most 1000000000'
  assert_refused serve@c+1 "expected '.', '[' or ':' at '+1'"
  assert_refused serve@c:string "expected str, int, uint, long, ulong or hex after ':' at 'string'"
  assert_refused 'texts@return:str[size]' "either both or neither must begin with 'return'"
  assert_refused @c 'it names no function'
}

@test "follow= takes one value, which is known as the call begins" {
  run -0 --separate-stderr trace 'follow=texts@return,serve@c[0]'
  assert_contains "$stderr" 'follow=texts@return: a request is named as a call begins'
  assert_contains "$stderr" 'c[0] has several values; name one, such as c[0].argv'
}

@test "past a limit, values are left out with a warning, and named ones stay" {
  {
    echo '#include "traced.h"'
    echo "TRACED void numbers($(seq -s, -f 'int n%g' 34)) {}"
    echo "TRACED void words($(seq -s, -f 'char *w%g' 9)) {}"
    echo "int main(void) { numbers($(seq -s, 34)); words($(seq -s, -f '"%g"' 9)); }"
  } >many.c
  build many.c -g
  assert_values numbers,numbers@n34,words <<CALLS
numbers $(for n in {1..31} 34; do echo "n$n=$n"; done | paste -sd' ')
words $(for n in {1..8}; do echo "w$n=\"$n\""; done | paste -sd' ')
CALLS
  run -0 --separate-stderr trace values=words
  assert_contains "$stderr" 'some values are left out: a function can have 32, and 8 of them texts'
}

@test "sledmap lists parameters, and fields one level down" {
  local first=rdi second=rsi third=rdx result=rax
  [ "$ARCH" = x86_64 ] || first=x0 second=x1 third=x2 result=x0
  assert_equal "$(sledmap --values=texts --values='serve@c.argv[1]' app | tr -s ' ' | sed 's/ $//' | sort)" "$(sort <<ROWS
function value type form where
texts word const char* text $first
texts bytes const unsigned char* hex $second
texts size size_t integer $third
texts return const char* text $result
serve c.argv[1] command* hex [[$first]+8]
serve c.argv[1].name const char* text [[[$first]+8]]
serve c.argv[1].tag char[4] text [[$first]+8]+8
serve c.argv[1].level int integer [[[$first]+8]+12] bits 0-2
serve c.argv[1].mask unsigned int integer [[[$first]+8]+12] bits 3-13
serve c.argv[1].number int64_t integer [[[$first]+8]+16]
serve c.argv[1].low uint8_t integer [[[$first]+8]+16]
serve c.argv[1].high uint8_t integer [[[$first]+8]+17]
serve c.argv[1].grid short int[2][3] elements
serve c.argv[1].raw void* hex [[[$first]+8]+40]
serve c.argv[1].next command* hex [[[$first]+8]+48]
serve c.argv[1].rest char[] text [[$first]+8]+56
ROWS
  )"
  assert_equal "$(sledmap --values=wide@a --format=json app | jq -c '.[] | del(.id)')" \
    '{"function":"wide","value":"a","type":"long double","form":"unsupported","where":"neither a float nor a double"}'
  run -2 sledmap --values=serve --stats app
}

@test "damaged debug information is survived" {
  need python3
  python3 - "$(objdump -h app | awk '$2 == ".debug_info" { print $6, $3 }')" <<'PYTHON'
import random, sys
start, size = (int(word, 16) for word in sys.argv[1].split())
for seed in range(40):
    random.seed(seed)
    data = bytearray(open("app", "rb").read())
    for _ in range(1 + seed % 8):
        data[start + random.randrange(12, size)] = random.randrange(256)
    open(f"damaged-{seed}", "wb").write(data)
PYTHON
  for file in damaged-*; do
    timeout 20 sledmap --values='*,serve@c.argv[1],serve@c.hidden.secret' "$file" >/dev/null 2>&1 || [ $? = 1 ] || fail "$file"
  done
}
