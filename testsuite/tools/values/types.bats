#!/usr/bin/env bats
# The values of C, C++ and Fortran programs, by type and by path.

load ../../support/shell/sled
load values

build_types() {
  build tools/values/types.c "$BATS_TEST_DIRNAME/hidden.c" -w "$@"
}

assert_paths() {
  local at='serve@c.argv[1]'
  assert_values "$at.name,$at.tag,$at.level,$at.mask,$at.number,$at.high,$at.grid[1][2],$at.raw:str,$at.next->next.rest,serve@c.argv[0].name,serve@c->hidden->secret" <<'CALLS'
serve c.argv[1].name="GET" c.argv[1].tag="abcd" c.argv[1].level=-3 c.argv[1].mask=2000 c.argv[1].number=513 c.argv[1].high=2 c.argv[1].grid[1][2]=6 c.argv[1].raw="opaque" c.argv[1].next.next.rest="tail" c.argv[0].name=<null> c.hidden.secret=42
CALLS
}

@test "C's types are shown as what they are, and those that cannot be are said to be so" {
  for level in -O0 -O2; do
    build_types -g $level
    assert_values 'scalars,texts,serve,wide,variadic' <<'CALLS'
scalars a=-128 b=65535 c=65 d=IDLE e=0.5 f=-2.25 g=true return=false
texts word="word" bytes=0x size=3 return="ord"
serve c=0x
wide a=<unsupported: neither a float nor a double> b=<unsupported: wider than 64 bits> c=<unsupported: a struct; name a field> after=-4
variadic first=1.5
CALLS
  done
}

@test "paths go through pointers, arrays, bit-fields, unions and other units, in each form of DWARF" {
  for flags in '-g -O0' -gdwarf-4 '-g -flto' '-g -gsplit-dwarf' '-gdwarf-4 -gsplit-dwarf' '-g -fdebug-types-section' '-g -gz'; do
    echo "with $flags"
    # shellcheck disable=SC2086 # a list of words
    build_types $flags
    assert_paths
  done
}

@test "suffixes set the type, and argN counts parameters, variadic ones too" {
  build_types -g
  assert_values 'scalars@a:uint,scalars@b:int,scalars@e:hex,scalars@arg4,texts@bytes:str[size],texts@word:str[2],texts@return[0],wide@c.cells[8],variadic@arg2:int,variadic@arg3:str' <<'CALLS'
scalars a=128 b=-1 e=0x arg4=IDLE
texts bytes="bin" word="wo" return[0]=111
wide c.cells[8]=88
variadic arg2=-7 arg3="more"
CALLS
}

@test "a value that is asked for twice is shown once, as its expression has it" {
  build_types -g
  assert_values 'texts@size,texts,texts@bytes:str,t*s@size' <<'CALLS'
texts size=3 word="word" bytes="binary" return="ord"
CALLS
}

@test "with no debug information, there are registers and the words behind them" {
  for flags in -g0 -g1; do
    build_types $flags
    assert_values 'texts@arg1:str,texts@arg2:str[arg3],texts@return:str,serve@arg1[0][1][0]:str,variadic@arg1:int,texts@arg3' <<'CALLS'
texts arg1="word" arg2="bin" return="ord" arg3=0x3
serve arg1[0][1][0]="GET"
variadic arg1=-7
CALLS
    assert_refused texts 'build it with -g, or ask for one of @arg1 to @arg8 or @return'
    assert_refused texts@word 'build it with -g, or ask for arg1 to arg8 or return'
    assert_refused serve@arg1.argv 'build it with -g, to name fields'
  done
}

@test "C++: strings, references, classes by value, this, constructors and packs" {
  local returned=return.n=7
  [ "$ARCH" = x86_64 ] || returned='return.n=<unsupported: returned in memory, whose address is not kept>'
  for flags in -O0 -O2 '-O2 -D_GLIBCXX_USE_CXX11_ABI=0 -fdebug-types-section'; do
    echo "with $flags"
    # shellcheck disable=SC2086 # a list of words
    build tools/values/classes.cc -std=c++17 -g $flags
    assert_values 'Session::Session,open,open@this.user,open@this.base,open@this.shared,open@this.hits,open@this.own.x,open@this.common->x,strings,strings@d:str,references,references@c.x,by_value,pack' <<CALLS
Session::Session this=0x id=1 why="whole"
Session::Session this=0x id=2 why="as a base"
Session::open this=0x mode=6 $returned this.user="ann" this.base=11 this.shared=<unsupported: in a virtual base class> this.hits=13 this.own.x=14 this.common.x=15
strings a="short" b="a\\x00b, and too long to be kept inside" c="and" d="a\\x00b, and too long to be kept inside" return=78
references a=-5 b=2.5 c=0x d=red return=green c.x=7
by_value a.inner.n=1 b.n=2 c.n=3 d.x=4 d.y=5.5 last=6
void first=1 arg2=2 arg3=3.5
CALLS
  done
}

@test "Fortran: references, values, hidden lengths and hidden results" {
  local compiler=${CC/gcc/gfortran}
  need "$compiler"
  for level in -O0 -O2; do
    CC=$compiler build tools/values/dummies.f90 -g $level -fno-inline -fno-ipa-cp -fno-ipa-sra -fno-ipa-modref
    assert_values 'mixed,filled,repeated,mixed@P.X' <<'CALLS'
m::mixed n=-1 r=2.5 word="hello" v=4 w=0.5 cells[1]=7 cells[2]=8 cells[3]=9 p.x=10 p.y=11.5 absent=<null> flag=true code="abcd" z.real=1 z.imag=2 return=3 P.X=10
m::filled n=3 shaped=<unsupported: an array with a descriptor, or of a rank over 1> after=4
m::repeated n=5
CALLS
  done
}
