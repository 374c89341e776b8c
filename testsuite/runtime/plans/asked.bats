#!/usr/bin/env bats
# With SLED_OPTIONS alone, the runtime runs sledctl to learn where values are.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/processes

setup_file() {
  build_once runtime/plans/parent.c -g
  compile library.so support/programs/plugin_library.c -g -fplugin="$PLUGIN" -shared -fPIC
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/{app,library.so} .
}

calls() {
  sledtrace tree --calls trace.sled 2>/dev/null
}

@test "an executable and a later library get their values, and the program sees no child" {
  run --separate-stderr trace values=handle@request.key,run
  assert_equal "$output" "$(./app)"
  assert_equal "$(grep -v 'values=run matches no function so far' <<<"$stderr")" ''
  assert_contains "$output" 'sum 49, signals 0, children 0'
  assert_contains "$(calls)" 'handle(request.key="user:57")'
  assert_contains "$(calls)" '} run = 7'
}

@test "closed standard descriptors and an ignored SIGCHLD do no harm" {
  (trap '' CHLD && SLED_OPTIONS='output=trace.sled values=handle@request.number' exec ./app <&- >&- 2>&-)
  assert_contains "$(calls)" 'handle(request.number=41)'
}

@test "a wrong name gets the nearest at once, the trace says so, and the rest is recorded" {
  run --separate-stderr trace values=handle@request.kye,handle@return,hnadle
  assert_contains "$stderr" "'key'"
  assert_contains "$stderr" "values=hnadle matches no function so far (did you mean 'handle'?)"
  assert_contains "$(sledtrace report trace.sled 2>&1)" "'key'"
  assert_contains "$(calls)" '= 42'
}

@test "an item with half of its parts is refused, and a profile says that it has no values" {
  for item in values=handle@ values=@key follow=handle; do
    run --separate-stderr trace "$item"
    assert_contains "$stderr" "bad value '${item#*=}' for ${item%%=*}; give "
  done
  run --separate-stderr trace mode=profile values=handle
  assert_equal "$stderr" "sled: option 'values' is ignored with mode=profile"
}

@test "sledctl is found by PATH, and one that gives no answer leaves a stated gap" {
  mkdir lib tools
  cp "$SLED_BUILD/lib/libsled.so.1" lib
  LD_LIBRARY_PATH=$PWD/lib trace values=handle@request.number
  assert_contains "$(calls)" 'handle(request.number=41)'
  printf '#!/bin/sh\necho nonsense\n' >tools/sledctl
  chmod +x tools/sledctl
  LD_LIBRARY_PATH=$PWD/lib PATH=$PWD/tools:$PATH run --separate-stderr trace values=handle
  assert_contains "$output" 'sum 49, signals 0, children 0'
  assert_contains "$stderr" "its values are not recorded: $PWD/tools/sledctl gave no answer"
  assert_contains "$(sledtrace report trace.sled 2>&1)" 'its values are not recorded'
}

# bats test_tags=native
@test "under a filter that the program has set, nothing is run" {
  run -0 --separate-stderr trace values=run -- filtered
  assert_contains "$output" 'sum 49'
  assert_contains "$stderr" 'library.so: its values are not recorded: the program has set a seccomp filter'
}

# bats test_tags=native
@test "nor if it set the filter before sled_start" {
  build runtime/plans/parent.c -g -lsled -DOPTIONS='"mode=trace output=trace.sled values=handle@request.key"'
  run -0 --separate-stderr ./app filtered
  assert_contains "$output" 'sum 49'
  assert_contains "$stderr" 'app: its values are not recorded: the program has set a seccomp filter'
  rm trace.sled
  ./app
  assert_contains "$(calls)" 'handle(request.key="user:57")'
}

# bats test_tags=native
@test "it works under Memcheck and the sanitizers" {
  need valgrind
  run -0 --separate-stderr with_options 'output=trace.sled values=handle@request.key' valgrind -q ./app
  assert_equal "$stderr" ''
  assert_contains "$(calls)" '"user:57"'
  for sanitizer in address thread; do
    build runtime/plans/parent.c -g -fsanitize="$sanitizer"
    rm trace.sled*
    run -0 --separate-stderr with_options 'output=trace.sled values=handle@request.key,run' setarch -R ./app
    assert_contains "$output$stderr" 'sum 49, signals 0, children 0'
    assert_contains "$(calls)" '"user:57"'
  done
}
