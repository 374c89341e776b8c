#!/usr/bin/env bats
# The plugin's arguments, attributes and list files.

load plugin

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cat >four.c <<'C'
int alpha(int x) { return x + 1; }
int beta(int x) { return x + 2; }
void loop(volatile int *n) { while (--*n) ; }
int main(void) { return 0; }
C
}

with_list() {
  printf '%b' "$1" >list
  build four.c -fplugin-arg-sled-list=list
}

@test "min-instructions counts as objdump does, and spares loops unless told" {
  compile plain.o four.c -c
  count=$(objdump --disassemble=alpha plain.o | grep -cE $'^ +[0-9a-f]+:\t')
  build four.c -fplugin-arg-sled-min-instructions="$count"
  assert_equal "$(mapped app)" "alpha beta loop main"
  build four.c -fplugin-arg-sled-min-instructions=$((count + 1))
  assert_equal "$(mapped app)" loop
  run -0 build four.c -fplugin-arg-sled-{min-instructions=99,ignore-loops,verbose}
  assert_equal "$(grep -c 'no sleds: .* fewer than min-instructions' <<<"$output")" 4
}

@test "attributes in every spelling beat the minimum, and always prevents inlining" {
  cat >marked.cc <<'C'
extern "C" {
__attribute__((sled_always)) static inline int a(int x) { return x + 1; }
__attribute__((xray_always_instrument)) int b(int x) { return x + 2; }
[[clang::xray_always_instrument]] int c(int x) { return x + 3; }
#define LOOP (volatile int *n) { while (*n) ; }
[[gnu::sled_never]] void d LOOP
__attribute__((xray_never_instrument)) void e LOOP
[[clang::xray_never_instrument]] void f LOOP
__attribute__((no_instrument_function)) void g LOOP
#ifdef __x86_64__
__attribute__((naked)) void h() { asm("ret"); }
#endif
void i LOOP
}
int main(int argc, char **) { return a(argc); }
C
  build marked.cc -Wall -Werror -fplugin-arg-sled-min-instructions=99
  assert_equal "$(records app flags)" $'a always\nb always\nc always\ni'
}

@test "an attribute on a variable draws a warning" {
  echo 'int x __attribute__((sled_always));' >>four.c
  run -0 build four.c
  assert_contains "$output" "attribute applies only to functions"
}

@test "noinline keeps the matching functions whole, also through LTO" {
  cat >inline.cc <<'C'
namespace app {
template <class T> T handle(T x) { return x + 1; }
inline int other(int x) { return x * 3; }
}
int main(int argc, char **) { return app::handle(argc) + app::other(argc); }
C
  for flags in -fno-lto -flto; do
    run -0 build inline.cc "$flags" -fplugin-arg-sled-{noinline=handle\,absent,verbose}
    assert_contains "$output" "noinline=absent matches no function"
    assert_equal "$(mapped app)" "_ZN3app6handleIiEET_S1_ main"
  done
}

@test "a list chooses by function, and always beats never" {
  with_list '# comment\n[never]\nsrc:*other.c\nfun:*\n[always]\nfun:{al,x}ph[a-c]\nfun:beta=arg1\n'
  assert_equal "$(records app flags)" $'alpha always\nbeta always arg1'
}

# bats test_tags=native
@test "a list's source outweighs its function, as in Clang" {
  need clang-19
  kinds() { sledmap --format=csv "$1" | awk -F, '$4 ~ /enter/ { print $6, $4, $5 }' | sort; }
  for text in '[always]\nfun:alpha\nfun:beta=arg1\n[never]\nsrc:*four.c' \
    '[always]\nsrc:*four.c\nfun:beta=arg1\n[never]\nfun:alpha' \
    '[always]\nsrc:*four.c\n[never]\nsrc:*four.c'; do
    with_list "$text"
    clang-19 -O1 -fxray-instrument -fxray-attr-list=list -c four.c -o clang.o
    assert_equal "$(kinds app)" "$(kinds clang.o)"
  done
}

@test "a list may have comments after a line, quotes, and C++ names as they are printed" {
  for text in '[never] # cold\nfun:alpha # hot' '[never]\nfun:"alpha"' "[never]\\nfun: 'alpha'\\t#"; do
    with_list "$text"
    assert_equal "$(mapped app)" "beta loop main"
  done
  with_list '[never]\nsrc:other.c, *four.c'
  assert_equal "$(mapped app)" ""
  echo 'struct a { void f(int, char), g(), operator=(int); };
    void a::f(int, char) {} void a::g() {} void a::operator=(int) {}' >a.cc
  printf '[never]\nfun:a::f(int, char)\nfun:a::operator=\n' >list
  build a.cc -c -fplugin-arg-sled-list=list
  assert_equal "$(sledmap app | awk 'NR > 1 { print $NF }')" 'a::g()'
}

