#!/usr/bin/env bats
# Values stay with their calls in each way of recording.

load capture

setup_file() {
  need jq
  build_scenarios runtime/values/calls.c -g -D_GNU_SOURCE -lsled -ldl
  "$HOST_CC" -O2 -I"$ROOT/runtime" "$TESTSUITE/runtime/recorder/list_events.c" -o list_events
}

events() {
  "$BATS_FILE_TMPDIR/list_events" <trace.sled
}

tally() {
  values_of "$@" | uniq -c | sed 's/^ *//'
}

# in_each_way CHECK SCENARIO OPTION…
in_each_way() {
  local way
  for way in clock=auto clock=monotonic mode=flight depth=9 waits=1 portable; do
    echo "with $way"
    if [ "$way" = portable ]; then LD_LIBRARY_PATH=$SLED_BUILD/portable record "${@:2}"; else record "${@:2}" "$way"; fi
    "$1"
  done
}

@test "the assembly records whole registers as the C does" {
  local named
  for named in two,six,none two@b,six@f,six@a two@return 'two,six@c,none args=two,six'; do
    LD_LIBRARY_PATH=$SLED_BUILD/portable record registers "values=$named"
    events >portable
    record registers "values=$named"
    events | cmp - portable
  done
  record registers values=two,six,none
  seq 1500 | awk '{ print "a=" $1, "b=-3 return=" (-3 * $1) }' | assert_values two
  seq 1500 | sed 's/.*/a=& b=2 c=3 d=4 e=5 f=-&/' | assert_values six
  assert_equal "$(tally none)" '1500 return=-7'
}

@test "there is an ARGUMENT only where another option asks for it" {
  record registers values=two,six args=six
  assert_equal "$(events | sed -n 's/^argument //p')" "$(seq 1500)"
  seq 1500 | sed 's/.*/a=& b=2 c=3 d=4 e=5 f=-&/' | assert_values six
}

@test "slow and stuck add no ARGUMENT to values that are shown" {
  local watch
  for watch in slow stuck; do
    record registers mode=flight values=two follow=six@b "$watch=two@100s,six@100s"
    assert_equal "$(sledtrace slowest --top=9 six trace.sled | grep -c 'with argument')" 9
    assert_equal "$(sledtrace slowest --top=9 two trace.sled | grep -cE 'two\(a=[0-9]+, b=-3\)[^,]*$')" 9
  done
}

# bats test_tags=native
@test "values in registers and on the stack cost no system calls" {
  need strace
  SLED_OPTIONS='output=trace.sled quiet=1 values=two,six,none' strace -o calls ./app registers
  (($(grep -cE '^(rt_sigprocmask|prctl|process_vm)' calls) < 300)) || fail "$(wc -l <calls) system calls"
}

@test "the report says when its times include reading through pointers" {
  local note="through a pointer adds microseconds"
  record kinds values=echo
  assert_contains "$(sledtrace report trace.sled)" "$note"
  record kinds values=mixed@stacked,mixed@x
  assert_equal "$(sledtrace report trace.sled | grep -c "$note")" 0
}

check_kinds() {
  assert_equal "$(tally mixed)" \
    '20 a=-1 x=0.5 b=65535 y=2.25 c=GREEN d=1 e=2 f=3 g=4 h=5 stacked=-9 text="A" return=65612.75'
  assert_equal "$(tally echo)" '20 text="hello" return="hello"'
}

@test "vector registers, the stack and texts are read in each way of recording" {
  in_each_way check_kinds kinds values=mixed,echo
}

check_endings() {
  assert_equal "$(tally outer)" '20 x=3 return=3.5'
  assert_equal "$(tally lapsing)" '20 n=4 return=<not seen>'
  assert_equal "$(tally leaving)" '20 n=1 return=<not seen>'
  assert_equal "$(tally to_library)" '20 text="four" return=<not seen>'
}

@test "a tail call has its traced callee's result, and an end that is not seen has none" {
  in_each_way check_endings endings values=outer,lapsing,leaving,to_library
  record endings values=outer,lapsing,leaving,to_library libcalls=strlen
  check_endings
  record endings values=outer,via under=outer depth=2
  assert_equal "$(tally outer; tally via)" $'20 x=3 return=3.5\n20 x=6 return=3.5'
}

@test "min_time drops a short call with its values, and keeps a long one's" {
  local mode
  for mode in trace flight; do
    record naps values=nap,two min_time=190ms "mode=$mode"
    seq 3 | awk '{ print "us=" 200000 + $1, "why=\"long\" return=" 200001 + $1 }' | assert_values nap
    assert_equal "$(reported_calls two)" ''
  done
}

@test "a snapshot has the values of a slow call whose entry is long overwritten" {
  record slow_one mode=flight buffer=64K values=serve slow=serve@200ms
  assert_values serve trace.sled.snap1 <<<'id=2 key="user:57" return=119'
}

@test "and those of a stuck call" {
  record slow_one mode=flight buffer=64K values=serve stuck=serve@100ms
  assert_contains "$(sledtrace tree --calls trace.sled.snap1 | grep serve)" 'serve(id=2, key="user:57")'
}

@test "with the smallest buffer, the watched call's come before its callers' largest values" {
  record deep_and_wordy mode=flight buffer=64K values=serve,wordy slow=serve@200ms
  assert_values serve trace.sled.snap1 <<<'id=2 key="inner" return=107'
  record deep_and_wordy values=wordy skip=filler
  assert_equal "$(sledtrace tree --calls trace.sled | grep '{$' | grep -oE '=\"w{256}\"…' | wc -l)" $((41 * 8))
}

