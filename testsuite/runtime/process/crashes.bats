#!/usr/bin/env bats
# However a program dies, it dies as it would untraced, and its trace reads to the last call.
# shellcheck disable=SC2317 # assert_death calls each test's check

load ../../support/shell/processes

setup_file() {
  build_once runtime/process/crashes.c
  export QEMU_STACK_SIZE=256K # the emulator ignores setrlimit
}

# assert_death CHECK STATUS ARGUMENT…: runs CHECK on the trace of each mode.
assert_death() {
  local mode
  run "-$2" ./app "${@:3}"
  run "-$2" collect -- "${@:3}"
  for mode in trace flight profile; do
    run "-$2" trace mode=$mode -- "${@:3}"
    assert_equal "$(info state)" unended
    "$1"
  done
}

@test "_exit, abort, SIGSEGV and SIGKILL keep their status, and lose no call" {
  check() { assert_call_paths <<<$'main 1\nmain;work 5000\nmain;die 1'; }
  for death in "3 _exit" "134 abort" "139 fault" "137 kill"; do
    assert_death check "${death% *}" "${death#* }"
  done
}

@test "the program's own handler for SIGSEGV runs, and is traced" {
  check() {
    assert_call_paths <<<$'main 1\nmain;work 5000\nmain;die 1\nmain;die;on_fault 1\nmain;die;on_fault;last_words 1'
  }
  assert_death check 41 fault handled
}

@test "a stack overflow leaves the calls that led to it" {
  check() {
    descents=$(reported_calls descend)
    # Frames of 16 bytes on a stack of 256K, whose top holds the environment.
    ((${descents#* } > 12000 && ${descents#* } < 16384))
  }
  assert_death check 139 overflow
}

@test "a stack overflow reaches the program's handler, on its alternate stack" {
  check() { assert_equal "$(reported_calls 'work|on_fault|last_words')" $'last_words 1\non_fault 1\nwork 5000'; }
  assert_death check 41 overflow handled
}

@test "it does so wherever in the runtime it strikes" {
  run -0 trace -- brink
  sledtrace info --check --allow=unended trace.sled*
  run -0 collect -- brink
}
