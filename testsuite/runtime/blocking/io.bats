# waits=1 records calls on files, sockets and processes, with their names and errors.

load ../../support/shell/sled
load ../../support/shell/scenarios
load blocking

setup_file() {
  build_scenarios runtime/blocking/io.c
}

FILE_CALLS='open|openat|write|pwrite|read|pread|ftruncate|fdatasync|fcntl|close|rename|stat|unlink'

assert_file_outcomes() {
  assert_equal "$(outcomes "$FILE_CALLS" | sed -E 's/fd [0-9]+/fd/')" "$(cat <<'LINES'
open fd, "log"
write fd, "./log"
write fd, "./log"
write fd, "./log"
pwrite fd, "./log"
pread fd, "./log"
ftruncate fd, "./log"
fdatasync fd, "./log"
fcntl fd, "./log"
close fd, "./log"
rename "log"
stat "old"
open "log", ENOENT
openat fd, "old"
read fd, "./old"
write fd, "./old", EBADF
unlink "old"
LINES
  )"
}

@test "calls on a file have its path and their errors, and leave errno alone" {
  runs_as_untraced files
  assert_file_outcomes
}

# On AArch64, -fno-plt has limits of its own.
# bats test_tags=x86_64
@test "fortified and 64-bit variants have the plain names, with full RELRO and no PLT" {
  build runtime/blocking/io.c -rdynamic -pthread -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -fno-plt -Wl,-z,now,-z,relro
  assert_contains "$(nm -D app)" __read_chk
  assert_contains "$(nm -D app)" __open64_2
  runs_as_untraced files
  assert_file_outcomes
}

@test "every recorder counts the calls, and none does without waits" {
  local recorder
  for recorder in "${RECORDERS[@]}"; do
    trace "$recorder" waits=1 -- files
    assert_equal "$(call_paths | grep -E ';(write|fdatasync) ')" $'main;files;fdatasync 1\nmain;files;write 4'
  done
  trace -- files
  assert_call_paths <<<$'main 1\nmain;files 1'
}

@test "a function that libcalls names too is recorded once, with its outcome" {
  trace waits=1 libcalls=fcntl,fdatasync -- files
  assert_equal "$(outcomes 'fcntl|fdatasync' | sed -E 's/fd [0-9]+/fd/')" $'fdatasync fd, "./log"\nfcntl\nfcntl\nfcntl fd, "./log"'
}

@test "bad pointers fail as before, and a long path keeps its end" {
  runs_as_untraced bad_pointers
  assert_outcomes 'open|unlink|rmdir' <<LINES
open EFAULT
unlink EFAULT
rmdir "...$(printf 'a%.0s' {1..248})/end", ENAMETOOLONG
LINES
}

@test "a descriptor's number that is used again has its new name" {
  runs_as_untraced reuse
  assert_equal "$(outcomes fsync | cut -d'"' -f2 | xargs)" "./first ./second ./third ./fourth"
}

# bats test_tags=native
@test "a descriptor that is replaced during a call has no name" {
  runs_as_untraced reuse_meanwhile
  [[ $(outcomes read) =~ ^read\ fd\ [0-9]+$ ]] || fail "$(outcomes read)"
}

# bats test_tags=native
@test "slow and failed calls are named even once quick ones have used up the allowance" {
  trace waits=1 -- busy
  assert_equal "$(calls_named pwrite)" "pwrite 20000"
  outcomes 'pwrite|ftruncate|read' >seen
  (($(grep -c '^pwrite.*"./quick"' seen) >= 1000 && $(grep -c '^pwrite$' seen) >= 10000))
  grep -E '^ftruncate fd [0-9]+, "./quick", EINVAL$' seen
  grep -E '^read fd [0-9]+, "pipe:\[[0-9]+\]"$' seen
}

# bats test_tags=native
@test "a socket is named by its peer, even after a reset" {
  local server client
  trace waits=1 -- ipv4 >printed
  read -r server client <printed
  assert_equal "$(outcomes 'connect|accept|send|recv|poll' | sed -E 's/fd [0-9]+, //')" "$(cat <<LINES
connect "127.0.0.1:$server"
accept "127.0.0.1:$client"
recv "127.0.0.1:$server", EAGAIN
send "127.0.0.1:$server"
poll
recv "127.0.0.1:$server", ECONNRESET
LINES
  )"
}

@test "a socket whose peer has no name is named by its own address" {
  trace waits=1 -- local
  assert_equal "$(outcomes 'connect|accept|send' | cut -d'"' -f2)" $'unix:door\nlocal unix:door\nunix:door'
}

@test "addresses and hosts that are arguments are recorded" {
  runs_as_untraced addresses
  assert_outcomes 'sendto|getaddrinfo|getnameinfo' <<'LINES'
sendto "[::1]:80", EBADF
sendto "127.0.0.1:80", EBADF
getaddrinfo "localhost (lookup failed)"
getaddrinfo "127.0.0.1"
getnameinfo "127.0.0.1:7"
LINES
}

@test "a stream's calls are recorded only where its buffer cannot serve them" {
  runs_as_untraced streams
  # The first write finds no buffer set up, and two find it full. Three reads fill it, and one ends.
  assert_equal "$(calls_named 'fwrite|fgets|fflush')" $'fflush 2\nfgets 4\nfwrite 3'
  assert_contains "$(outcomes fflush)" '"/dev/full", ENOSPC'
}

# bats test_tags=native
@test "forks, spawns and waits are recorded, and the child's calls are the child's" {
  runs_as_untraced processes
  assert_equal "$(calls_named 'fork|waitpid|wait|posix_spawn|system|usleep' | xargs)" \
    "fork 1 posix_spawn 1 system 1 wait 1 waitpid 2"
  assert_contains "$(call_paths trace.sled.*)" "main;processes;in_child;usleep 1"
}

# bats test_tags=native
@test "a system call that returns twice passes through syscall()" {
  runs_as_untraced raw_child
}

@test "calls in a signal handler and those that it interrupts are all counted" {
  local in_handler in_loop
  trace waits=1 -- interrupted >printed
  read -r in_handler in_loop <printed
  assert_equal "$(calls_named 'write|pwrite' | xargs)" "pwrite $in_handler write $in_loop"
  sledtrace info --check trace.sled
}