@test "a fiber's calls keep their values while parked, even if another thread resumes them" {
  record switching values=parked
  assert_values parked <<<$'fiber=0 name="zero" return=122\nfiber=1 name="one" return=112'
  record switching values=parked mode=flight buffer=64K
  run -0 sledtrace tree --calls trace.sled
  assert_contains "$output" 'parked(fiber=0, name="zero") = 122'
  assert_contains "$output" 'parked(fiber=1, name="one") = 112'
}

@test "a forked child reads its own memory, and knows the values of the calls that it inherits" {
  record forks values=echo@text,forking@text
  assert_values echo <<<$'text="parent"\ntext="parent"'
  assert_values echo trace.sled.[0-9]* <<<'text="child"'
  assert_contains "$(sledtrace tree --calls trace.sled.[0-9]*)" 'forking(text="parent")'
}

@test "a call has its values again after a pause" {
  record pauses values=pausing
  assert_contains "$(sledtrace tree --calls trace.sled)" 'pausing(id=8) = 8'
}

@test "each session has its own plan" {
  ./app sessions
  assert_equal "$(tally two first.sled; tally two second.sled; tally echo second.sled)" \
    $'20 a=10\n20 b=21\n1 text="again" return="again"'
  mv third.sled trace.sled
  assert_equal "$(events | grep -E '^(values|results|argument)' | uniq -c | xargs)" '20 argument 12'
}

@test "a library has its values each time that it is loaded" {
  echo 'int part(int turn, const char *text) { return turn + *text; }' >part.c
  compile part.so part.c -g -shared -fPIC -fplugin="$PLUGIN"
  record libraries values=part 2>/dev/null
  assert_values part <<<$'turn=0 text="loaded" return=108\nturn=1 text="loaded" return=109'
}

# Stepping is too slow under emulation, and can keep an exclusive pair from ever succeeding.
# bats test_tags=x86_64
@test "a signal at any instruction neither loses values nor mixes two calls'" {
  local ways=('lib args=two') way rounds signals
  [ -z "${SLED_STRESS:-}" ] || ways+=('lib args=none' 'portable args=two')
  for way in "${ways[@]}"; do
    LD_LIBRARY_PATH=$SLED_BUILD/${way% *} record interrupted values=two,in_handler "${way#* }"
    read -r rounds signals <printed
    ((signals > 150)) || fail "only $signals signals"
    assert_equal "$(tally in_handler; tally two)" "$signals a=-2 b=5 return=-10"$'\n'"$rounds a=3 b=4 return=12"
  done
}

@test "any register can be read" {
  mkdir -p own/{bin,lib}
  cp "$SLED_BUILD/lib/libsled.so.1" own/lib
  "$HOST_CC" -O2 -I"$ROOT/runtime" -DFOR_"$ARCH" "$TESTSUITE/runtime/values/register_planner.c" -o own/bin/sledctl
  build runtime/values/registers.c
  local clock
  for clock in auto monotonic; do
    LD_LIBRARY_PATH=$PWD/own/lib trace values=probed "clock=$clock" >numbers
    assert_equal "$(events | grep ^values | uniq -c | xargs)" "20 values $(xargs <numbers)"
  done
  to_collector values=probed
  assert_equal "$(grep -m1 ^probed sent | sed 's/ [^ ]*=u64:/ /g')" "probed $(xargs <numbers)"
}

# to_collector OPTIONS [SCENARIO]: ./sent gets a line for each task that had metadata.
to_collector() {
  [ -e "$BATS_FILE_TMPDIR/metadata.so" ] ||
    compile "$BATS_FILE_TMPDIR/metadata.so" runtime/values/metadata_collector.c -shared -fPIC
  LD_LIBRARY_PATH=$PWD/own/lib:$LD_LIBRARY_PATH INTEL_LIBITTNOTIFY64=$BATS_FILE_TMPDIR/metadata.so \
    with_options "mode=itt $1" ./app "${@:2}" >/dev/null 3>sent
}

assert_sent() {
  assert_equal "$(LC_ALL=C sort sent | uniq -c | sed 's/^ *//')" "$(cat)"
}

@test "a collector that clobbers every register gets values as metadata of the task, with their types" {
  to_collector values=mixed,echo kinds
  assert_sent <<'SENT'
20 echo text=hello return=hello
20 mixed a=s16:-1 x=double:0.5 b=u16:65535 y=float:2.25 c=GREEN d=s64:1 e=s64:2 f=s64:3 g=s64:4 h=s64:5 stacked=s32:-9 text=A return=double:65612.75
SENT
  to_collector values=outer,via,lapsing,leaving endings
  assert_sent <<'SENT'
20 lapsing n=s64:4
20 leaving n=s64:1
20 outer x=double:3 return=double:3.5
20 via x=double:6 return=double:3.5
SENT
  STRICT_MANNER=hostile collect values=mixed,echo -- kinds
  assert_collected <<<$'main 1\nmain;kinds 1\nmain;kinds;mixed 20\nmain;kinds;echo 20'
}

@test "so it does for a signal handler that has interrupted it" {
  RAISE_IN=none to_collector values=half,echo deferred
  assert_sent <<<$'1 echo text=handler return=handler\n1 half x=double:10 return=double:5'
}

@test "where mode=itt has no collector, it records them" {
  record kinds mode=itt values=mixed,echo
  check_kinds
}
