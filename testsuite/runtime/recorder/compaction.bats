#!/usr/bin/env bats
# A saved buffer is compact, and loses nothing.

load ../../support/shell/sled

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  compile compaction runtime/recorder/compaction.c -I"$ROOT/runtime" -I"$ROOT/tools" \
    "$ROOT"/runtime/{common/abi/compact.c,recorder/stores/compaction.c} \
    "$ROOT/runtime/arch/$ARCH"/groups* "$ROOT/tools/read/sled/compact_events.c"
}

@test "a compact chunk fails its check if it loses a word with equal halves" {
  cat >halves.c <<'C'
#include "common/abi/trace.h"
int main(void) {
  const uint64_t whole = 0x0018001800180018, zeroed = 0;
  return sled_chunk_body_check(SLED_CHUNK_COMPACT, &whole, 1) == sled_chunk_body_check(SLED_CHUNK_COMPACT, &zeroed, 1);
}
C
  compile halves halves.c -I"$ROOT/runtime"
  ./halves
}

@test "a group is laid out as the reference says" {
  # Worked out from the reference: the marks, eight codes, three steps, and two rests in halves.
  assert_equal "$("$BATS_FILE_TMPDIR/compaction" group | xargs)" \
    '880b 1064 000a 1014 0170 0000 0000 0000 f001 0007 fffe 0002 1000 0001 0001 0000'
}

@test "any words come back as they were, whichever code writes and reads them" {
  "$BATS_FILE_TMPDIR/compaction" round
}

@test "a call takes less than 8 bytes, and less than 3 once packed" {
  build support/programs/calls.c
  trace -- 200000
  # Besides the buffers that the thread was left with.
  (($(stat -c %s trace.sled) < 600000 * 8 + 300000)) || fail "$(ls -l trace.sled)"
  assert_equal "$(reported_calls 'next|parse')" $'next 400000\nparse 200000'
  sledtrace pack trace.sled
  (($(stat -c %s trace.sled) < 600000 * 3)) || fail "$(ls -l trace.sled)"
  assert_equal "$(reported_calls 'next|parse')" $'next 400000\nparse 200000'
}

@test "arguments in vector registers outlive the saving of a buffer" {
  cat >weigh.c <<'C'
#include "traced.h"
#include <stdio.h>
typedef double pair __attribute__((vector_size(16)));
TRACED pair weigh(pair a, pair b, pair c, pair d, pair e, pair f, pair g, pair h)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}
int main(void)
{
    const pair x = {1, 2};
    pair sum = {0, 0};
    for (int i = 0; i < 100000; i++)
        sum += weigh(x, x, x, x, x, x, x, x);
    printf("%.0f %.0f\n", sum[0], sum[1]);
}
C
  build weigh.c
  assert_equal "$(trace)" '3600000 7200000'
}
