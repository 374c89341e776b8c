#!/usr/bin/env bats
# sledtrace pack changes nothing that any command says, and never costs its user a trace.

load ../../support/shell/sled
load ../../support/shell/written_traces
load ../xray/xray

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# record [OPTION…]: 9,000 calls, from a program that the file's tests share.
record() {
  [ -e "$BATS_FILE_TMPDIR/app" ] || (cd "$BATS_FILE_TMPDIR" && build support/programs/calls.c)
  ln -sf "$BATS_FILE_TMPDIR/app" app
  rm -f trace.sled
  trace "$@" -- 3000 >/dev/null
}

# With its notices and statuses. The chrome export has every event, with its exact time.
all_that_is_said() {
  local command
  for command in 'info --format=json' 'report --format=csv' 'tree --format=csv' annotations \
    'report --from=20us --format=csv' 'export --format=chrome' 'slowest *'; do
    read -ra command <<<"$command"
    sledtrace "${command[@]}" trace.sled 2>&1 || echo "status $?"
  done | sed -E 's/"bytes": ?[0-9]+//'
}

assert_packs_unchanged() {
  all_that_is_said >before
  sledtrace pack trace.sled
  assert_equal $(($(od -An -j120 -N8 -td8 trace.sled) & 1024)) 1024
  all_that_is_said >after
  diff before after | head -20
  cmp before after
}

# assert_refuses MESSAGE ARGUMENT…: and leaves every file as it was.
assert_refuses() {
  local files
  files=$(find . -type f -exec cksum {} +)
  run -1 sledtrace pack "${@:2}"
  assert_contains "$output" "$1"
  assert_equal "$(find . -type f -exec cksum {} +)" "$files"
}

# flip FILE OFFSET
flip() {
  perl -e 'open F, "+<", $ARGV[0]; seek F, $ARGV[1], 0; read F, $_, 1; seek F, -1, 1; print F $_ ^ "\x04"' "$@"
}

@test "traces, flight recordings and profiles read the same once packed, and shrink" {
  for options in args=parse min_time=1us 'mode=flight buffer=64K' waits=1 mode=profile; do
    echo "$options"
    record "$options"
    size=$(stat -c %s trace.sled)
    assert_packs_unchanged
    (($(stat -c %s trace.sled) < size / 2))
  done
  assert_equal "$(reported_calls 'next|parse')" $'next 6000\nparse 3000'
}

@test "so do the traces, snapshots and profiles of earlier releases" {
  for sample in "$TESTSUITE"/compat/[0-9]*-x86_64/*.sled.gz; do
    echo "$sample"
    gzip -dc "$sample" >trace.sled
    assert_packs_unchanged
    assert_equal "$(sledtrace report --format=csv trace.sled | cut -d, -f1-9)" "$(cut -d, -f1-9 "${sample%.sled.gz}.csv")"
  done
}

@test "a killed writer's trace keeps its last buffer, its notes and its state, and a cut shows" {
  write <<'TRACE'
min_time 5 note some functions were left out
events 1 1 0 0  in 1 0 in 2 10 out 2 20
buffer 1 2 0 1  in 3 30 out 3 31 in 4 40 out 4 50
events 1 2 0 1  in 4 40 out 4 50
TRACE
  truncate -s -8 trace.sled
  assert_packs_unchanged
  assert_paths <<<$'main 1\nmain;f 1\nmain;h 1'
  sledtrace info --check --allow=incomplete trace.sled
  # By the whole of its last chunk, which nothing but the header could tell.
  truncate -s "$(LC_ALL=C grep -obaP '\xd5CHK' trace.sled | tail -1 | cut -d: -f1)" trace.sled
  run -1 sledtrace info --check --allow=incomplete trace.sled
  assert_contains "$output" 'cut off at byte'
}

@test "-o keeps the trace; the copy has its mode and date, and packing again changes nothing" {
  record
  chmod 640 trace.sled
  touch -d 2020-01-02 trace.sled
  cp trace.sled original
  run -0 sledtrace pack -o small.sled trace.sled
  assert_contains "$output" 'the packed trace is in small.sled'
  cmp trace.sled original
  assert_equal "$(stat -c '%a %Y' small.sled)" "$(stat -c '%a %Y' trace.sled)"
  sledtrace pack -o small.sled trace.sled
  sledtrace pack -o twice.sled small.sled
  cmp small.sled twice.sled
  ln -s trace.sled link.sled
  sledtrace pack link.sled
  [ -L link.sled ]
  cmp trace.sled small.sled
}

@test "it refuses what is damaged, is being written or is not its own, and destroys no other file" {
  record
  write other.sled <<<'events 1 1 0 0 in 1 0 out 1 5'
  sledtrace pack other.sled
  echo text >notes
  xray_log xray <<<'in 1 7 10  out 1 7 20'
  head -c -100 trace.sled >cut.sled
  assert_refuses 'is damaged' cut.sled
  assert_refuses 'not a Sled trace' notes
  assert_refuses 'would be destroyed' -o notes trace.sled
  assert_refuses 'would be destroyed' -o other.sled trace.sled
  assert_refuses 'is not a regular file' -o . trace.sled
  assert_refuses 'cannot write' -o missing/small.sled trace.sled
  assert_refuses XRay xray
  run -2 sledtrace pack trace.sled other.sled
  run -2 sledtrace pack -o - trace.sled
  exec 9<trace.sled
  flock 9
  assert_refuses 'is still being written' trace.sled
}

@test "a write that fails, or a signal, leaves the trace as it was" {
  record
  cp trace.sled original
  run ! bash -c 'ulimit -f 1; sledtrace pack trace.sled'
  run -1 bash -c 'ulimit -f 1; trap "" XFSZ; sledtrace pack trace.sled'
  assert_contains "$output" 'File too large'
  cmp trace.sled original
  assert_equal "$(compgen -G '.sledtrace-*')" ''
  need strace
  run ! strace -o /dev/null -e inject=fsync:signal=INT "$SLED_BUILD/bin/sledtrace" pack trace.sled
  assert_equal "$(compgen -G '.sledtrace-*')" ''
  run ! strace -o /dev/null -e inject=write:signal=KILL:when=2 "$SLED_BUILD/bin/sledtrace" pack trace.sled
  cmp trace.sled original
  run -1 sledtrace info .sledtrace-*
}

@test "a changed bit anywhere among a packed trace's chunks shows as damage" {
  for mode in 'flight buffer=64K' profile; do
    record "mode=$mode"
    sledtrace pack trace.sled
    rm -f flipped.*
    # The kind, thread, sequence, inner kind, size and frame of the last few PACKED chunks.
    for chunk in $(LC_ALL=C grep -obaP '\xd5CHK\x17\x00' trace.sled | tail -2 | cut -d: -f1); do
      for field in 4 16 24 40 44 48 64; do
        cp trace.sled flipped.sled
        flip flipped.sled $((chunk + field))
        run -1 sledtrace info --check --allow=incomplete flipped.sled
      done
    done
    [ -e flipped.sled ]
  done
}
