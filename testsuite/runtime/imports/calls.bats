# libcalls=: what is recorded, and that the program is none the wiser.
# shellcheck disable=SC2154 # run sets stderr

load imports

PLAIN='lib_add 3
lib_call 1
lib_call;callback 1
lib_call;callback;lib_add 1
lib_nested 1
lib_nested;getppid 1'

setup_file() {
  build_library
  build_user calls.c -lsled -Wl,-z,lazy
  compile one.so runtime/imports/late.c -shared -fPIC
  compile other.so runtime/imports/late.c -shared -fPIC -DIMPORT=getuid -Wl,-z,now
}

@test "calls are recorded by name in every mode, from libraries with no sleds too" {
  for recorder in "${RECORDERS[@]}"; do
    assert_scenario plain "$recorder" 'libcalls=lib_*,getppid' <<<"$PLAIN"
  done
}

@test "without the option no call is recorded" {
  assert_scenario plain <<<'callback 1'
}

@test "module: chooses by the library, and skip= leaves one out" {
  assert_scenario plain 'libcalls=module:libplain*' skip=lib_call,lib_nested,twice <<<$'lib_add 3\ncallback 1\ncallback;lib_add 1'
}

@test "under=, depth= and slow= apply to library calls, and args= says that it does not" {
  trace 'libcalls=lib_*' under=lib_call depth=2 -- plain
  assert_call_paths <<<$'lib_call 1\nlib_call;callback 1'
  run trace mode=flight libcalls=lib_nap slow=lib_nap@1ms args=lib_nap -- tail_call
  assert_contains "$output" 'args= records nothing for library calls such as lib_nap'
  assert_contains "$(call_paths trace.sled.snap1)" 'forward;lib_nap 1'
}

@test "each way of linking gives the same calls" {
  local ways=('-Wl,-z,relro,-z,now' '-fno-pie -no-pie')
  [ "$ARCH" != x86_64 ] || ways+=('-fno-plt' '-fuse-ld=lld' '-fuse-ld=mold' '-fcf-protection -Wl,-z,ibtplt')
  for flags in "${ways[@]}"; do
    echo "$flags"
    [[ $flags != -fuse* ]] || need "ld.${flags#*=}"
    # shellcheck disable=SC2086 # a list of words
    build_user calls.c -lsled $flags
    assert_scenario plain 'libcalls=lib_*,getppid' <<<"$PLAIN"
  done
}

# bats test_tags=aarch64
@test "with -fno-plt, a function whose address stays in a register is reported" {
  build_user calls.c -lsled -fno-plt
  run --separate-stderr trace 'libcalls=lib_*' -- plain
  assert_contains "$stderr" 'app: calls of lib_add may be missing'
  assert_calls_below plain <<<$'lib_call 1\nlib_call;callback 1\nlib_nested 1'
}

@test "arguments on the stack, results of every kind and errno pass unchanged" {
  assert_scenario values 'libcalls=lib_*' <<<$'lib_halve 1\nlib_reverse 1\nlib_swap_errno 1\nlib_weigh 1'
}

@test "a call whose arguments cannot be copied is counted, and its time is marked as a bound" {
  trace libcalls=lib_nap -- huge_frame
  [ "$ARCH" != x86_64 ] || assert_contains "$(sledtrace tree trace.sled)" 'lib_nap  [at most]'
  build_user calls.c -lsled -fno-asynchronous-unwind-tables -fno-unwind-tables
  assert_scenario values 'libcalls=lib_*' <<<$'lib_halve 1\nlib_reverse 1\nlib_swap_errno 1\nlib_weigh 1'
  assert_contains "$(sledtrace tree trace.sled)" 'lib_weigh  [at most]'
}

@test "each version of a symbol keeps its own function" {
  assert_scenario versions libcalls=lib_versioned <<<'lib_versioned 2'
}

@test "a preloaded library still stands in for the function" {
  cat >preload.c <<'C'
#define _GNU_SOURCE
#include <dlfcn.h>
int lib_add(int a, int b) { return 100 + ((int (*)(int, int))dlsym(RTLD_NEXT, "lib_add"))(a, b); }
C
  compile preload.so preload.c -shared -fPIC
  if [ -n "$SLED_TARGET" ]; then
    QEMU_SET_ENV=LD_PRELOAD=./preload.so trace libcalls=lib_add -- interposed
  else
    LD_PRELOAD=./preload.so SLED_OPTIONS='output=trace.sled libcalls=lib_add' ./app interposed
  fi
  assert_calls_below interposed <<<'lib_add 1'
}

@test "a function's address stays the same everywhere, and a call that may be missed is reported" {
  run --separate-stderr trace libcalls=twice -- address
  assert_equal "$status $output" '0 done'
  assert_contains "$stderr" 'app: calls of twice may be missing: those made through a pointer'
  assert_calls_below address <<<'twice 1'
}