@test "a list reads the same however it was saved" {
  for text in '[never]\r\nfun:alpha\r\n' '\xef\xbb\xbf[never]\nfun:alpha' '[never]\rfun:alpha\r' \
    '\n  [ never ]\t\n\n fun : alpha\xc2\xa0\n'; do
    with_list "$text"
    assert_equal "$(mapped app)" "beta loop main"
  done
  printf '[never]\r\nfun:beta\r\n' | iconv -t UTF-16 >list
  build four.c -fplugin-arg-sled-list=list
  assert_equal "$(mapped app)" "alpha loop main"
}

@test "a bad list is an error that names the file, the line and the cause" {
  while IFS='|' read -r text message; do
    run -1 with_list "$text"
    assert_contains "$output" "error: sled: list:$message"
  done <<'CASES'
\n[alwys]|2: unknown section 'alwys'; did you mean 'always'?
[never|1: a section's name must end with ']'
[never]\r\nalpha|2: expected fun:GLOB
func:alpha|1: unknown kind of entry 'func'; did you mean 'fun'?
fun:|1: the pattern is missing
fun:a[bc|1: the pattern 'a[bc' has an unclosed '['
fun:{a,b|1: the pattern '{a,b' has an unclosed '{'
fun:alpha,beta|1: the pattern 'alpha,beta' would match nothing, since no linker name has ','
fun:alpha beta|1: the pattern 'alpha beta' would match nothing
fun:"alpha|1: the pattern '"alpha' would match nothing
fun:a=arg2|1: only '=arg1' may follow
fun:a\0b|1: this is not text
#!special-case-list-v1|1: regular expressions are not supported
CASES
}

@test "a list that would fill memory is refused, or read, within 256 MB" {
  local braces='{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}'
  printf "fun:$braces%0400000d\n" 0 >long
  printf "fun:$braces%060000d\n" 0 >wide
  seq -f "fun:${braces}function_%g" 5000 >many
  head -c 16000000 /dev/zero | tr '\0' '\n' >blank
  echo fun: >>blank
  within_256_mb() (ulimit -v 262144 && build four.c -c -fplugin-arg-sled-list="$1")
  while read -r list message; do
    run -1 within_256_mb "$list"
    assert_contains "$output" "error: sled: $list:$message"
  done <<'CASES'
long 1: the pattern is longer than the limit of 64 KiB
wide 1: with braces spelled out, the lists pass the limit
many 489: with braces spelled out, the lists pass the limit
blank 16000001: the pattern is missing
CASES
}

@test "a bad argument is an error that says what is right" {
  while IFS='|' read -r argument message; do
    LC_ALL=C run -1 build four.c "-fplugin-arg-sled-$argument"
    assert_contains "$output" "error: sled: $message"
  done <<'CASES'
verbos|unknown argument 'verbos'; did you mean 'verbose'?
zzzzzzzz|unknown argument 'zzzzzzzz'; -fplugin-arg-sled-help lists them
min-instructions=-1|argument 'min-instructions' takes a whole number, not '-1'
names=maybe|argument 'names' takes yes or no, not 'maybe'
noinline|argument 'noinline' takes globs
list=absent|cannot read 'absent': No such file or directory
list=.|cannot read '.': Is a directory
CASES
}

# shellcheck disable=SC2016 # Markdown's backquotes
@test "help lists the arguments that the manual does" {
  run -0 build four.c -fplugin-arg-sled-help
  assert_equal "$(awk 'NR > 1 { print $1 }' <<<"$output")" \
    "$(sed -n '/^## Arguments/,/^## Attr/s/^| `\([a-z][^`]*\)` .*/\1/p' "$ROOT/docs/reference/plugin.md")"
}

@test "an unsupported target is an error that names the flag" {
  for flag in $(for_processor '-m32 -mx32 -fsplit-stack' '-mabi=ilp32 -mbig-endian'); do
    run -1 build four.c -c "$flag"
    [[ $output == *"error: sled: "*"drop "*"$flag"* ]] || fail "$output"
  done
}

@test "another GCC is told to rebuild the plugin" {
  if [ -n "$(from_gcc 12 later)" ]; then other=gcc-11; else other=gcc-12; fi
  need "$other"
  CC=$other run -1 build four.c
  assert_contains "$output" "was built for another GCC"
}

@test "preprocessing, checking syntax and precompiled headers work" {
  build four.c -E
  build four.c -fsyntax-only
  echo 'static int twice(int x) { return x * 2; }' >header.h
  compile header.h.gch header.h -O0 -fplugin="$PLUGIN"
  build four.c -O0 -include header.h -Winvalid-pch -Werror
  assert_equal "$(mapped app)" "alpha beta loop main twice"
}
