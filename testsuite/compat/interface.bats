#!/usr/bin/env bats
# What was written for release 0.1.0, or built by it, works with this one. interface-0.1.0/ never
# changes. Its include/ and symbols are that release's; so are the plugin that compiled each
# processor's files, and the runtime and tools that printed `fields` and *.expected.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../support/shell/sled

RELEASE=$BATS_TEST_DIRNAME/interface-0.1.0
OLD=$RELEASE/$ARCH
OLD_CALLS=$'old_leaf 2\nold_part 1'
BOTH_CALLS=$'new_leaf 2\nnew_part 1\n'$OLD_CALLS

teardown() {
  excuse_stolen_time
  [ -z "${JOB:-}" ] || kill -KILL "$JOB" 2>/dev/null || true
}

# build_everything SOURCE HEADERS [FLAG…]
build_everything() {
  local compiler=("$CC" -std=gnu11)
  [[ $1 != *.cc ]] || compiler=("$CXX" -std=c++11)
  "${compiler[@]}" -O2 -Wall -Wextra -Werror -I"$2" "$RELEASE/$1" -L"$SLED_BUILD/lib" "${@:3}" -o app
}

# What ./app printed, and then its annotations without their times.
observed() {
  ./app 2>errors || fail "$(<errors)"
  sledtrace annotations --format=json trace.sled 2>/dev/null |
    jq -r '.[] | [.kind, .domain, .name, .scope, .owner, (select(.kind | startswith("jit") | not) | .value)] |
      map(select(. != null and . != "") | tostring) | join(" ")' | sed -E 's/ 18446744073709[0-9]{6}$/ 2^64-1/'
}

# assert_runs SUM CALLS [LIBRARY…]: ./app prints SUM, and the parts make CALLS, in every mode.
assert_runs() {
  assert_equal "$(./app "${@:3}" 2>&1)" "$1"
  for mode in trace flight profile; do
    assert_equal "$(SLED_OPTIONS="mode=$mode output=trace.sled" ./app "${@:3}" 2>errors)" "$1"
    assert_equal "$(reported_calls '(old|new)_.*')" "$2"
    sledtrace info --check trace.sled >/dev/null
  done
}

@test "every released symbol is still exported, in its version" {
  assert_equal "$(nm -Dj --defined-only --with-symbol-versions "$SLED_BUILD/lib/libsled.so.1" |
    LC_ALL=C sort | LC_ALL=C comm -13 - "$RELEASE/symbols")" ''
}

@test "a C program that uses the whole interface does as it did, with the released headers or today's" {
  need jq
  for headers in "$RELEASE/include" "$ROOT/runtime/include"; do
    build_everything everything.c "$headers" -fplugin="$PLUGIN" -lsled
    assert_equal "$(observed)" "$(<"$RELEASE/everything.c.expected")"
    assert_equal "$(reported_calls twice saved.sled)" 'twice 1'
    assert_contains "$(sledtrace info trace.sled)" named
  done
}

@test "so does a C++ program" {
  need jq
  for headers in "$RELEASE/include" "$ROOT/runtime/include"; do
    build_everything everything.cc "$headers" -lsled
    assert_equal "$(SLED_OPTIONS=output=trace.sled observed)" "$(<"$RELEASE/everything.cc.expected")"
  done
}

@test "both still build with SLED_DISABLE, and need no library" {
  for source in everything.c everything.cc; do
    build_everything $source "$ROOT/runtime/include" -DSLED_DISABLE
    ./app >/dev/null
  done
}

@test "a released program and library are traced, and the library is under a new program too" {
  cp "$OLD/driver" app
  assert_runs 4 "$OLD_CALLS"
  assert_equal "$(collect 'only=old_*')" 4
  assert_collected <<<$'old_part 1\nold_part;old_leaf 2'
  build "$RELEASE/driver.c" -ldl
  assert_runs 10 "$OLD_CALLS" "$OLD/libpart.so"
  cp "$OLD/libpart.so" .
  build "$RELEASE/driver.c" -Wl,--no-as-needed ./libpart.so -ldl
  assert_runs 4 "$OLD_CALLS"
}

@test "a released program loads a new library" {
  cp "$OLD/driver" app
  compile new.so "$RELEASE/part.c" -DPART=new -fplugin="$PLUGIN" -shared -fPIC
  assert_runs 14 "$BOTH_CALLS" ./new.so
}

