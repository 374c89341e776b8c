#!/usr/bin/env bats
# Lost descriptors, full disks, limits and policies: the program goes on, and nothing is hidden.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/processes

setup_file() {
  build_once runtime/process/resource_limits.c -fcf-protection=none
}

# assert_unharmed_in_every_mode HARDSHIP
assert_unharmed_in_every_mode() {
  assert_paths_in_every_mode 50000 "$1" <<<$'main 1\nmain;work 100000'
}

# assert_cut_short SUM MESSAGE ENDING: after `run --separate-stderr`.
assert_cut_short() {
  assert_equal "$output" "$1"
  assert_equal "$stderr" "sled: $2 Tracing stops here."
  assert_equal "$(info ending)" "tracing stopped early $3"
  assert_equal "$(info state)" incomplete
  [[ $(reported_calls work) == "work "[1-9]* ]]
}

# trace_on_disk SIZE ARGUMENT…: traces onto a file system of that size, and copies the trace here.
trace_on_disk() {
  mkdir -p disk
  # shellcheck disable=SC2016 # the inner shell expands these
  in_private_mounts sh -ec 'mount -t tmpfs -o size=$0 tmpfs disk
    SLED_OPTIONS=output=disk/trace.sled ./app "$@"
    find disk -name "*.sled" -exec cp {} . \;' "$@"
}

need_mounts() {
  in_private_mounts true || lacking "mount namespaces"
}

# limited ULIMIT-OPTION VALUE COMMAND…
limited() (
  ulimit "$1" "$2"
  "${@:3}"
)

@test "closing every descriptor and changing folder loses nothing, and takes no low number" {
  assert_unharmed_in_every_mode close
}

@test "a file of the program's on every descriptor gets neither events nor messages" {
  assert_unharmed_in_every_mode reuse
  run -0 trace max_size=512K quiet=0 -- 50000 reuse
  assert_equal "$output" 100000
  assert_equal "$(info state)" incomplete
  assert_equal "$(stat -c %s mine)" 0
}

# bats test_tags=native
@test "a file that the program puts on the number of a snapshot's new descriptor is left alone" {
  need strace
  cat >usurper.c <<'C'
#include <fcntl.h>
#include <pthread.h>
#include <sled/sled.h>
#include <unistd.h>
static void *save(void *result) { *(int *)result = sled_snapshot(NULL); return NULL; }
int main(void) {
  const int mine = open("mine", O_RDWR);
  int result = -1;
  pthread_t saver;
  close(0);
  pthread_create(&saver, NULL, save, &result);
  while (access("trace.sled.snap1", F_OK)) usleep(1000);
  dup2(mine, 0);
  pthread_join(saver, NULL);
  return result < 0 || write(0, "mine", 4) != 4;
}
C
  build usurper.c -pthread -lsled
  install -m 644 /dev/null mine
  with_options 'mode=flight output=trace.sled' strace -f -o calls -e inject=openat:delay_exit=50000 ./app
  assert_equal "$(stat -c %a mine) $(cat mine)" "644 mine"
  assert_contains "$(sledtrace report trace.sled.snap1)" main
}

@test "with standard output closed, what the program prints stays out of the trace" {
  trace -- 10 none >&-
  assert_call_paths <<<$'main 1\nmain;work 20'
  sledtrace info --check trace.sled
}

@test "with under 256M of disk at the start, the program runs untraced" {
  need_mounts
  run -0 trace_on_disk 100M 10 none
  assert_equal "$output" "sled: disk/trace.sled: under 256M of disk is left; free some, or choose another output. Running untraced."$'\n20'
  [ ! -e trace.sled ]
}

@test "tracing stops when it has brought the disk down to 256M" {
  need_mounts
  run -0 --separate-stderr trace_on_disk 258M 500000 none
  assert_cut_short 1000000 "disk/trace.sled: under 256M of disk is left; free some, or choose another output." \
    "because the disk was nearly full"
}

@test "a disk that something else fills ends the trace, not the program" {
  need_mounts
  run -0 --separate-stderr trace_on_disk 257M 50000 fill
  assert_cut_short 100000 "cannot write disk/trace.sled: no space left on the device." \
    "because the disk was nearly full"
}

@test "a file size limit raises no SIGXFSZ" {
  run -0 --separate-stderr limited -f 500 trace -- 50000 none
  assert_cut_short 100000 "cannot write trace.sled: file size limit reached." \
    "because the trace could not be written"
}

# qemu ignores memory limits.
# bats test_tags=native
@test "a memory limit ends the trace, not the program" {
  run -0 --separate-stderr trace -- 2000 memory
  assert_cut_short 4000 "cannot write trace.sled: out of memory." "for lack of memory"
}

@test "a closed pipe on standard error neither raises SIGPIPE nor takes the program's own" {
  for hardship in pipe pending; do
    for mode in trace collect; do
      run -0 $mode verbose=1 quiet=0 -- 10 $hardship
      assert_equal "$output" 20
    done
  done
}

# An emulated program does not become set-uid.
# bats test_tags=native
@test "a set-uid program ignores the variable, with the runtime linked in too" {
  [ "$(id -u)" = 0 ] || skip "only root can give a program to another user"
  compile static runtime/process/resource_limits.c -fplugin="$PLUGIN" -D_GNU_SOURCE -static -lsled
  chown 65534 app static
  chmod u+s app static
  for program in app static; do
    SLED_OPTIONS="verbose=1 help=1" run -0 under_collector ./$program 10 privileged
    assert_contains "${lines[0]}" "SLED_OPTIONS is ignored in a program that gains rights"
    assert_equal "${lines[*]:1}" 20
  done
  assert_equal "$(ls)" $'app\nstatic'
}

# qemu refuses seccomp filters.
# bats test_tags=native
@test "where code cannot be made writable, one message says so and the program runs untraced" {
  for mode in collect trace; do
    run -0 --separate-stderr $mode -- 10 policy
    assert_equal "$output" 20
    assert_equal "$stderr" "sled: $PWD/app is not traced: cannot make its code writable (operation not permitted); a memory limit, or a policy such as MemoryDenyWriteExecute or SELinux's execmod, may forbid it"
  done
  assert_equal "$(collected)" ""
  assert_equal "$(info state)" incomplete
}

# qemu refuses seccomp filters.
# bats test_tags=native
@test "a policy that comes later does not disturb tracing, nor its stopping" {
  assert_unharmed_in_every_mode late-policy
  run -0 --separate-stderr trace max_size=512K -- 30000 late-policy
  assert_equal "$output" 60000
  assert_equal "$(info state)" incomplete
}

@test "a function with a breakpoint on a sled is left alone, and named" {
  for mode in collect trace; do
    run -0 --separate-stderr $mode -- 10 breakpoint
    assert_equal "$stderr" "sled: $PWD/app: 1 function is not traced, such as 'watched': a breakpoint or probe sits on a sled; move it further into the function"
  done
  assert_collected <<<$'main 1\nmain;work 20'
  assert_call_paths <<<$'main 1\nmain;work 20'
  assert_equal "$(info state)" incomplete
}

@test "a breakpoint on a patched sled survives unpatching" {
  run -0 --separate-stderr trace max_size=512K -- 30000 late-breakpoint
  assert_equal "$output" 60000
  assert_equal "$(info state)" incomplete
}
