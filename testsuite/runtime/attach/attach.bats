# sledctl on a process that was started with no options.
# bats file_tags=x86_64
# shellcheck disable=SC2030,SC2031,SC2034 # each test has its own JOB, for teardown

load ../../support/shell/served

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build runtime/control/controlled.c -pthread
  compile library.so support/programs/plugin_library.c -fplugin="$PLUGIN" -shared -fPIC
}

# glibc takes a signal of its own, above these, with its first thread.
outward_state() {
  code_of "$PID"
  ls "/proc/$PID"/{task,fd}
  sed -nE 's/^(Sig[BIC]..):.*(.{8})$/\1 \2/p' "/proc/$PID/status"
}

# trace_one_request [OPTION…]
trace_one_request() {
  sledctl "$PID" start output=t.sled "$@"
  work
  sledctl "$PID" stop
  assert_equal "$(reported_calls 'handle|parse' t.sled)" $'handle 1\nparse 2'
  sledtrace info --check t.sled >/dev/null
}

@test "every command works, and stop leaves the code, threads and descriptors as they were" {
  serve ''
  work
  before=$(outward_state)
  assert_idle sledctl
  trace_one_request
  trace_one_request mode=profile
  sledctl "$PID" start mode=flight output=f.sled
  work
  assert_contains "$(sledctl "$PID" status)" 'functions  2 of 2 patched'
  sledctl "$PID" snapshot s.sled
  sledctl "$PID" stop
  assert_equal "$(reported_calls handle s.sled)" 'handle 1'
  assert_equal "$(outward_state)" "$before"
  finish
}

@test "stop and snapshot load nothing into a process that was never traced" {
  serve ''
  before=$(<"/proc/$PID/maps")
  assert_contains "$(sledctl "$PID" stop 2>&1)" 'there was no tracing to stop'
  assert_fails 1 "$PID: there is no flight recording; start one with 'start mode=flight'" sledctl "$PID" snapshot
  assert_equal "$(<"/proc/$PID/maps")" "$before"
  finish
}

@test "a stripped program is traced, with or without PIE and with each linker" {
  for flags in '-no-pie' '-fuse-ld=lld' '-fuse-ld=mold' '-ffunction-sections -Wl,--gc-sections'; do
    [[ $flags != -fuse* ]] || need "ld.${flags#*=}"
    # shellcheck disable=SC2086 # a list of words
    build runtime/control/controlled.c -pthread -s $flags
    serve '' "$HERE/app"
    trace_one_request
    finish
  done
}

@test "a program that was replaced on disk is traced as it runs" {
  cp "$APP" app
  serve '' "$HERE/app"
  rm app
  build runtime/attach/awkward.c
  trace_one_request
  finish
}

@test "a program of release 0.1.0 is traced" {
  objcopy --redefine-sym main=sample_main "$TESTSUITE/compat/0.1.0-x86_64/sample.o" sample.o
  nm -uj sample.o | sed -nE '/module_notify|listening/d; s/^sled_.*/long &(void) { return 0; }/p' >absent.c
  compile app runtime/attach/released.c sample.o absent.c -pthread -s -xc - <<<'int sled_listening;'
  serve '' "$HERE/app"
  sledctl "$PID" start output=t.sled
  work
  sledctl "$PID" stop
  assert_equal "$(reported_calls 'leaf|serve' t.sled)" $'leaf 7\nserve 3'
  finish
}

@test "workers are traced, forked before the start or after" {
  serve ''
  early=$(tell f)
  sledctl "$PID" start output=t.sled
  late=$(tell f)
  work
  sledctl "$PID" stop
  assert_equal "$(for file in t.sled t.sled.{"$early","$late"}; do reported_calls handle "$file"; done)" \
    $'handle 1\nhandle 2\nhandle 3'
  assert_equal "$(sledctl "$PID" status | grep -c '^mode  *off$')" 3
  finish
}

@test "libraries are followed, opened before or after, closed and opened again" {
  cp "$BATS_FILE_TMPDIR/library.so" home
  serve ''
  assert_equal "$(tell l)" 1
  sledctl "$PID" start output=t.sled
  for order in x l l x x l; do tell $order; done
  assert_contains "$(sledctl "$PID" status)" 'functions  2 of 2 patched'
  sledctl "$PID" stop
  assert_equal "$(reported_calls work t.sled | awk '{ calls += $2 } END { print calls }')" 3
  finish
}

