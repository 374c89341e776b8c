# A threaded C++ program whose shared library throws, both built with the plugin and stripped.

load ../support/shell/sled

OUTPUT='balance 6000000.0, refused 2000, audited 10000'
KNOWN='main|bank::[a-z]+\([a-z]*\)'
KNOWN_CALLS='bank::audit() 10000
bank::audits() 1
bank::deposit(long) 10000
bank::serve(long) 10000
bank::teller(long) 4
bank::validate(long) 10000
main 1'
KNOWN_PATHS='bank::teller(long) 4
bank::teller(long);bank::serve(long) 10000
bank::teller(long);bank::serve(long);bank::audit() 10000
bank::teller(long);bank::serve(long);bank::deposit(long) 10000
bank::teller(long);bank::serve(long);bank::deposit(long);bank::validate(long) 10000
main 1
main;bank::audits() 1'

# build_bank NAME [FLAG…]: makes ./NAME and its library.
build_bank() {
  compile "lib$1.so" real/bank_library.cc -shared -fPIC "${@:2}"
  compile "$1" real/bank.cc "$PWD/lib$1.so" -pthread "${@:2}"
  strip "$1" "lib$1.so"
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build_bank plain
  build_bank app -fplugin="$PLUGIN"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{app,plain} .
}

# Each thread's calls in order, a line each; the threads in an order that does not vary.
calls_by_thread() {
  cat collected.* | c++filt | awk '{ thread = $1; $1 = ""; print >("thread-" thread) }'
  for calls in thread-*; do paste -s "$calls"; done | LC_ALL=C sort | tr '\t' '\n'
  rm thread-*
}

@test "the threaded program prints the same plain, unpatched and traced in each mode" {
  run -0 ./plain
  assert_equal "$output" "$OUTPUT"
  run -0 ./app
  assert_equal "$output" "$OUTPUT"
  run -0 trace
  assert_equal "$output" "$OUTPUT"
  run -0 trace mode=itt
  assert_equal "$output" "$OUTPUT"
  STRICT_MANNER=hostile run -0 collect
  assert_equal "$output" "$OUTPUT"
}

@test "the report and the strict collector count the calls of all threads and modules exactly" {
  trace
  assert_equal "$(reported_calls "$KNOWN")" "$KNOWN_CALLS"
  trace mode=itt
  assert_equal "$(reported_calls "$KNOWN")" "$KNOWN_CALLS"
  STRICT_REPORT=counts collect
  assert_equal "$(collected | grep -E "^($KNOWN|open) ")" "$KNOWN_CALLS"
}

@test "calls made while an exception passes, and after it, have the right parents" {
  for mode in trace flight profile; do
    assert_equal "$(trace mode=$mode 'only=main,bank::*')" "$OUTPUT"
    assert_call_paths <<<"$KNOWN_PATHS"
  done
  collect 'only=main,bank::*'
  assert_collected <<<"$KNOWN_PATHS"
}

# Intel's client is built only for this machine.
# bats test_tags=native
@test "each thread sends the same calls as with -finstrument-functions on Intel's client" {
  compile_on_intel_client libhooks.so support/collectors/intel_hooks.c -shared -fPIC
  build_bank intel -finstrument-functions -finstrument-functions-exclude-file-list=/include/ \
    -rdynamic "$PWD/libhooks.so"
  STRICT_REPORT=calls under_collector ./intel
  calls_by_thread >from-intel
  assert_equal "$(wc -l <from-intel)" $((2 * 40006))

  STRICT_REPORT=calls collect 'only=main,bank::*'
  assert_equal "$(calls_by_thread)" "$(cat from-intel)"
}

# The viewer is the same for every target.
# bats test_tags=native
@test "speedscope shows each thread of the Chrome export with its own functions" {
  local teller='bank::audit() bank::deposit(long) bank::serve(long) bank::teller(long) bank::validate(long)'
  trace 'only=main,bank::*'
  sledtrace export --format=chrome -o trace.json trace.sled
  in_speedscope trace.json
  assert_equal "$(LC_ALL=C sort shown |
    awk -F'\t' '{ rows[$1] = rows[$1] " " $2 } END { for (thread in rows) print rows[thread] }' |
    LC_ALL=C sort)" "$(printf ' %s\n' "$teller"{,,,} 'bank::audits() main')"
}
