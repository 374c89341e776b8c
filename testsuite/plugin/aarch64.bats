#!/usr/bin/env bats
# What only AArch64 has: short branches, a return address that can be saved anywhere, and SVE.
# bats file_tags=aarch64

load plugin

@test "a jump table's entries widen when sleds push its cases out of their reach" {
  {
    echo '__attribute__((noipa)) int t_same(int x) { return x; } int t_switch(int x) { switch (x) {'
    for n in {0..55}; do echo "case $n: return t_same($((n * n)));"; done
    echo '} return -1; } __attribute__((no_instrument_function))'
    echo 'int main(void) { for (int x = 0; x < 56; x++) if (t_switch(x) != x * x) return 1; }'
  } >table.c
  compile plain table.c -fno-inline
  build table.c -fno-inline
  assert_contains "$(objdump --disassemble=t_switch plain)" ldrb
  assert_contains "$(objdump --disassemble=t_switch app)" ldrh
  assert_sleds_match_disassembly
  ./app
  trace
  assert_call_paths <<<$'t_switch 56\nt_switch;t_same 56'
}

# write_far CONDITION NOPS: far.c, whose first branch passes 40 tail calls and that many nops.
write_far() {
  echo '__attribute__((noipa)) int same(int x) { return x; } volatile int choice;'
  echo "__attribute__((noipa)) int t_far(int x) { if ($1) {"
  for n in {1..40}; do echo "if (choice == $n) return same($n);"; done
  printf '__asm__ volatile("'
  yes 'nop\n' | head -"$2" | tr -d '\n'
  echo 'nop"); } return choice - 1; }'
  echo 'int main(void) { choice = 40; return t_far(0) != 39 || t_far(8) != 40; }'
} >far.c

# The mnemonic of t_far's first conditional branch in FILE, and how many instructions it goes.
first_branch() {
  local from mnemonic to
  read -r from mnemonic to < <(objdump --disassemble=t_far --no-show-raw-insn "$1" |
    sed -nE 's/^ *(\w+):\t(tbn?z|cbn?z|b\.\w+)\t(.* )?(\w+) <.*/\1 \2 \4/p' | head -1)
  echo "$mnemonic $(((0x$to - 0x$from) / 4))"
}

@test "a conditional branch is lengthened when sleds push its target out of its reach" {
  local flags=(-O1 -foptimize-sibling-calls -fno-reorder-blocks)
  while IFS='|' read -r condition short reach; do
    write_far "$condition" 0
    compile plain far.c "${flags[@]}"
    read -r _ distance < <(first_branch plain)
    write_far "$condition" $((reach - 20 - distance))
    compile plain far.c "${flags[@]}"
    assert_equal "$(first_branch plain)" "$short $((reach - 20))"
    build far.c "${flags[@]}"
    [[ $(first_branch app) != "$short "* ]]
    ./app
    trace
    assert_call_paths <<<$'main 1\nmain;t_far 2\nmain;t_far;same 1'
  done <<'CASES'
x & 8|tbz|8192
x|cbz|262144
x > 5|b.le|262144
CASES
}

# For each function of ./app that saves x30: its name, how far below the entry's stack pointer that
# is, and the size of its frame. Either is `varies` if the table gives no number.
unwind_frames() {
  {
    nm app
    readelf --debug-dump=frames-interp app
  } | awk '
    $2 ~ /^[tT]$/ { names[$1] = $3 }
    / FDE / { name = names[substr($NF, 4, 16)]; column = 0 }
    $1 == "LOC" { for (i = 3; i <= NF; i++) if ($i == "ra") column = i; next }
    !column || name !~ /^t_/ || length($1) != 16 { next }
    $2 !~ /^sp/ { size[name] = "varies" }
    size[name] != "varies" && substr($2, 4) + 0 > size[name] + 0 { size[name] = substr($2, 4) + 0 }
    $column ~ /^c-/ { depth[name] = substr($column, 3) }
    $column == "exp" { depth[name] = "varies" }
    END { for (name in depth) print name, depth[name], size[name] }' | LC_ALL=C sort
}

