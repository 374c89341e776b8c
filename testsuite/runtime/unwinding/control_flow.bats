#!/usr/bin/env bats
# Call paths stay right when calls do not simply return.

load ../../support/shell/sled
load ../../support/shell/scenarios

setup_file() {
  build_scenarios runtime/unwinding/unwinding.cc
}

# assert_after_each_way SCENARIO PATH…: after longjmp, siglongjmp and throw, it calls each PATH.
assert_after_each_way() {
  local parent=main path
  [[ $1 == untraced_* ]] || parent+=";$1"
  assert_paths_in_every_mode "$1" < <(
    printf '%s 1\n' main "$parent" | uniq
    for path in outer 'outer;inner' "${@:2}"; do echo "$parent;$path 3"; done
  )
}

@test "after a jump or a throw, a function with a larger frame has the right parent" {
  assert_after_each_way then_large large 'large;leaf'
  assert_after_each_way untraced_then_large large 'large;leaf'
}

@test "skipped calls are marked" {
  trace -- then_large
  assert_equal "$(sledtrace tree --calls trace.sled | grep unwound | grep -oE 'outer|inner|large|leaf|main' | sort | xargs)" \
    'inner inner inner outer outer outer'
}

@test "after a jump or a throw, calls from qsort, with stack arguments or below an alloca are right" {
  assert_after_each_way then_qsort compare
  assert_after_each_way then_arguments by_value
  assert_after_each_way then_alloca leaf
}

@test "qsort's callback has the right parent where the setjmp or catch has no sleds" {
  assert_after_each_way untraced_then_qsort compare
}

@test "a call with stack arguments has the right parent where the setjmp or catch has no sleds" {
  assert_after_each_way untraced_then_arguments by_value
}

all_are_counted_and_closed() {
  assert_equal "$(calls_of outer) $(calls_of inner) $(calls_of leaf) $(grep -c '^open ' paths)" '3 3 3 0'
}

# The skipped frames lie untouched above the call, so nothing shows that they are not its parents.
@test "calls below an alloca are counted and closed where the setjmp or catch has no sleds" {
  in_every_mode all_are_counted_and_closed untraced_then_alloca
}

@test "catch blocks and destructors run under their own function, through a rethrow" {
  assert_paths_in_every_mode rethrow <<'E'
main 1
main;rethrow 1
main;rethrow;leaf 1
main;rethrow;passes_on 1
main;rethrow;passes_on;large 1
main;rethrow;passes_on;large;leaf 1
main;rethrow;passes_on;leaf 1
main;rethrow;passes_on;outer 1
main;rethrow;passes_on;outer;inner 1
E
}

@test "pthread_exit and pthread_cancel close a thread's calls" {
  assert_paths_in_every_mode end_threads <<'E'
main 1
main;end_threads 1
worker 2
worker;large 2
worker;large;leaf 2
worker;outer 2
worker;outer;inner 2
E
}

@test "recursion 100,000 deep is all there, and its time is counted once" {
  for clock in auto monotonic; do
    trace clock=$clock -- deep
    sledtrace info --check trace.sled
    assert_equal "$(reported_calls 'descend|leaf')" $'descend 100000\nleaf 1'
    sledtrace report --format=csv trace.sled |
      awk -F, '{ total[$1] = $3 } END { exit !(total["descend"] <= total["deep"]) }'
  done
  STRICT_MANNER=hostile STRICT_REPORT=counts collect -- deep
  assert_collected <<<$'deep 1\ndescend 100000\nleaf 1\nmain 1'
}

lifetimes_are_there() {
  assert_equal "$(sed -E 's/steps[^;]*(\.actor|\[coroutine)\]/ACTOR/' paths | grep -E 'resume;ACTOR|^open ')" \
    $'main;resume;ACTOR 3\nmain;resume;ACTOR;resumed 2\nresume;ACTOR 1\nresume;ACTOR;resumed 1'
  assert_equal "$(grep -E '^(early|late|at_exit|.*destroyed) ' paths | xargs)" \
    'Global::~Global();destroyed 1 Local::~Local();thread_local_destroyed 2 at_exit 1 early 1 key_destroyed 1 late 1'
  assert_equal "$(grep -c 'constructed 1$' paths)" 1
}

@test "constructors, destructors of every kind, and each resume of a coroutine are recorded" {
  build runtime/unwinding/cxx20/lifetimes.cc -std=c++20 -pthread
  in_every_mode lifetimes_are_there
}

allocations_are_there() {
  assert_equal "$(grep -E '^(main|open)' paths)" \
    $'main 1\nmain;work 5\nmain;work;free 5\nmain;work;malloc 5\nmain;work;malloc;carve 5'
}

@test "the program's own malloc is traced, though the collector calls it too" {
  build runtime/unwinding/own_malloc.c
  in_every_mode allocations_are_there
  STRICT_MANNER=allocating collect
  collected >paths
  allocations_are_there
}

@test "a handler on an alternate stack does not reach the collector while malloc is locked" {
  build runtime/unwinding/faulting_malloc.c
  STRICT_MANNER=allocating collect
  assert_equal "$(collected | grep on_fault)" 'main;malloc;on_fault 1'
}

@test "a library's function that is patched while it runs ends unseen, and its callees are seen" {
  compile libwaiting.so runtime/unwinding/patched_while_running.c -fplugin="$PLUGIN" -DLIBRARY -shared -fPIC
  build runtime/unwinding/patched_while_running.c ./libwaiting.so -pthread
  assert_paths_in_every_mode <<<$'leaf 2\nmain 1'
}
