#!/usr/bin/env bats
# However a program dies, it dies as it would untraced, and its trace reads to the last call.

load processes

setup_file() {
  build_once programs/crashes.c
}

# assert_death STATUS ARGUMENT…
assert_death() {
  run "-$1" ./app "${@:2}"
  run "-$1" collect -- "${@:2}"
  run "-$1" trace -- "${@:2}"
  assert_equal "$(info state)" unended
}

@test "_exit, abort, SIGSEGV and SIGKILL keep their status, and lose no call" {
  for death in "3 _exit" "134 abort" "139 fault" "137 kill"; do
    assert_death "${death% *}" "${death#* }"
    assert_call_paths <<<$'main 1\nmain;work 5000\nmain;die 1'
  done
}

@test "the program's own handler for SIGSEGV runs, and is traced" {
  assert_death 41 fault handled
  assert_call_paths <<<$'main 1\nmain;work 5000\nmain;die 1\nmain;die;on_fault 1\nmain;die;on_fault;last_words 1'
}

@test "a stack overflow leaves the calls that led to it" {
  assert_death 139 overflow
  descents=$(reported_calls descend)
  # Frames of 16 bytes on a stack of 256K, whose top holds the environment.
  ((${descents#* } > 12000 && ${descents#* } < 16384))
}

@test "a stack overflow reaches the program's handler, on its alternate stack" {
  assert_death 41 overflow handled
  assert_equal "$(reported_calls 'work|on_fault|last_words')" $'last_words 1\non_fault 1\nwork 5000'
}

@test "it does so wherever in the runtime it strikes" {
  run -0 trace -- brink
  sledtrace info --check --allow=unended trace.sled*
  run -0 collect -- brink
}