@test "frame_size locates the saved x30 as the unwind tables do, and never exceeds the frame" {
  cat >frames.c <<'C'
#include <arm_sve.h>
struct big { long words[2]; };
__attribute__((noipa)) int use(volatile void *data, ...) { return 0; }
#define BYTES(n) int t_bytes_##n(void) { char bytes[n]; return use(bytes) + 1; }
BYTES(1) BYTES(230) BYTES(490) BYTES(520) BYTES(1100) BYTES(5000) BYTES(70000) BYTES(20000000)
int t_bare(void) { return use(0) + 1; }
int t_saves(int a, int b, double c) { return use(0) + a + use(0) * b + c; }
int t_aligned(void) { _Alignas(256) char bytes[9]; return use(bytes) + 1; }
int t_growing(int n) { return use(__builtin_alloca(n)) + 1; }
int t_variadic(int n, ...) { __builtin_va_list list; __builtin_va_start(list, n); return use(&list) + 1; }
int t_wrapped(int *x) { return x ? use(x) + *x : 0; }
#define TEN(x) x, x, x, x, x, x, x, x, x, x
int t_passes_many(struct big b) { return use(0, TEN(TEN(b))) + 1; }
__attribute__((aarch64_vector_pcs)) int t_vector_pcs(void) { return use(0) + 1; }
int t_sve_local(void) { svint8_t v = svdup_s8(1); return use(&v) + 1; }
svint8_t t_sve_pcs(svint8_t v) { use(0); return v; }
int main(void) { return 0; }
C
  for flags in -O0 -O2 -fomit-frame-pointer -fstack-protector-all -fstack-clash-protection \
    "-fstack-protector-all -fomit-frame-pointer" "$MARK_TARGETS" -msve-vector-bits=256 \
    $(from_gcc 12 "-fsanitize=shadow-call-stack"); do
    echo "$flags"
    # shellcheck disable=SC2086 # several flags
    build frames.c -march=armv8.2-a+sve -ffixed-x18 $flags
    LC_ALL=C join <(records app frame) <(unwind_frames) >frames
    assert_equal "$(wc -l <frames)" 18
    while read -r name recorded depth size; do
      found=$((recorded & 1 ? recorded & 0x1f8 : recorded))
      if ((recorded & 2)); then [[ $name == t_sve_* ]]; else [ "$found" = "$depth" ]; fi ||
        fail "$name: $recorded, but x30 is at $depth"
      [ "$size" = varies ] || ((recorded <= size)) || fail "$name: $recorded in a frame of $size"
    done <frames
  done
}

@test "wide state is flagged in SVE's functions and in all that they call, however deep" {
  cat >wide.c <<'C'
#include <arm_sve.h>
#define KEEP __attribute__((noinline))
KEEP int inner(int x) { return x + 1; }
KEEP int middle(int x) { return inner(x) * 2; }
KEEP int apart(int x) { return x * 5; }
KEEP svbool_t same(svbool_t p) { return p; }
KEEP int wide(int x) { return svaddv(svwhilelt_b32(0, x), svdup_s32(middle(x))); }
int main(int argc, char **argv) { return wide(argc) + apart(argc); }
C
  build wide.c -march=armv8.2-a+sve
  assert_equal "$(records app flags)" $'apart\ninner wide\nmain\nmiddle wide\nsame wide\nwide wide'
}

@test "a function that returns through __builtin_eh_return gets no sleds, and verbose says why" {
  echo 'void unwinder(long offset, void *to) { __builtin_eh_return(offset, to); }' >odd.c
  run -0 compile odd.o odd.c -c -fplugin="$PLUGIN" -fplugin-arg-sled-verbose
  assert_equal "$output" "sled: odd.c:1: unwinder: no sleds: it returns through __builtin_eh_return"
}

@test "a shadow call stack works traced" {
  [ -n "$(from_gcc 12 yes)" ] || lacking "GCC 12"
  cat >shadow.c <<'C'
#include "traced.h"
void *shadow[16];
TRACED int t_inner(int x) { return x + 1; }
TRACED int t_outer(int x) { return t_inner(t_inner(x)); }
TRACED int t_first(int x) { return t_outer(x) * 2; }
UNTRACED __attribute__((no_sanitize("shadow-call-stack"))) int main(void) {
  __asm__ volatile("mov x18, %0" :: "r"(shadow));
  return t_first(1) != 6 || !shadow[1];
}
C
  local flags=(-fsanitize=shadow-call-stack -ffixed-x18 "$MARK_TARGETS")
  assert_same_code shadow.c "${flags[@]}"
  build shadow.c "${flags[@]}"
  assert_sleds_match_disassembly
  assert_paths_in_every_mode <<<$'t_first 1\nt_first;t_outer 1\nt_first;t_outer;t_inner 2'
}

@test "the runtime only saves and restores x18, where a signal's handler finds that stack" {
  uses=$(objdump -d --no-show-raw-insn "$SLED_BUILD/lib/libsled.so.1" | grep -w '[wx]18' | cut -f2-)
  assert_equal "$(cut -f1 <<<"$uses" | sort -u | xargs)" "ldp stp"
}

@test "an object and a library keep their marks for BTI and pointer authentication" {
  for file in -c "-shared -fPIC -nostartfiles"; do
    # shellcheck disable=SC2086 # several flags
    build plugin/shapes.c "$MARK_TARGETS" $file
    assert_equal "$(readelf -n app | grep -o 'AArch64 feature.*')" "AArch64 feature: BTI, PAC"
  done
}
