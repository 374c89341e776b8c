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
