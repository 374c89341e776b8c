# For tests of traces that write_trace.c makes from a script.
# shellcheck disable=SC2154 # bats' `run` sets $output and $stderr

setup_file() {
  CC=$HOST_CC compile "$BATS_FILE_TMPDIR/write-trace" support/programs/write_trace.c -I"$ROOT/runtime"
  export PATH=$PATH:$BATS_FILE_TMPDIR
}

# write [FILE [PID]] <<SCRIPT: after a start in which a tick is a nanosecond, functions 1 to 4 are
# main, f, g and h, and threads 1 and 2 are named.
write() {
  {
    printf '%s\n' "process ${2:-100} 0" 'clock 0 5000 clock 1000 6000' 'module 1 9 ab12 /bin/app' \
      'function 1 16 main' 'function 2 32 f' 'function 3 48 g' 'function 4 64 h' \
      'thread 1 100 app' 'thread 2 101 worker'
    cat
  } | write-trace >"${1:-trace.sled}"
}

# write_annotated [FILE] <<SCRIPT: as write, with the labels 1 (the domain app), 2 (load) and 3 (save)
# in it, and 4 (the domain lib), 5 (load) and 6 (f) in that.
write_annotated() {
  {
    printf 'label %s\n' '1 1 app' '2 1 load' '3 1 save' '4 4 lib' '5 4 load' '6 4 f'
    cat
  } | write "$@"
}

# write_sampled [FILE] <<SCRIPT: as write, with the functions 5 to 7, which are a, b and c at 0x100,
# 0x200 and 0x300 of object 1. The budget has dropped b.
write_sampled() {
  {
    echo 'chunk 5 word 0x1000000005 word 0x100 word 0x61 word 0x1000000006 word 0x200 word 0x62'
    echo '  word 0x1000000007 word 0x300 word 0x63'
    echo 'chunk 20 word 0 word 0 word 0x1000 word 0x200020001 word 0x12ab word 0 word 0 word 0'
    echo '  word 0x7070612f6e69622f word 0 drop 6 10'
    cat
  } | write "$@"
}

# sample KIND TICKS FROM TO ADDRESS…: the words of a whole sample of thread 1, innermost frame first.
sample() {
  local address
  printf 'word %s ' $(($1 | 1 << 8 | ($# - 4) << 16 | 1 << 32)) 0 "${@:2:3}"
  for address in "${@:5}"; do
    printf 'word %s ' $((1 << 48 | address))
  done
}

# assert_prints ARGUMENT… <<TEXT: sledtrace succeeds and prints that.
assert_prints() {
  run -0 --separate-stderr sledtrace "$@" </dev/null
  assert_equal "$output" "$(cat)"
}

# assert_totals [TRACE…] <<ROWS: each function's calls, total and self time.
assert_totals() {
  run -0 --separate-stderr sledtrace report --format=csv "${@:-trace.sled}" </dev/null
  assert_equal "$(sed 1d <<<"$output" | cut -d, -f1-4)" "$(cat)"
}

# assert_paths <<PATHS: as assert_call_paths, keeping the notices in $stderr.
assert_paths() {
  run -0 --separate-stderr call_paths </dev/null
  assert_equal "$output" "$(LC_ALL=C sort)"
}

# assert_notices [NOTICE…]: about trace.sled, from the latest of the assertions above.
assert_notices() {
  assert_equal "${stderr//sledtrace: trace.sled: /}" "$(printf '%s\n' "$@")"
}
