# `sledtrace top`, on a server whose rates and shares are known by construction.
# shellcheck disable=SC2030,SC2031,SC2154 # each test has its own server; run sets stderr
# bats file_tags=native,x86_64

load ../../support/shell/sled
load paced

# begin ARGUMENT…: runs top into ./tables as TOP, and returns after its first table.
begin() {
  : >tables
  sledtrace top --interval=200ms "$PID" "$@" >tables 2>said 3>&- 8<&- &
  TOP=$!
  STARTED+=("$TOP")
  eventually grep -q ' rest$' tables
}

# has_row NAME RATE SELF TOTAL [P50_MS]: some table in ./tables has these figures, or nearly. Load
# makes the server late in some intervals.
has_row() {
  awk -v name="$1" -v rate="$2" -v self="$3" -v total="$4" -v p50="${5:-}" '
    function near(a, b, margin) { return a >= b * 0.88 - margin && a <= b * 1.12 + margin }
    substr($0, 46) == name && near($1, rate, 0) && near($2 + 0, self, 2) && near($3 + 0, total, 2) &&
      (p50 == "" ? $4 == "-" : $5 == "ms" && near($4, p50, 0)) { found = 1 }
    END { exit !found }' tables
}

@test "plain tables have the rates, shares and medians of each interval" {
  serve
  begin --interval=500ms
  eventually has_row handle 20 0 40 20
  eventually has_row fetch 40 40 40 10
  eventually has_row rest 20 60 60 30
  eventually has_row 'main  [begun earlier]' 0 0 100
  no_temporary_files

  kill -ALRM "$PID"
  # Percentiles are within 1%.
  eventually grep -Eq '( +(99\.[0-9]|1[0-9]{2}) ms){2}  linger$' tables
  eventually latest_table_lacks_linger
  kill -TERM "$TOP"
  wait "$TOP"
  assert_equal "$(cat said)" ""
  assert_restored "$PID"
}

latest_table_lacks_linger() {
  ! tac tables | sed '/^Process/q' | grep -q linger
}

@test "--count, --sort and --top bound the output" {
  serve
  run -0 --separate-stderr sledtrace top -n 2 --interval=200ms --sort=calls --top=1 "$PID"
  assert_equal "$(grep -c '^Process' <<<"$output")" 2
  assert_equal "$(grep -c '%.* fetch$' <<<"$output")" 2
  assert_equal "$(grep -c '%.* rest$' <<<"$output")" 0
  assert_contains "$output" "more; --top=N lists them"
  assert_equal "$stderr" ""
  assert_restored "$PID"
}

@test "a dropped function has no figures, and a call that hangs keeps its share" {
  serve "$APP" hot hang
  begin budget=1%
  eventually grep -Eq '^( +-){5}  tiny  \[dropped\]$' tables
  grep -q '^Dropped.*: tiny$' tables
  kill -URG "$PID"
  eventually has_row 'stall  [open]' 0 100 100
  run -1 grep -E '^ +0 .* tiny' tables
  kill -INT "$TOP"
  wait "$TOP"
  assert_restored "$PID"
}

@test "workers are added up, even of another user or forked meanwhile, and leave no file" {
  need_root
  serve "$APP" worker user
  next_id
  begin --interval=500ms
  eventually has_row fetch 80 80 80 10
  kill -USR1 "$WORKER"
  next_id
  eventually has_row fetch 120 120 120 10
  grep -q '(3 in all)' tables
  no_temporary_files
  kill -KILL "$TOP"
  for pid in "$PID" "$WORKER"; do
    eventually is_off "$pid"
  done
  no_temporary_files
}

@test "a thread that is first seen late does not put all its time in one interval" {
  need_root
  serve "$APP" user hang
  begin
  eventually has_tables 4
  grep -q '^Incomplete: thread .* made no traced call' tables
  kill -URG "$PID"
  eventually has_row 'stall  [open]' 0 100 100
  assert_equal "$(awk '/ be_hung / && $3 + 0 > 130' tables)" ""
}

has_tables() {
  (($(grep -c ^Process tables) >= $1))
}

@test "a closed pipe or a full disk ends it, and so does the end of the process" {
  serve
  sledtrace top --interval=100ms "$PID" | head -1
  assert_equal "${PIPESTATUS[0]}" 0
  assert_restored "$PID"

  run -1 sh -c "sledtrace top --interval=100ms $PID >/dev/full"
  assert_contains "$output" "cannot write"
  assert_restored "$PID"

  begin
  kill -QUIT "$PID"
  wait "$TOP"
  assert_equal "$(cat said server.errors)" "sledtrace: $PID: the process ended"
  no_temporary_files
}

@test "a name stays text" {
  perl -pe 's/oddly_named/odd\e[2J\nmed/g' "$APP" >app
  chmod +x app
  serve ./app named
  run -0 sledtrace top -n 1 --interval=300ms "$PID"
  assert_contains "$output" 'odd\x1b[2J\x0amed'
}

@test "on a terminal, keys sort, filter and show callers, and it follows the size" {
  serve
  for ending in q Ctrl-C hang-up; do
    python3 "$BATS_TEST_DIRNAME/top_terminal.py" "$PID" "$ending"
    assert_restored "$PID"
    no_temporary_files
  done
}

@test "mistakes, and a process that is already traced, are refused" {
  serve
  for words in "" app "$PID 1" "$PID slow=f@1ms" "$PID mode=trace" "$PID output=x" "$PID budget=lots" \
    "--sort=size $PID" "--interval=1ms $PID" "-n 0 $PID"; do
    # shellcheck disable=SC2086 # they are several
    run -2 sledtrace top $words
  done
  sledctl "$PID" start output=other.sled
  run -1 sledtrace top -n 1 "$PID"
  assert_contains "$output" "tracing has already started"
  assert_contains "$(sledctl "$PID" status)" "mode       trace"
  no_temporary_files
}
