#!/usr/bin/env bats
# SLED_OPTIONS: its syntax, its messages, and the choice of functions.
# shellcheck disable=SC2154 # bats sets $stderr

load ../../support/shell/sled

# refused OPTIONS MESSAGE: the program runs as ever, says that, and writes nothing.
refused() {
  SLED_OPTIONS=$1 run -0 --separate-stderr ./app
  assert_equal "$output" 18
  assert_equal "$stderr" "sled: $2 Running untraced."
  assert_equal "$(find . -name '*.sled')" ""
}

@test "a wrong option is named with its remedy, and the program runs untraced" {
  build support/programs/calls.c
  refused 'ouput=x.sled' "unknown option 'ouput'; did you mean 'output'?"
  refused 'mode=trcae' "bad value 'trcae' for mode; did you mean 'trace'?"
  refused 'children=grandchildren' "bad value 'grandchildren' for children; use all, fork or none."
  refused 'mode=trace,quiet=maybe' "bad value 'maybe' for quiet; use 1, 0, true, false, yes, no, on or off."
  refused 'max_size=lots' "bad value 'lots' for max_size; give a size such as 500K, 64M or 2G."
  refused 'max_size=99999999999999G' "bad value '99999999999999G' for max_size; give a size such as 500K, 64M or 2G."
  refused 'max_size=12' "bad value '12' for max_size; give at least 64K."
  refused 'output={user}.sled' "bad value '{user}.sled' for output; the placeholders are {name}, {time} and {pid}."
  refused 'only=' "bad value '' for only; give function names or globs, as in only=parse*,main."
  refused 'verbose' "option 'verbose' needs a value; write verbose=1, with no spaces."
  refused $'only=main\nparse' "'parse' comes after a space or a line's end in only; quote the whole list, or join it with commas alone."
  refused 'only="main' "the value of only has an open quote; close it."
  refused $'children=\e[2Jx' "bad value '?[2Jx' for children; use all, fork or none."
}

@test "spaces, colons and commas separate options, and quotes protect a value" {
  build support/programs/names.cc
  for options in "only=app::route,rec* output='a b.sled'" \
    $'only="app::route\r\nrec*\r\n" output="a b.sled"' \
    'only=app::route,rec*:output="a b.sled",quiet=on' \
    $'\xef\xbb\xbf  only="app::route, rec*"\r\n\r\n\toutput=a" "b.sled\r\n'; do
    SLED_OPTIONS=$options ./app
    assert_call_paths 'a b.sled' <<<$'app::recover() 1\napp::route(int) 2'
    rm 'a b.sled'
  done
}

@test "only and skip choose functions by name or by module" {
  build support/programs/names.cc
  trace only=handle,main
  assert_call_paths <<<$'main 1\nmain;int app::handle<int>(int) 2'
  trace 'only=module:app' 'skip=app::r*,_ZN3app6handleIiEET_S1_'
  assert_call_paths <<<'main 1'
}

@test "a glob that matched nothing is reported, by the run and by the trace" {
  build support/programs/calls.c
  run -0 --separate-stderr trace only=parse,prase
  assert_equal "$stderr" "sled: only=prase matched no function (did you mean 'parse'?); an inlined function has no sleds. sledmap lists those that do"
  run -0 --separate-stderr sledtrace report trace.sled
  assert_contains "$stderr" "only=prase matched no function"
}

@test "an option that the mode ignores is reported" {
  build support/programs/calls.c
  SLED_OPTIONS='mode=off only=main' run -0 --separate-stderr ./app
  assert_equal "$stderr" "sled: option 'only' is ignored with mode=off"
  run -0 --separate-stderr collect output=x.sled
  assert_equal "$stderr" "sled: option 'output' is ignored when tasks go to an outside collector"
}

@test "one line at exit says where the trace is; verbose says what was patched" {
  build support/programs/calls.c
  SLED_OPTIONS='output=t.sled' run -0 --separate-stderr ./app
  [[ $stderr =~ ^'sled: the trace is in t.sled ('[0-9.]+'K); read it with sledtrace report'$ ]]
  run -0 --separate-stderr trace verbose=1 skip=next
  assert_equal "$stderr" "sled: tracing to trace.sled"$'\n'"sled: $(pwd -P)/app: patched 4 of 5 functions"
}

@test "a size under 1K has its unit too" {
  echo 'int main(void) { return 0; }' >empty.c
  build empty.c
  SLED_OPTIONS='output=t.sled skip=main' run -0 --separate-stderr ./app
  assert_equal "$stderr" "sled: the trace is in t.sled ($(stat -c %s t.sled) bytes); read it with sledtrace report"
}

@test "help=1 lists the options that the manual does, and alone traces nothing" {
  build support/programs/calls.c
  SLED_OPTIONS=help=1 run -0 --separate-stderr ./app
  assert_equal "$(sed -n 's/^sled:   \([a-z_]*\)=.*/\1/p' <<<"$stderr" | sort)" \
    "$(sed -n 's/^| .\([a-z_]*\)=.*/\1/p' "$ROOT/docs/reference/options.md" | sort -u)"
  assert_equal "$(find . -name '*.sled')" ""
}