@test "a process whose main thread has ended is traced" {
  serve ''
  assert_equal "$(tell t)" 0
  trace_one_request
  finish
}

@test "a process is traced in a container with no Sled, no /proc and its own ids" {
  unshare --user --map-root-user true || lacking 'user namespaces'
  mkdir root
  # shellcheck disable=SC2046 # a list of paths
  cp --parents $(ldd "$APP" | grep -o '/[^ ]*') root
  cp "$APP" root
  serve '' unshare --user --map-root-user --mount --pid --fork --kill-child --root="$HERE/root" /app
  assert_equal "$PID" 1
  read -r PID <"/proc/$JOB/task/$JOB/children" || true
  before=$(find root | sort)
  assert_equal "$(sledctl "$PID" start output=/t.sled)" "/proc/$PID/root/t.sled"
  work
  sledctl "$PID" stop
  mv root/t.sled .
  assert_equal "$(reported_calls handle t.sled)" 'handle 1'
  assert_equal "$(find root | sort)" "$before"
  finish
}

@test "root traces a process of another user's, into a folder of its own" {
  [ "$(id -u)" = 0 ] || return 0
  serve ''
  OPEN_FOLDER=$(mktemp -d)
  chmod 755 "$OPEN_FOLDER"
  assert_equal "$(tell u)" 0
  cd "$OPEN_FOLDER"
  trace_one_request
  cd "$HERE"
  finish
}

@test "commands in quick succession neither starve nor hurry an event loop's timer" {
  cat >timer.c <<'C'
#include <sys/epoll.h>
#include <time.h>
#include "traced.h"
TRACED int main(void)
{
    struct timespec start, end;

    clock_gettime(CLOCK_MONOTONIC, &start);
    if (epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, 1000) != 0)
        return 1;
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec < 1000000000;
}
C
  need /proc/self/sched
  build timer.c
  ./app &
  JOB=$!
  for ((commands = 0; commands < 150; commands++)); do
    sleep 0.1
    sledctl "$JOB" status >/dev/null 2>&1 || break
  done
  ((commands > 0 && commands < 150))
  wait "$JOB"
  JOB=
}

@test "a stack that cannot be unwound to its start is no obstacle" {
  build runtime/attach/awkward.c -fno-asynchronous-unwind-tables
  for state in plain on-fiber; do
    serve '' "$HERE/app" $state
    sledctl "$PID" start output=t.sled
    tell p
    sledctl "$PID" stop
    assert_equal "$(reported_calls handle t.sled)" 'handle 1'
    finish
  done
}

@test "what the runtime says later comes with the next command, and never to the process's output" {
  serve ''
  sledctl "$PID" start slow=handle@1ns output=t.sled
  work
  assert_contains "$({ sledctl "$PID" status && sledctl "$PID" stop; } 2>&1)" "the snapshot is in $HERE/t.sled.snap1"
  sledctl "$PID" start output=left.sled
  finish
}

@test "a lone thread's own malloc, which takes no lock, is never entered by two at once" {
  build runtime/attach/lone_malloc.c -fno-builtin
  serve '' "$HERE/app"
  sledctl "$PID" start mode=flight output=t.sled only=main
  sledctl "$PID" stop
  finish
}

@test "sled_start finds the loaded modules when the runtime is opened late" {
  cat >late.c <<'C'
#include <dlfcn.h>
#include "traced.h"
TRACED static void step(void) {}
UNTRACED int main(int argc, char **argv)
{
    int (*run)(void) = dlsym(dlopen(argv[1], RTLD_NOW), "run");
    void *sled = dlopen("libsled.so.1", RTLD_LAZY | RTLD_LOCAL);
    int (*start)(const char *) = dlsym(sled, "sled_start"), (*stop)(void) = dlsym(sled, "sled_stop");

    if (start("mode=trace output=trace.sled") != 0)
        return 1;
    step();
    run();
    return stop();
}
C
  build late.c
  ./app "$BATS_FILE_TMPDIR/library.so"
  assert_call_paths <<<$'step 1\nrun 1\nrun;work 1'
}
