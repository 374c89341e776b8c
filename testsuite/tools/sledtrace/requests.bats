# `sledtrace requests` and the exports' arrows, on traces whose every time is known.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load ../../support/shell/written_traces
load ../export/export

setup() {
  need jq
  cd "$BATS_TEST_TMPDIR" || return
}

# follow FORM [FUNCTION…]: the plan by which f and g, or those with these indexes, follow `id`.
follow() {
  local index indexes=("${@:2}")
  ((${#indexes[@]})) || indexes=(1 2)
  for index in "${indexes[@]}"; do
    printf 'recipe id %s %s 2 64 ' "$index" "$1"
  done
  echo plan 1
}
INTEGER=1 POINTER=2 TEXT=6

# call FUNCTION VALUE START END
call() {
  echo "in $1 $3 values 1 $2 out $1 $4"
}

# These two take TICKS KEY, and are of the span `load`.
begins() {
  echo "extended $1 5 4 2 1 $2 1"
}
ends() {
  echo "extended $1 6 4 2 1 $2 1"
}

# assert_requests [ARGUMENT…] <<LINES: each as `NAME KEY START+TOTAL queued=NS [MARKS] PIECE…`.
assert_requests() {
  run -0 --separate-stderr sledtrace requests -n 99 --format=json "$@" trace.sled </dev/null
  assert_equal "$(jq -r '.requests[] | "\(.name) \(.key) \(.start_ns)+\(.total_ns) queued=\(.queued_ns) [\(.marks)] " +
    ([.pieces[] | "\(.function)@\(.tid):\(.start_ns)+\(.total_ns)"] | join(" "))' <<<"$output")" "$(cat)"
}

# f submits 7 and 8 on one thread. g works on each on another, and for 8 waits in h.
write_pool() {
  write <<TRACE
waits $(follow $INTEGER)
events 1 1 0 0  in 1 0 $(call 2 7 10 20) $(call 2 8 30 40) out 1 900
events 2 1 0 0  $(call 3 7 50 100)
  in 3 200 values 1 8 in 4 210 off 500 250 10 outcome 500 3 0 /data
  out 4 500 out 3 530
ending 1 900 0
TRACE
}

@test "a request shows its pieces, their waits and the time queued between them" {
  write_pool
  assert_prints requests -n 1 trace.sled <<'TEXT'
whole  partial  median     p99     max  queued  kind      name
    2        0   90 ns  500 ns  500 ns   32.2%  followed  f
a followed request is the calls with one value, from a call of f until the next; see --begins

1. f with id=8 took 500 ns: 160 ns queued, 340 ns in 2 pieces
at 0.000000030 s in process 100, in trace.sled
  after    time  thread        piece, and its heaviest path
   0 ns   10 ns  100 (app)     f(id=8): 10 ns running, 0 ns waiting, 0 ns preempted
  10 ns  160 ns                (queued)
 170 ns  330 ns  101 (worker)  g(id=8): 70 ns running, 250 ns waiting, 10 ns preempted
         290 ns                  g > h: waiting
                 on /data (descriptor 3)
TEXT
}

@test "globs, values, threads and times pick whole requests, and mark those that they cut" {
  write_pool
  assert_requests --where=id=7 g <<<'f id=7 10+90 queued=30 [] f@100:10+10 g@101:50+50'
  assert_requests --min-time=91ns --thread=worker <<<'f id=8 30+500 queued=160 [] f@100:30+10 g@101:200+330'
  assert_requests --from=35ns --to=300ns <<'LINES'
f id=8 35+265 queued=160 [start not seen, end not seen] f@100:35+5 g@101:200+100
f id=7 35+65 queued=15 [start not seen] g@101:50+50
LINES
  assert_equal "$(jq -c '.kinds[] | [.whole, .partial, .median_ns]' <<<"$output")" '[0,2,null]'
  run -1 sledtrace requests h trace.sled
  assert_contains "$output" "'h' names no span, coroutine or followed function"
  run -2 sledtrace requests --depth=1 trace.sled
}

@test "a value that is used again begins a new request" {
  write <<TRACE
$(follow $POINTER)
events 1 1 0 0  $(call 2 0x50 10 20) $(call 2 0x50 500 510) $(call 2 0 600 610)
events 2 1 0 0  $(call 3 0x50 30 40) $(call 3 0x50 60 70) $(call 3 0x50 520 530)
ending 1 900 0
TRACE
  assert_requests <<'LINES'
f id=0x50 10+60 queued=30 [] f@100:10+10 g@101:30+10 g@101:60+10
f id=0x50 500+30 queued=10 [] f@100:500+10 g@101:520+10
LINES
  assert_contains "$stderr" 'because the followed value was null, unreadable or cut short: 1'
  run -0 sledtrace requests --begins=none trace.sled
  assert_contains "$output" 'all calls with one followed value are taken as one request'
  assert_contains "$output" 'took 520 ns'
}

@test "with one followed function, numbers are joined and addresses are not" {
  for form in $INTEGER $POINTER; do
    write <<<"$(follow "$form" 2) events 1 1 0 0  $(call 3 5 10 20) $(call 3 5 50 55) ending 1 90 0"
    sledtrace requests --format=json trace.sled | jq -c '[.requests[].total_ns]' >>totals
  done
  assert_equal "$(<totals)" $'[45]\n[10,5]'
}

@test "nested and parallel pieces count once" {
  write <<TRACE
$(follow $INTEGER)
events 1 1 0 0  in 2 10 values 1 7 $(call 3 7 20 30) $(call 2 7 35 38) out 2 50 $(call 3 7 90 100)
events 2 1 0 0  $(call 3 7 40 70)
ending 1 900 0
TRACE
  assert_requests <<<'f id=7 10+90 queued=20 [] f@100:10+40 g@101:40+30 g@100:90+10'
}

@test "a call whose end is not seen does not hide the queue, or pass for exact" {
  write <<TRACE
$(follow $INTEGER)
events 1 1 0 0  in 2 10 values 1 7 jump 2 20 lapse 2 800
events 2 1 0 0  in 3 50 values 1 7 jump 3 60 lapse 3 90
ending 1 900 0
TRACE
  assert_requests <<<'f id=7 10+80 queued=30 [at most] f@100:10+10 g@101:50+40'
}

@test "texts name requests, unless they are unreadable or cut short" {
  write <<TRACE
$(follow $TEXT)
events 1 1 0 0  in 2 10 values 3 1 0 0x61 out 2 20 in 2 30 values 2 0 2 out 2 40 in 2 41 values 3 1 1 0x61 out 2 42
events 2 1 0 0  in 3 50 values 3 1 0 0x61 out 3 60 in 3 70 values 2 0 2 out 3 80
ending 1 900 0
TRACE
  assert_requests <<<'f id="a" 10+50 queued=30 [] f@100:10+10 g@101:50+10'
  assert_equal "$(jq .unnamed_calls <<<"$output")" 3
}

@test "requests that a trace cuts off do not pass for whole, or run together" {
  write <<TRACE
$(follow $POINTER)
events 1 1 0 1  open 1 0 0 $(call 2 0x50 100 110) $(call 2 0x50 300 305)
events 2 1 0 0  $(call 3 0x50 10 30) $(call 3 0x50 50 65) $(call 3 0x50 120 130)
ending 2 400 0
TRACE
  assert_requests --begins=f <<'LINES'
f id=0x50 100+30 queued=10 [] f@100:100+10 g@101:120+10
g id=0x50 10+20 queued=0 [start not seen] g@101:10+20
g id=0x50 50+15 queued=0 [start not seen] g@101:50+15
f id=0x50 300+5 queued=0 [end not seen] f@100:300+5
LINES
}

# The span begins in f, is worked on in g, and ends in h.
write_span() {
  write_annotated <<TRACE
$(follow $INTEGER 2)
events 1 1 0 0  in 1 0 in 2 10 $(begins 15 7) out 2 20 out 1 900
events 2 1 0 0  $(call 3 7 50 100) $(call 3 9 101 102) in 4 150 $(ends 160 7) out 4 170
ending 1 900 0
TRACE
}

@test "a span has the calls in which it began and ended, and those that follow its key" {
  write_span
  assert_requests <<'LINES'
load 7 15+145 queued=80 [] f@100:15+5 g@101:50+50 h@101:150+10
g id=9 101+1 queued=0 [] g@101:101+1
LINES
  assert_equal "$(sledtrace slowest load trace.sled)" "$(sledtrace requests --paths=5 load trace.sled)"
}

@test "a loop that serves many spans is not the time of each" {
  write_annotated <<TRACE
events 1 1 0 0  in 1 0 $(begins 10 1) $(begins 20 2) $(begins 300 3) in 3 310 out 3 330 $(ends 340 3)
  $(begins 890 5) out 1 900
events 2 1 0 0  in 2 5 $(ends 8 4) $(ends 100 1) $(ends 150 2) out 2 800
ending 1 900 0
TRACE
  assert_requests <<'LINES'
load 2 20+130 queued=80 [] main@100:20+0 f@101:100+50
load 1 10+90 queued=90 [] main@100:10+0 f@101:100+0
load 3 300+40 queued=0 [] main@100:300+40
load 5 890+10 queued=10 [end not seen] main@100:890+0
load 4 5+3 queued=0 [start not seen] f@101:5+3
LINES
}

@test "processes do not share keys, and snapshots of one count a request once" {
  write_span
  cp trace.sled again.sled
  write_annotated other.sled 200 <<<"events 1 1 0 0  in 2 5 $(ends 400 7) out 2 410 ending 1 900 0"
  assert_requests load again.sled other.sled <<'LINES'
load 7 5+395 queued=0 [start not seen] f@100:5+395
load 7 15+145 queued=80 [] f@100:15+5 g@101:50+50 h@101:150+10
LINES
}

@test "slowest's JSON for a span is an array, with every field that it has for a call" {
  write_span
  sledtrace slowest --format=json f trace.sled >call.json
  sledtrace slowest --format=json load trace.sled >span.json
  assert_equal "$(jq -sc '(.[0][0] | keys_unsorted[:15]) - (.[1][0] | keys)' call.json span.json)" '[]'
  assert_equal "$(jq -c 'map([.function, .tid, .total_ns, .key])' span.json)" '[["load",100,145,"7"]]'
}

@test "the recorder's stalls are told from queueing and from work" {
  write <<TRACE
$(follow $INTEGER)
events 1 1 0 0  $(call 2 7 10 20) in 1 200 stall 290 80 1 out 1 300
events 2 1 0 0  stall 90 60 1 in 3 100 values 1 7 stall 150 30 1 out 3 210 stall 400 100 1
ending 1 900 0
TRACE
  run -0 sledtrace requests trace.sled
  assert_contains "$output" 'stalled their threads for 45.0% of the time of f'
  assert_contains "$output" 'in 2 pieces; the recorder stalled its threads for 90 ns of that'
  assert_contains "$output" '80 ns                (queued; the recorder stalled a thread for 60 ns of it)'
  assert_equal "$(sledtrace requests --format=json trace.sled | jq -c '[.kinds[0].stalled_ns,
    (.requests[0] | .stalled_ns, (.pieces[1] | .queued_stalled_ns, .stalled_ns))]')" '[90,90,60,30]'
}

@test "a piece's wait for a lock names the holder, though a call of its function is around it" {
  write <<TRACE
waits
function 5 80 lock
function 6 96 sync
$(follow $INTEGER 2)
events 1 1 0 0  in 3 0 values 1 1 in 2 5 in 3 100 values 1 7
  in 5 110 lock 110 1 0x40 101 0 off 710 600 0 out 5 710 out 3 720 out 2 730 out 3 740
events 2 1 0 0  in 4 0 in 6 60 off 700 640 0 out 6 700 wake 705 1 0x40 1 out 4 990
ending 1 1000 0
TRACE
  run -0 sledtrace requests --where=id=7 trace.sled
  assert_equal "$(tail -3 <<<"$output" | tr -s ' ')" ' 600 ns g > lock: waiting
 lock 0x40, held by thread 101 (worker) for 595 ns, which meanwhile spent
 590 ns waiting in h > sync'
  assert_equal "$(sledtrace requests --format=json trace.sled |
    jq -c '[.requests[].pieces[0].paths[0].locks[0] | .tid, .time_ns]')" '[101,595,101,595]'
}

@test "a piece's paths have the dropped functions that samples saw" {
  write_sampled <<TRACE
$(follow $INTEGER 6)
events 1 1 0 0  in 5 100000 in 7 100000 values 1 7 out 7 900000 out 5 900000
chunk 21 $(sample 3 850000 200000 850000 0x204 0x304 0x204 0x104)
TRACE
  run -0 sledtrace requests trace.sled
  assert_contains "$output" 'c(id=7)'
  assert_contains "$(tr -s ' ' <<<"$output")" '650 us c > b*'
  assert_contains "$output" '* not traced, but seen in samples'
}

@test "a value that names two requests at once draws a warning" {
  write <<TRACE
$(follow $INTEGER)
events 1 1 0 0  $(call 2 7 10 20) $(call 2 7 30 40)
events 2 1 0 0  $(call 3 7 50 60) $(call 3 7 70 80)
ending 1 900 0
TRACE
  run -0 --separate-stderr sledtrace requests trace.sled
  assert_contains "$stderr" 'seems to name several requests at once'
  write_pool
  run -0 --separate-stderr sledtrace requests trace.sled
  assert_equal "$stderr" ''
}

@test "it stops at its limit of memory, and says what to do" {
  write_pool
  run -1 sledtrace requests --memory=300 trace.sled
  assert_contains "$output" "too many requests for the memory allowed"
  assert_contains "$output" '--memory=SIZE'
  run -0 sledtrace requests --memory=4K trace.sled
  run -2 sledtrace requests --memory=lots trace.sled
}

@test "with no requests, it says how to get some" {
  write <<<'events 1 1 0 0  in 1 0 out 1 10 ending 1 10 0'
  run -1 sledtrace requests trace.sled
  assert_contains "$output" 'follow=submit@job.id,work@job.id'
  assert_contains "$output" 'sled_span_begin'
}

@test "Perfetto has an arrow from each piece to the next, from either format" {
  local arrows="select printf('%s@%d %s@%d', a.name, a.ts, b.name, b.ts) from flow
    join slice a on a.id = slice_out join slice b on b.id = slice_in order by a.ts"
  write_span
  sledtrace export --format=perfetto -o out trace.sled
  in_perfetto out "$arrows"
  assert_equal "$(<answers)" $'load@15 g@50\ng@50 h@150'
  sledtrace export --format=chrome -o out trace.sled
  in_perfetto out "$arrows"
  assert_equal "$(<answers)" $'f@10 g@50\ng@50 h@150'
}
