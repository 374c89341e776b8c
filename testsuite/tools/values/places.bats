#!/usr/bin/env bats
# Functions whose parameters are not where their declarations would put them, and debug files.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load values

write_clones() {
  cat >clones.c <<'C'
#include <stdio.h>
volatile int sink;
static __attribute__((noinline)) void fixed(int n, const char *word, double scale)
{
    n += 3; /* DWARF shows this at the first instruction already */
    printf("%d %s %f\n", n, word, scale);
}
static __attribute__((noinline)) int trimmed(int unused, int reset, int kept)
{
    unused = kept, reset = 5;
    sink = unused + reset;
    return sink;
}
int main(int count, char **words)
{
    fixed(count, "same", 2.5), fixed(count + 1, "same", 2.5);
    trimmed(count + 10, count, count + 20), trimmed(count + 30, count * 2, count + 40);
    return 0;
}
C
}

@test "a clone has its constants and what it is passed, and the rest is removed" {
  write_clones
  for flags in -O2 '-O2 -flto' '-O2 -gdwarf-4' '-O2 -gsplit-dwarf'; do
    echo "with $flags"
    # shellcheck disable=SC2086 # a list of words
    build clones.c -g $flags
    scale=2.5
    [[ $flags != *-flto ]] || scale='<removed by the compiler>'
    assert_values fixed,trimmed <<CALLS
fixed n=1 word="same" scale=$scale
fixed n=2 word="same" scale=$scale
trimmed unused=<removed by the compiler> reset=<removed by the compiler> kept=21 return=<removed by the compiler>
trimmed unused=<removed by the compiler> reset=<removed by the compiler> kept=41 return=<removed by the compiler>
CALLS
  done
  run -0 --separate-stderr trace values=trimmed@unused
  assert_contains "$stderr" 'unused cannot be recorded: '
}

@test "a clone's registers are not taken for its parameters without debug information" {
  write_clones
  build clones.c
  assert_equal "$(calls trimmed@arg1)" "trimmed arg1=<unsupported: a clone's parameters need -g>"
}

# bats test_tags=x86_64
@test "another calling convention is never read as the usual one" {
  cat >foreign.c <<'C'
#include "traced.h"
TRACED __attribute__((ms_abi)) long foreign(long a, double b, long c) { return a + b + c; }
TRACED int old(x, n) float x; int n; { return x + n; }
int main(void) { return foreign(1, 2, 3) + old(1.0, 2) != 9; }
C
  local unknown='<unsupported: its place by the calling convention is unknown>'
  build foreign.c -std=gnu11 -g -O0
  assert_values foreign,old <<CALLS
foreign a=$unknown b=$unknown c=$unknown return=$unknown
old x=<unsupported: a float with no prototype> n=2 return=3
CALLS
  build foreign.c -std=gnu11 -g
  assert_values foreign <<<"foreign a=1 b=2 c=3 return=$unknown"
}

@test "folded functions have their values, and a shared body is warned of" {
  cat >twins.c <<'C'
volatile int sink;
#define BODY(x) { for (int i = 0; i < x; i++) sink += i * sink; return x + 1; }
static __attribute__((noinline)) int one(int a) BODY(a)
static __attribute__((noinline)) int other(int b) BODY(b)
__attribute__((noinline)) int third(short c) BODY(c)
__attribute__((noinline)) int fourth(short d) BODY(d)
int main(int count, char **words) { return one(count) + other(count + 1) + third(count + 2) + fourth(count + 3) != 14; }
C
  build twins.c -g
  run -0 --separate-stderr trace values=other
  assert_contains "$stderr" 'since they share its body; -fno-ipa-icf keeps them apart'
  assert_contains "$(calls fourth)" 'fourth d=4'
}

assert_secret() {
  assert_values serve@c.hidden.secret <<<'serve c.hidden.secret=42'
}

@test "a separate debug file is found, and one of another build is not used" {
  build tools/values/types.c "$BATS_TEST_DIRNAME/hidden.c" -g -w
  objcopy --only-keep-debug app app.debug
  objcopy --strip-all --add-gnu-debuglink=app.debug app
  assert_secret
  mv app stripped
  build tools/values/types.c "$BATS_TEST_DIRNAME/hidden.c" -g -w -O1
  objcopy --only-keep-debug app app.debug
  mv stripped app
  assert_refused serve@c 'has no debug information'
}

@test "dwz's shared file is found beside the program, and its lack is told" {
  need dwz
  build tools/values/types.c "$BATS_TEST_DIRNAME/hidden.c" -g -w
  cp app twin
  dwz -m shared.debug app twin
  assert_secret
  rm shared.debug
  assert_refused serve@c 'whose shared part, made by dwz, is missing'
}

@test "a missing .dwo file is told, and so is DWARF that is too old" {
  build tools/values/types.c "$BATS_TEST_DIRNAME/hidden.c" -gdwarf-2 -w
  assert_refused serve@c 'too old a form of DWARF; build it with -gdwarf-5'
  build tools/values/types.c "$BATS_TEST_DIRNAME/hidden.c" -g -w -gsplit-dwarf
  rm ./*.dwo
  assert_refused serve@c 'in a .dwo file that is missing'
}

@test "a struct that other files define in different ways is not guessed" {
  echo 'struct hidden { int secret; } another;' >another.c
  build tools/values/types.c "$BATS_TEST_DIRNAME/hidden.c" another.c -g -w
  assert_refused serve@c.hidden.secret 'other files define it in different ways'
}

@test "an object that 0.1.0 built has its values" {
  compile app "$TESTSUITE/compat/0.1.0-$ARCH/sample.o" -lsled -pthread
  assert_values serve@arg1:int,serve@return:int <<'CALLS'
serve arg1=1 return=4
serve arg1=2 return=6
serve arg1=3 return=8
CALLS
}
