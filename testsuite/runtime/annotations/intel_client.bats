# A collector sees the same calls from Sled as from Intel's client, line for line.
# shellcheck disable=SC2034 # under_recording reads HANDSHAKE
# Intel's client is built only for this machine.
# bats file_tags=native

load annotations

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  compile_on_intel_client intel runtime/annotations/random_annotations.c -O0 -DINTEL
  compile sled runtime/annotations/random_annotations.c -O0 -lsled -pthread
}

# compare SEED…: and leaves the last sequence's calls in ./recorded.PID.
compare() {
  local seed expected
  for seed; do
    under_recording "$BATS_FILE_TMPDIR/intel" "$seed"
    expected=$(cat recorded.*)
    under_recording "$BATS_FILE_TMPDIR/sled" "$seed"
    assert_equal "$(cat recorded.*)" "$expected" ||
      fail "seed $seed, groups ${INTEL_ITTNOTIFY_GROUPS-unset}, mask ${RECORDING_GROUPS-unset}"
  done
}

kinds_of_call() {
  cut -d' ' -f2 recorded.* | LC_ALL=C sort -u | xargs
}

@test "a collector with __itt_api_init sees the same calls" {
  compare $(seq "${SLED_SEED:-1}" $((${SLED_SEED:-1} + 19)))
  assert_equal "$(kinds_of_call)" "api_init counter_create counter_set domain_create event_create \
event_end event_start frame_begin frame_end marker metadata pause resume string_handle_create \
task_begin task_end thread_ignore thread_set_name"
}

@test "so does one that binds only some groups" {
  for mask in 0 0x1 0x2 0x4 0x8 0x100 0x200 0x1000; do
    RECORDING_GROUPS=$mask compare 1 2
  done
  assert_equal "$(kinds_of_call)" \
    'api_init domain_create frame_begin frame_end marker metadata string_handle_create task_begin task_end'
}

@test "an older collector sees the same calls, whatever INTEL_ITTNOTIFY_GROUPS says" {
  local HANDSHAKE=1
  compare 1
  for groups in '' ' ' all structure control thread counter frame legacy unknown ALL struct \
    'thread;structure' ' mark,, control ' $'mark\tthread' mark; do
    INTEL_ITTNOTIFY_GROUPS=$groups compare 3 4
  done
  assert_equal "$(kinds_of_call)" 'counter_create counter_set event_create event_end event_start'
}

@test "a collector with no version sees the same legacy calls" {
  local HANDSHAKE=0
  compare 5 6
  INTEL_ITTNOTIFY_GROUPS=all compare 7
  assert_equal "$(kinds_of_call)" 'event_create event_end event_start pause resume thr_ignore'
}
