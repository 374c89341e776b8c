# Duktape, built with nothing but the plugin and stripped, runs a script that throws and catches.

load ../support/shell/sled

DUKTAPE=/usr/share/duktape
SCRIPT=$TESTSUITE/real/throw_and_catch.js
OUTPUT='total 29800, caught 100, last {"n":[1,298]}'
KNOWN='main,visit,print,duk_bi_json_object_parse,duk_bi_json_object_stringify'
KNOWN_CALLS='duk_bi_json_object_parse 300
duk_bi_json_object_stringify 200
main 1
print 1
visit 300'

setup_file() {
  [ -e $DUKTAPE/duktape.c ] || return 0
  cd "$BATS_FILE_TMPDIR" || return
  compile plain real/duktape_host.c -O0 -I$DUKTAPE $DUKTAPE/duktape.c -lm
  build real/duktape_host.c -I$DUKTAPE $DUKTAPE/duktape.c -lm
  strip app
}

setup() {
  need $DUKTAPE/duktape.c
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{app,plain} .
}

# The task calls of the KNOWN functions, from reading the script.
known_tasks() {
  local round
  echo 'begin main'
  for round in {0..299}; do
    printf '%s\n' 'begin visit' 'begin duk_bi_json_object_parse' end end
    ((round % 3 == 2)) || printf '%s\n' 'begin duk_bi_json_object_stringify' end
  done
  printf '%s\n' 'begin print' end end
}

@test "Duktape prints the same plain, unpatched and traced in each mode" {
  run -0 ./plain "$SCRIPT"
  assert_equal "$output" "$OUTPUT"
  run -0 ./app "$SCRIPT"
  assert_equal "$output" "$OUTPUT"
  run -0 trace -- "$SCRIPT"
  assert_equal "$output" "$OUTPUT"
  run -0 trace mode=itt -- "$SCRIPT"
  assert_equal "$output" "$OUTPUT"
  STRICT_MANNER=hostile run -0 collect -- "$SCRIPT"
  assert_equal "$output" "$OUTPUT"
}

@test "the report counts Duktape's calls exactly, with the binary gone" {
  trace -- "$SCRIPT"
  trace mode=itt output=itt.sled -- "$SCRIPT"
  rm app
  assert_equal "$(reported_calls "${KNOWN//,/|}")" "$KNOWN_CALLS"
  assert_equal "$(reported_calls "${KNOWN//,/|}" itt.sled)" "$KNOWN_CALLS"
}

@test "the strict collector counts Duktape's calls exactly, and no task stays open" {
  STRICT_REPORT=counts collect -- "$SCRIPT"
  assert_equal "$(collected | grep -E "^(${KNOWN//,/|}|open) ")" "$KNOWN_CALLS"
}

@test "the trace and the collector agree on every call path of Duktape" {
  trace -- "$SCRIPT"
  collect -- "$SCRIPT"
  assert_call_paths < <(cat collected.*)
}

@test "a flight recording and a profile have the trace's count for every call path of Duktape" {
  trace -- "$SCRIPT"
  call_paths >paths
  for recorder in 'mode=flight buffer=64M' mode=profile; do
    assert_equal "$(trace "$recorder" -- "$SCRIPT")" "$OUTPUT"
    assert_call_paths <paths
  done
}

# Intel's client is built only for this machine.
# bats test_tags=native
@test "the collector gets the same calls from Sled as from Intel's client" {
  compile_on_intel_client intel support/programs/intel_tasks.c
  for style in new old; do
    known_tasks | STRICT_STYLE=$style STRICT_REPORT=calls under_collector ./intel
    mv collected.* from-intel
    assert_equal "$(wc -l <from-intel)" $((2 * 802))
    STRICT_STYLE=$style STRICT_REPORT=calls collect only=$KNOWN -- "$SCRIPT"
    assert_equal "$(cat collected.*)" "$(cat from-intel)"
  done
}

@test "speedscope shows the Chrome export with the times of the report" {
  trace only=$KNOWN -- "$SCRIPT"
  sledtrace export --format=chrome -o trace.json trace.sled
  in_speedscope trace.json
  assert_equal "$(cut -f2 shown | LC_ALL=C sort)" "$(cut -d' ' -f1 <<<"$KNOWN_CALLS")"

  # The viewer rounds to two decimals of its unit, and the export rounds each time to 1 ns. A timeline
  # also includes the recorder's stalls, which the report leaves out.
  stalled=$(sledtrace info --format=json trace.sled | jq '[.. | .stalled_ns? | numbers] | add')
  sledtrace report --format=csv trace.sled >report.csv
  awk -F'[\t,]' -v stalled="$stalled" '
    function compare(shown, ns,    unit, excess, slack) {
      unit = shown ~ /ns$/ ? 1 : shown ~ /ms$/ ? 1e6 : shown ~ /[0-9]s$/ ? 1e9 : 1e3
      excess = shown * unit - ns
      slack = unit / 100 + calls[$2] * 2
      if (excess < -slack || excess > stalled + slack) print $2, shown, ns
    }
    NR == FNR { calls[$1] = $2; total[$1] = $3; self[$1] = $4; next }
    { compare($3, total[$2]); compare($4, self[$2]) }' report.csv shown >wrong
  assert_equal "$(cat wrong)" ''
}
