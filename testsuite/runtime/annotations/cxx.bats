# sled.hpp, and what -DSLED_DISABLE leaves of both headers.

load annotations
load ../../support/shell/scenarios

STRICT=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -I"$ROOT/runtime/include")

# At -O0, where any function of the header's that was not inlined would show in the call paths.
setup_file() {
  # From GCC 16 on, std::string's members are compiled into the program.
  printf '%s\n' '[never]' 'src:*/c++/*' >"$BATS_FILE_TMPDIR/library.list"
  build_scenarios runtime/annotations/annotated.cc -O0 -std=c++11 "${STRICT[@]}" -lsled \
    -fplugin-arg-sled-list="$BATS_FILE_TMPDIR/library.list"
  compile optimised runtime/annotations/annotated.cc -fplugin="$PLUGIN" -rdynamic -lsled
}

@test "names may be handles, C strings or std::string, and the header's functions never show" {
  assert_paths_in_both_modes everything <<'PATHS'
main 1
main;everything 1
main;everything;request 1
main;everything;request;parse 1
main;everything;request;parse;work 1
main;everything;request;reply 1
PATHS
  under_recording ./app everything
  assert_equal "$(recorded_calls | cut -d' ' -f2-)" "thread_set_name parse
frame_begin net
task_begin net request
event_start parse
metadata net int scope=4 1 s64 -1
metadata net parse scope=4 1 u64 18446744073709551615
metadata net request scope=4 1 double 0.5
task_begin default parse
task_end default
task_begin default reply
marker net sent scope=1
metadata net literal scope=5 1 text a
metadata net string scope=5 5 text other
marker default request scope=3
metadata default handle scope=5 7 text request
metadata default b scope=5 1 s64 1
task_end default
event_end parse
task_end net
frame_end net
counter_set queue s64 4
counter_set queue s64 5
event_start request
event_start wait
event_end wait
pause
resume"
}

@test "a task moves, ends once, and ends when it is assigned over" {
  assert_paths_in_both_modes moves <<'PATHS'
main 1
main;moves 1
main;moves;first 1
main;moves;first;work 2
main;moves;work 2
main;moves;replaced 1
main;moves;replaced;second 1
main;moves;second 1
main;moves;second;inner 1
main;moves;second;work 2
PATHS
  assert_equal "$(annotations | grep -c task_end)" 5
}

@test "an exception ends the tasks that it passes, optimised or not" {
  for program in app optimised; do
    cp "$BATS_FILE_TMPDIR/$program" app
    assert_paths_in_both_modes throws <<'PATHS'
main 1
main;throws 1
main;throws;outer 1
main;throws;outer;trying 1
main;throws;outer;trying;passer 1
main;throws;outer;trying;passer;thrower 1
main;throws;outer;trying;passer;thrower;inner 1
main;throws;outer;work 1
PATHS
  done
}

@test "the first static constructor may annotate, in a static program too" {
  export EARLY=1
  under_recording ./app work
  assert_equal "$(recorded_calls)" $'1 task_begin net early\n1 task_end net'
  to_recorder work
  assert_equal "$(annotations)" $'task_begin,net,early,,,\ntask_end,net,early,,,'
  compile app runtime/annotations/annotated.cc -O0 -static -DONLY_SCENARIO=throws -lsled
  to_recorder throws
  assert_call_paths <<<$'early 1\nouter 1\nouter;trying 1\nouter;trying;inner 1'
}

@test "built with Clang, a program sends what it does with GCC" {
  need clang++-19
  CXX=clang++-19 compile clang runtime/annotations/annotated.cc -O0 -rdynamic -lsled -Wno-unknown-attributes \
    --target="$ARCH-linux-gnu"
  for scenario in everything moves throws; do
    under_recording ./app $scenario
    expected=$(recorded_calls)
    under_recording ./clang $scenario
    assert_equal "$(recorded_calls)" "$expected"
  done
}

# Valgrind cannot run under emulation.
# bats test_tags=native
@test "idle, an annotation is a load, a test and a branch, whatever its name is" {
  need valgrind
  none=$(ROUNDS=00000 instructions "$BATS_FILE_TMPDIR/optimised" idle)
  some=$(ROUNDS=10000 instructions "$BATS_FILE_TMPDIR/optimised" idle)
  each=$(((some - none) / 10000))
  echo "$each instructions for eight annotations and the loop"
  # Three for the loop, and one for each std::string to give its pointer.
  ((each >= 8 && each <= 8 * 3 + 3 + 3))
}

@test "the headers are clean in every standard, with GCC and Clang, enabled and disabled" {
  need clang-19
  for compiler in "$CC" clang-19; do
    for setting in -USLED_DISABLE -DSLED_DISABLE; do
      for flags in '-xc -std=c99' '-xc++ -std=c++11' '-xc++ -std=c++17' '-xc++ -std=c++20'; do
        [[ $flags == '-xc '* ]] || flags+=' -DCLASSES'
        # shellcheck disable=SC2086 # several flags
        "$compiler" $flags "$setting" "${STRICT[@]}" -O1 -c "$TESTSUITE/runtime/annotations/disabled.c"
      done
    done
    "$compiler" -std=c++11 -DSLED_DISABLE "${STRICT[@]}" -Wno-unknown-attributes -I"$TESTSUITE/support/include" \
      -fsyntax-only "$TESTSUITE/runtime/annotations/annotated.cc"
  done
}

# both_objects COMPILER FLAG…: disabled.o, and bare.o from the same source without its annotations.
both_objects() {
  "$@" -I"$ROOT/runtime/include" -DSLED_DISABLE -c - -o disabled.o <"$TESTSUITE/runtime/annotations/disabled.c"
  sed '1,2d; /sled/Id' "$TESTSUITE/runtime/annotations/disabled.c" | "$@" -c - -o bare.o
}

@test "disabled, the object is byte for byte that of the source without annotations" {
  need clang-19
  for compiler in "$CC" clang-19; do
    for flags in '-xc -O0' '-xc -O2' '-xc++ -O0' '-xc++ -O2 -DCLASSES'; do
      # shellcheck disable=SC2086 # several flags
      both_objects "$compiler" $flags
      cmp disabled.o bare.o || fail "with $compiler $flags"
    done
  done
}

@test "disabled and unoptimised, the classes add no call, and no symbol but the program's variables" {
  both_objects "$CC" -xc++ -O0 -DCLASSES
  assert_equal "$(nm -Cj disabled.o | LC_ALL=C sort)" \
    "$({ nm -Cj bare.o && printf '%s\n' counter domain handle; } | LC_ALL=C sort)"
  assert_equal "$(objdump -d disabled.o | grep -cw call)" "$(objdump -d bare.o | grep -cw call)"
}

@test "the manual's example is docs/examples/phases.cc, and gives what the manual shows" {
  example=$ROOT/docs/examples/phases.cc
  assert_contains "$(cat "$ROOT/docs/guides/annotations.md")" "$(cat "$example")"
  compile app "$example" "${STRICT[@]}" -lsled
  sledtrace record -o trace.sled -- ./app >/dev/null
  assert_equal "$(annotations)" "$(sed -n '/^kind,/,/^```/p' "$ROOT/docs/guides/annotations.md" | sed '1d; $d')"
  compile app "$example" "${STRICT[@]}" -DSLED_DISABLE
  assert_equal "$(./app)" $'coffee\ntea'
}
