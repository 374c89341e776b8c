#!/usr/bin/env bats
# What a record says about frames, registers and arguments.

load plugin

# bats test_tags=x86_64
@test "the frame size is exact for fixed frames, and never too large for the others" {
  for flags in -O0 -O2 -Os -fno-omit-frame-pointer -fstack-clash-protection; do
    build plugin/frames.c "$flags" -maccumulate-outgoing-args
    join <(./app) <(records app frame) >sizes
    cat sizes
    assert_equal "$(wc -l <sizes)" 5
    assert_equal "$(awk '$3 > $2 || ($1 ~ /small|large/ && $3 != $2) || $3 < $2 - 192' sizes)" ""
  done
}

# bats test_tags=x86_64
@test "wide state is flagged in AVX functions and in all that they call, however deep" {
  cat >wide.c <<'C'
#define KEEP __attribute__((noinline))
KEEP int inner(int x) { return x + 1; }
KEEP int middle(int x) { return inner(x) * 2; }
KEEP int apart(int x) { return x * 5; }
KEEP __attribute__((target("avx2"))) int wide(int x) { return middle(x) + 3; }
int main(int argc, char **argv) { return wide(argc) + apart(argc); }
C
  for flags in -fno-lto -flto; do
    build wide.c "$flags"
    assert_equal "$(records app flags)" $'apart\ninner wide\nmain\nmiddle wide\nwide wide'
  done
}

# bats test_tags=x86_64
@test "wide state is flagged wherever more registers can be live than the baseline has" {
  echo 'int main(void) { return 0; }' >main.c
  for flags in -mavx512f $(from_gcc 14 -mapxf); do
    build main.c "$flags"
    assert_equal "$(records app flags)" 'main wide'
  done
}

# bats test_tags=x86_64
@test "x87 state is flagged where a long double is returned" {
  cat >x87.c <<'C'
#include "traced.h"
TRACED long double makes(void) { return 1.5L; }
TRACED long double passes(void) { long double x = makes(); NOT_A_TAIL_CALL(); return x; }
TRACED double plain(double x) { return x * 2; }
int main(void) { return 0; }
C
  build x87.c
  assert_equal "$(records app flags)" $'main\nmakes x87\npasses x87\nplain'
}

# DWARF numbers: rdx 1, rcx 2, rsi 4, rdi 5; x0 0, x1 1.
@test "the argument is the first declared integer or pointer, if it has a register" {
  cat >arguments.cc <<'C'
#include "traced.h"
struct Big { long a, b, c; };
struct Pair { long a, b; };
struct Owner { ~Owner(); Big method(int) asm("method"); };
Owner::~Owner() {}
Big Owner::method(int x) { return {x}; }
extern "C" {
long after_double(double, char *p) { return *p; }
long after_object(Owner, long x) { return x; }
long on_stack(Pair, Pair, Pair, Pair, long x) { return x; }
long too_wide(__int128 x) { return x; }
__attribute__((ms_abi)) long windows(long x) { return x; }
__attribute__((noinline)) static long dropped(long unused, long x) { return x * 7; }
__attribute__((noinline)) static long kept(Pair unused, long x) { return x * 9; }
UNTRACED int main(int argc, char **) { return dropped(1, argc) + kept({}, argc); }
}
C
  build arguments.cc -Wno-attributes
  assert_equal "$(records app argument | grep -v ^_Z | sed 's/\..* / /')" "\
after_double $(for_processor 5 0)
after_object $(for_processor 4 1)
dropped 255
kept $(for_processor 5 0)
method 1
on_stack 255
too_wide 255
windows $(for_processor 2 0)"
}

@test "a record's size is its symbol's, and odd names survive" {
  printf '%s\n' 'int größe(int x) { return x + 1; }' 'int main(void) { return 0; }' >names.c
  build names.c "$MARK_TARGETS" -fpatchable-function-entry=3,1
  expected=$(nm -S app | while read -r address size _ name; do
    if [[ $name == main || $name == größe ]]; then printf '0x%x %s %d\n' "0x$address" "$name" "0x$size"; fi
  done | sort)
  assert_equal "$(sledmap --format=csv app | awk -F, '/enter/ { print $3, $7, $8 }' | sort)" "$expected"
}

@test "names=no keeps names out of the binary" {
  build plugin/shapes.c -s
  grep -q t_leaf app
  build plugin/shapes.c -s -fplugin-arg-sled-names=no
  run -1 grep t_leaf app
  sledmap --verify app
}

@test "a caller's vectors count only where they are live across the call, by whatever path" {
  cat >across.c <<'C'
#define LEAF(name, n) __attribute__((noinline)) static int name(int x) { return x * n; }
LEAF(before_use, 3) LEAF(after_use, 5) LEAF(in_loop, 7) LEAF(in_switch, 9) LEAF(before_return, 11)
volatile int number;
volatile double real;
double converts(int x) { return before_use(x) * 0.5; }
int rounds(double d) { return after_use((int)d) + 1; }
void loops(double d) { for (;;) { real = d; number = in_loop(number); } }
void switches(double d) {
  switch (in_switch(number)) {
  case 0: number = 5; break; case 1: number *= 9; break; case 2: real = d; break;
  case 3: number ^= 77; break; case 4: number -= 3; break; case 5: number <<= 2; break;
  }
}
double returns(double d) { number = before_return(number); return d; }
C
  build across.c -shared -fPIC
  assert_equal "$(records app vectors | grep -E '^(before|after|in)_' | xargs)" \
    'after_use no before_return yes before_use no in_loop yes in_switch yes'
}

@test "a function is flagged free of vectors only if neither it nor a caller can hold one" {
  cat >vectors.c <<'C'
#define KEEP __attribute__((noinline))
double elsewhere(double);
KEEP static int inner(int x) { return x * 3; }
KEEP static int middle(int x) { return inner(x) + 1; }
double holds(double d, int x) { return d * middle(x); }
int integer(int x) { return x + 1; }
double same(double d) { return d; }
double passes_on(double d) { return elsewhere(d); }
__attribute__((KEEPS_VECTORS)) int other_convention(int x) { return x + 2; }
C
  convention=-DKEEPS_VECTORS=$(for_processor ms_abi aarch64_vector_pcs)
  build vectors.c -shared -fPIC "$convention"
  assert_equal "$(records app vectors)" \
    $'holds yes\ninner yes\ninteger no\nmiddle yes\nother_convention yes\npasses_on yes\nsame yes'
  build vectors.c -shared -fPIC "$convention" "$(for_processor -fcall-saved-xmm9 -ffixed-v20)"
  assert_contains "$(records app vectors)" "integer yes"
}
