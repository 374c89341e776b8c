#!/usr/bin/env bats
# However it is compiled, a program does what a plain build does, and its call paths are right.

load builds

@test "every level of optimisation" {
  assert_shapes -O0 -O1 -Og -O2 -O3 -Os
}

@test "code models, with and without PIE and the PLT, and Intel syntax" {
  assert_shapes '-no-pie -fno-pie' '-fPIC -fno-plt' '-mcmodel=large -no-pie -fno-pie'
  case $ARCH in
    x86_64) assert_shapes -masm=intel -mcmodel=medium -mcmodel=large ;;
    aarch64) assert_shapes -mcmodel=tiny -mgeneral-regs-only -fomit-frame-pointer ;;
  esac
}

@test "static programs" {
  assert_shapes -static -static-pie
}

@test "a shared library" {
  echo 'int shapes(void); int main(void) { return shapes(); }' >host.c
  build_both plugin/shapes.c -shared -fPIC -Dmain=shapes
  for name in plain app; do
    mv $name $name.so
    compile $name host.c "$PWD/$name.so"
  done
  shapes_paths | assert_like_plain
}

@test "hardening" {
  assert_shapes '-fstack-protector-all -fstack-clash-protection' -fzero-call-used-regs=all
}

# bats test_tags=x86_64
@test "hardened branches on x86-64" {
  assert_shapes -fcf-protection \
    '-mfunction-return=thunk -mindirect-branch=thunk' \
    '-mfunction-return=thunk-inline -mindirect-branch=thunk-inline' \
    -mharden-sls=all
}

# bats test_tags=aarch64
@test "hardened branches on AArch64" {
  assert_shapes -mbranch-protection={standard,bti,pac-ret+leaf,pac-ret+b-key} \
    '-mbranch-protection=standard -march=armv8.3-a' '-mbranch-protection=pac-ret+leaf+b-key -march=armv8.3-a' \
    -mharden-sls=all -mtrack-speculation
}

@test "sanitizers" {
  assert_shapes -fsanitize=undefined
  build_both plugin/shapes.c -fsanitize=address
  [ -z "$SLED_TARGET" ] || export ASAN_OPTIONS=detect_leaks=0 # which needs ptrace
  # The constructor and destructor that GCC adds for ASan are functions like any other.
  { shapes_paths && printf '%s\n' '_sub_I_00099_1 1' 't_quit;_sub_D_00099_0 1'; } | assert_like_plain
}

@test "other tools' hooks" {
  assert_shapes -pg -fpatchable-function-entry=4,2
  case $ARCH in
    x86_64) assert_shapes '-pg -mfentry -fcf-protection' ;;
    aarch64) assert_shapes '-fpatchable-function-entry=2 -mbranch-protection=standard' ;;
  esac
}

@test "clones, aliases, ifunc, target_clones and a tail call on one branch" {
  cat >kinds.c <<'C'
#include "traced.h"
#include <stdio.h>
struct pair { int used, unused[9]; };
volatile int zero;
TRACED int leaf(int x) { return x + 1; }
int alias(int) __attribute__((alias("leaf")));
TRACED int maybe(int x) { return x ? leaf(x) : x; }
TRACED static int chosen(int x) { return x * 2; }
UNTRACED static int (*resolve(void))(int) { return chosen; }
int indirect(int) __attribute__((ifunc("resolve")));
#ifdef __x86_64__
__attribute__((target_clones("default", "sse2")))
#else
TRACED
#endif
int cloned(int x) { return x * 3; }
__attribute__((noinline)) static int constant(int x, int by) { return leaf(x) * by; }
__attribute__((noinline)) static int member(const struct pair *pair) { return leaf(pair->used) * 3; }
#define FOUR(x) leaf(leaf(leaf(leaf(x))))
int split(int x) { return __builtin_expect(x == 0, 1) ? 0 : FOUR(FOUR(x)) * 3; }
UNTRACED int main(void) {
  struct pair pair = {zero};
  printf("%d %d %d %d %d ", alias(1), maybe(0), maybe(1), indirect(2), cloned(3));
  printf("%d %d %d\n", constant(zero, 7), member(&pair), split(zero) + split(zero + 1));
  return 42;
}
C
  build_both kinds.c
  clone=cloned
  # GCC 11 numbers its target clones, and leaves `member` whole.
  [ "$ARCH" != x86_64 ] || clone=$(nm plain | grep -oE 'cloned\.sse2(\.0)?$')
  member=member$(from_gcc 12 .isra.0)
  assert_like_plain <<PATHS
leaf 1
maybe;leaf 1
maybe 2
chosen 1
$clone 1
constant.constprop.0 1
constant.constprop.0;leaf 1
$member 1
$member;leaf 1
split.part.0 1
split.part.0;leaf 8
PATHS
}

@test "a C++ thunk that only jumps counts as its function, and a covariant one as its caller" {
  cat >thunks.cc <<'C'
#include "traced.h"
struct Left { virtual int left() { return 0; } };
struct Right { virtual int value(int) = 0; virtual Right *self() = 0; };
struct Base { virtual int shared() = 0; int data = 5; };
struct Both : Left, Right, virtual Base {
  TRACED int value(int x) override { return x + own; }
  TRACED int shared() override { return data * own; }
  TRACED Both *self() override { return this; }
  int own = 3;
};
TRACED int ask(Right &right, Base &base) { return right.self()->value(1) + base.shared(); }
int main() { Both both; return ask(both, both); }
C
  build_both thunks.cc
  assert_like_plain <<'PATHS'
main 1
main;ask(Right&, Base&) 1
main;ask(Right&, Base&);covariant return thunk to Both::self() 1
main;ask(Right&, Base&);covariant return thunk to Both::self();Both::self() 1
main;ask(Right&, Base&);Both::shared() 1
main;ask(Right&, Base&);Both::value(int) 1
PATHS
}