@test "released and new objects mix in one module, in either order" {
  compile new.o "$RELEASE/part.c" -DPART=new -fplugin="$PLUGIN" -fPIC -c
  compile driver.o "$RELEASE/driver.c" -c
  compile static.o "$RELEASE/driver.c" -DSTATIC -c
  cp "$OLD/part.o" old.o
  for objects in 'old.o new.o' 'new.o old.o'; do
    for rest in 'driver.o -ldl' 'driver.o -ldl -Wl,--gc-sections' 'static.o -static -lsled -pthread'; do
      echo "$objects $rest"
      # shellcheck disable=SC2086 # they are several words
      compile app $objects $rest
      assert_runs 10 "$BOTH_CALLS"
      assert_contains "$(sledmap --verify app)" 'in 4 functions'
    done
    # shellcheck disable=SC2086
    compile both.so $objects -shared
    compile app driver.o -Wl,--no-as-needed ./both.so -ldl
    assert_runs 10 "$BOTH_CALLS"
  done
}

# with_sleds ARGUMENT…: the functions of ./chosen.c that get sleds with these plugin arguments.
with_sleds() {
  compile chosen.o chosen.c -c -fplugin="$PLUGIN" "${@/#/-fplugin-arg-sled-}" || return
  sledmap --format=json chosen.o | jq -r '.[].name' | LC_ALL=C sort -u | xargs
}

@test "every released plugin argument and attribute chooses as it did" {
  need jq
  cat >chosen.c <<'SOURCE'
static int inlined(int n) { return n * 5; }
int small(int n) { return inlined(n); }
void loop(volatile int *p) { while (*p); }
__attribute__((sled_always)) int always(void) { return 1; }
__attribute__((xray_always_instrument)) int xray(void) { return 2; }
__attribute__((sled_never)) int never(void) { return 3; }
__attribute__((xray_never_instrument)) int nor(void) { return 4; }
SOURCE
  printf '[always]\nfun:small\n[never]\nfun:loop\n' >list
  assert_equal "$(with_sleds names=no)" 'always loop small xray'
  assert_equal "$(with_sleds min-instructions=50)" 'always loop xray'
  assert_equal "$(with_sleds min-instructions=50 ignore-loops)" 'always xray'
  assert_equal "$(with_sleds min-instructions=50 list=list)" 'always small xray'
  assert_equal "$(with_sleds noinline=inlined)" 'always inlined loop small xray'
  assert_contains "$(with_sleds verbose 2>&1)" never
  assert_contains "$(with_sleds help 2>&1)" min-instructions=N
}

@test "every released option is taken, by the runtime and by record" {
  local options
  cp "$OLD/driver" app
  while read -ra options; do
    echo "${options[*]}"
    SLED_OPTIONS="output=trace.sled ${options[*]}" run -0 --separate-stderr ./app
    assert_equal "$output" 4
    assert_equal "$(reported_calls 'old_.*')" "$OLD_CALLS"
    rm trace.sled*
    sledtrace record --output=trace.sled "${options[@]}" -- ./app
    assert_equal "$(reported_calls 'old_.*')" "$OLD_CALLS"
    rm trace.sled*
  done <<'OPTIONS'
mode=trace only=old_*,main skip=main under=old_part depth=2 min_time=1ns args=old_leaf clock=monotonic
mode=flight slow=old_part@10s buffer=64K max_snapshots=2 signal=USR2 max_size=100M children=fork
mode=profile budget=50% children=none clock=auto perf=jitdump quiet=1 verbose=1
mode=itt children=all perf=map control=1 help=1
OPTIONS
  assert_equal "$(SLED_OPTIONS=mode=off ./app 2>&1)" 4
  sledtrace record -o short.sled -- ./app
  [ -e short.sled ]
}

# bats test_tags=native
@test "sledctl's released commands work on a released program" {
  local path
  mkfifo library
  # It waits in dlopen, for the other end of the pipe.
  SLED_OPTIONS=control=1 "$OLD/driver" ./library 3>&- &
  JOB=$!
  disown
  for _ in {1..200}; do
    ! sledctl "$JOB" status 2>/dev/null || break
    sleep 0.05
  done
  path=$(sledctl --no-children "$JOB" start mode=flight output=live.sled)
  assert_equal "$path" "$(pwd -P)/live.sled"
  assert_equal "$(sledctl "$JOB" snapshot saved.sled)" "$(pwd -P)/saved.sled"
  assert_equal "$(sledctl "$JOB" stop)" "$path"
  sledtrace info --check live.sled saved.sled
}

@test "every released flag is taken, and CSV and JSON keep their fields in order" {
  need python3
  cp "$BATS_TEST_DIRNAME"/0.1.0-x86_64/{*.gz,sample.o,map.yaml} .
  gzip -d ./*.gz
  [ -s "$RELEASE/fields" ]
  python3 "$BATS_TEST_DIRNAME/fields.py" "$RELEASE/commands" "$RELEASE/fields" >lost
  assert_equal "$(<lost)" ''
}
