#!/usr/bin/env bats
# Ten times the job costs at most ten times the memory, disk and work, and a tenth for noise.

load ../support/shell/processes

setup_file() {
  build_once stress/scale.c -ldl
}

# multiply FILE COUNT PREFIX SUFFIX: numbered copies, in which names that start with `copy0000`
# take the copy's number. That is far quicker than compiling them.
multiply() {
  perl -0777 -ne 'for $n (map { sprintf "%04d", $_ } 0 .. '"$2"' - 1) {
    open COPY, ">", "'"$3"'${n}'"$4"'"; print COPY s/copy0000/copy$n/gr }' "$1"
}

# Futexes are left out: how often threads meet is chance. strace is far quicker on one core.
system_calls() {
  taskset -c "$(awk '{ print $39 }' /proc/self/stat)" strace -f -c -o counted -e 'trace=!futex' ./app "$@" >/dev/null
  awk '$NF == "total" { print $4 }' counted
}

instructions() {
  valgrind -q --tool=callgrind --callgrind-out-file=counted ./app "$@" >/dev/null
  sed -n 's/^summary: //p' counted
}

# measure COUNTER FUNCTION CALLS ARGUMENT…: in both modes, the job makes that many calls. Adds a
# line to ./costs: the recorder's memory, disk and work, then memory and work with a collector.
measure() {
  local memory work disk
  rm -f trace.sled*
  memory=$(trace -- "${@:4}")
  assert_equal "$(reported_calls "$2" | awk '{ calls += $NF } END { print calls }')" "$3"
  sledtrace info --check trace.sled
  disk=$(stat -c %s trace.sled)
  work=$(SLED_OPTIONS="output=trace.sled quiet=1" "$1" "${@:4}")
  export STRICT_REPORT=counts
  echo "$memory $disk $work $(collect -- "${@:4}") $(SLED_OPTIONS=mode=itt under_collector "$1" "${@:4}")" >>costs
  assert_equal "$(collected | grep -E "^($2) " | awk '{ calls += $NF } END { print calls }')" "$3"
}

assert_linear() {
  local small large i
  { read -r -a small && read -r -a large; } <costs
  cat costs
  for i in {0..4}; do ((small[i] > 0 && large[i] > 0 && large[i] <= 11 * small[i])); done
}

# assert_scales JOB SIZE [FUNCTION]
assert_scales() {
  local size
  need strace
  for size in $(($2 / 10)) "$2"; do measure system_calls "${3:-unit}" "$size" "$1" "$size"; done
  assert_linear
}

# The memory would be the emulator's.
# bats test_tags=native
@test "short threads leave no memory behind, and little in the trace" {
  threads=$(sized 400 10000)
  assert_scales relay "$threads"
  { read -r -a small && read -r -a large; } <costs
  ((large[0] - small[0] < 512 && large[3] - small[3] < 1024 && large[1] < 300 * threads))
}

# The memory would be the emulator's.
# bats test_tags=native
@test "threads that live at once cost a few pages each" {
  threads=$(sized 200 1000)
  assert_scales crowd "$threads"
  { read -r -a small && read -r -a large; } <costs
  ((large[0] - small[0] < 40 * threads && large[1] < 9000 * threads))
}

@test "each of many libraries has its own names" {
  count=$(sized 100 500)
  compile library support/programs/plugin_library.c -fplugin="$PLUGIN" -shared -fPIC -DWORK=copy0000
  multiply library "$count" lib .so
  assert_scales libraries "$count" 'copy[0-9]+'
  assert_equal "$(reported_calls 'copy.*')" "$(seq -f 'copy%04g 1' 0 $((count - 1)))"
}

@test "depth has no limit but the program's stack" {
  ulimit -s 65536
  assert_scales depth "$(sized 50000 1000000)"
}

# Valgrind cannot run under emulation.
# bats test_tags=native
@test "start-up is linear in the number of functions" {
  need valgrind
  units=$(sized 100 2000)
  seq -f 'int copy0000_%g(int x) { return x; }' 500 >unit.c
  compile unit unit.c -O0 -fplugin="$PLUGIN" -c
  multiply unit "$units" unit .o
  objects=(unit[0-9]*.o)
  for count in $((units / 10)) "$units"; do
    build stress/scale.c "${objects[@]:0:count}" -pthread -ldl
    measure instructions unit 1 once 1
    sledtrace info trace.sled | grep -E "^ *([0-9,]+) +\1 .*/app$" | tr -d , | grep -qw $((count * 500 + 1))
  done
  assert_linear
}