@test "a tail call into a library ends when that returns" {
  need jq
  assert_scenario tail_call libcalls=lib_nap <<<$'forward 1\nforward;lib_nap 1'
  [[ $(sledtrace tree trace.sled) != *'['* ]] || fail 'a time is only a bound'
  # The sleep that follows it belongs to the caller.
  sledtrace report --format=csv trace.sled >rows
  assert_equal "$(awk -F, '$1 == "lib_nap" || $1 == "tail_call" { print ($4 >= 20e6) }' rows)" $'1\n1'
}

@test "a call that waits= records too is recorded once" {
  trace waits=1 libcalls=lib_nap,usleep -- blocks
  assert_calls_below blocks <<<$'lib_nap 1\nlib_nap;usleep 1'
}

@test "longjmp leaves a library call, and is itself refused by name" {
  assert_scenario jump 'libcalls=lib_*' <<<$'lib_add 1\nlib_call 1\nlib_call;escape 1'
  run --separate-stderr trace 'libcalls=*jmp*' -- jump
  assert_equal "$status $output" '0 done'
  assert_contains "$stderr" 'libcalls= does not record _setjmp: it returns twice'
  assert_contains "$stderr" 'longjmp'
  assert_contains "$(sledtrace report trace.sled 2>&1)" 'does not record _setjmp'
}

@test "a variable is refused, and a glob that matches nothing is reported" {
  run --separate-stderr trace libcalls=lib_variable,nothing -- variable
  assert_equal "$stderr" 'sled: libcalls= does not record lib_variable: it is no function
sled: libcalls=nothing matched no imported function; nm -Du lists what a file imports'
}

@test "everything at once can be wrapped" {
  for scenario in values jump forks plain; do
    run --separate-stderr trace 'libcalls=*' -- $scenario
    assert_equal "$status $output" '0 done'
  done
  assert_calls_below plain <<<"$PLAIN"
  [[ $stderr != *_dl_* ]] || fail "the loader's private functions are mentioned: $stderr"
}

@test "a child returns from a wrapped fork, and has its own calls" {
  assert_scenario forks libcalls=fork,lib_add <<<'fork 1'
  assert_equal "$(call_paths trace.sled.* | grep lib_add)" 'main;forks;lib_add 1'
}

@test "libraries that come and go are recorded from their constructors on" {
  cp "$BATS_FILE_TMPDIR"/{one,other}.so .
  assert_scenario opens libcalls=getppid,getuid <<<$'use_library 3\nuse_library;getppid 4\nuse_library;getuid 2'
}

@test "a library that was linked without start-up files is reported as missed" {
  cp "$BATS_FILE_TMPDIR/one.so" .
  compile other.so runtime/imports/late.c -shared -fPIC -nostartfiles
  run --separate-stderr trace libcalls=getppid -- opens
  assert_equal "$status $output" '0 done'
  assert_contains "$stderr" 'a library came and went unnoticed'
}

@test "a function that has sleds is recorded once" {
  cp "$BATS_FILE_TMPDIR/versions" .
  compile traced.so runtime/imports/library.c -shared -fPIC -Wl,--version-script=versions -fplugin="$PLUGIN"
  build runtime/imports/calls.c -D_GNU_SOURCE -rdynamic -pthread -lsled ./traced.so
  assert_scenario plain 'libcalls=lib_*,getppid' <<<"$PLAIN"
}

@test "a library in another namespace is reported as missed" {
  cp "$BATS_FILE_TMPDIR/one.so" .
  run --separate-stderr trace libcalls=getppid -- opens_elsewhere
  assert_contains "$stderr" 'one.so: its library calls may be missing: it was loaded unnoticed'
}

@test "stop puts back every byte and protection, under full RELRO" {
  build_user calls.c -lsled -Wl,-z,relro,-z,now
  cp "$BATS_FILE_TMPDIR/other.so" .
  ./app restores
  assert_equal "$(reported_calls 'lib_add|twice')" $'lib_add 1\ntwice 1'
}

@test "sessions start and stop while other threads call, open and close libraries" {
  cp "$BATS_FILE_TMPDIR/one.so" .
  assert_equal "$(./app races)" 'done'
}

@test "exceptions and cancellation pass through wrappers" {
  build_user unwinds.cc
  assert_scenario throws 'libcalls=lib_*,__cxa_throw' <<'PATHS'
lib_add 1
lib_call 1
lib_call;thrower 1
lib_call;thrower;__cxa_throw 1
PATHS
  assert_scenario cancels libcalls=pause,pthread_join <<<'pthread_join 1'
  assert_equal "$(call_paths | grep pause)" 'sleeper;pause 1'
}

@test "a static program is told that it has no imports" {
  echo 'int main(void) { return 0; }' >static.c
  build static.c -static -lsled
  run --separate-stderr trace libcalls=read
  assert_equal "$status $stderr" '0 sled: library calls are not recorded: a statically linked program imports nothing'
  assert_equal "$(call_paths)" 'main 1'
}

@test "an object that 0.1.0 compiled has its library calls recorded" {
  compile app "$TESTSUITE/compat/0.1.0-$ARCH/sample.o" -lsled -pthread
  trace libcalls=pthread_create,pthread_join
  assert_equal "$(call_paths | grep pthread_)" $'main;pthread_create 1\nmain;pthread_join 1'
}
