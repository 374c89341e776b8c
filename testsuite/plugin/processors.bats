#!/usr/bin/env bats
# Sleds under flags that tune for a processor, rewrite branches, or keep more registers.

load plugin

# bats test_tags=x86_64
@test "tuning for Atom compiles, and gives the same code with and without -g" {
  echo 'struct Fault { Fault(long *); ~Fault(); }; long *next(long *p, long i) { return p + i + 1; }
    long check(long *p, long i) { if (i > 9) throw Fault(p + i); return i * 3 + 1; }' >a.cc
  for flag in -mtune=atom -march=bonnell -march=silvermont -mtune=intel; do
    build a.cc -c -g -fcompare-debug "$flag"
    sledmap --verify app
  done
}

# bats test_tags=x86_64
@test "fences and padding from the assembler leave sleds whole, and are all still there" {
  echo '__attribute__((noipa)) int leaf(void) { return 0; }
    __attribute__((noipa)) void empty(void) {}
    __attribute__((noipa)) int through(int (*f)(void)) { return f(); }
    int main(void) { empty(); return through(leaf); }' >a.c
  fences() { objdump -d "$1" | awk '/>:$/ { own = /<(leaf|empty|through|main)>/ } own && /lfence/' | wc -l; }
  for flags in -mlfence-before-ret=shl,-mlfence-before-indirect-branch=all -mlfence-after-load=yes \
    -madd-bnd-prefix -mbranches-within-32B-boundaries \
    -malign-branch-boundary=16,-malign-branch=jcc+fused+jmp+call+ret+indirect; do
    build a.c "-Wa,$flags"
    compile plain a.c "-Wa,$flags"
    assert_equal "$(fences app)" "$(fences plain)"
    sledmap --verify app
    trace
    assert_equal "$(reported_calls '.*')" $'empty 1\nleaf 1\nmain 1\nthrough 1'
  done
}

# bats test_tags=x86_64
@test "no_caller_saved_registers has every register saved" {
  echo '__attribute__((no_caller_saved_registers, target("general-regs-only"))) void hook(void) {}' >a.c
  build a.c -c
  assert_contains "$(records app flags)" wide
}

@test "a function that leaves vector registers to others has all of them saved" {
  echo 'void hook(void) {}' >a.c
  for flag in -mgeneral-regs-only "$(for_processor -ffixed-xmm5 -ffixed-v5)"; do
    build a.c -c "$flag"
    assert_contains "$(records app flags)" wide
  done
  build a.c -c
  [[ $(records app flags) != *wide* ]]
}
