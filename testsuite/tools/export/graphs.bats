#!/usr/bin/env bats
# The exports of who calls whom, as callgrind_annotate, Graphviz and pprof read them.
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces
load ../sledtrace/waits
load export

read_with() {
  python3 "$BATS_TEST_DIRNAME/graph_readers.py" "$@"
}

# assert_read READER FILE [ARGUMENT…] <<LINES
assert_read() {
  local shown
  shown=$(read_with "$@" </dev/null)
  assert_equal "$shown" "$(LC_ALL=C sort)"
}

# export_all [ARGUMENT…]: makes a file named after each format.
export_all() {
  local format
  need python3 callgrind_annotate dot go
  for format in callgrind dot pprof; do
    sledtrace export --format=$format -o $format "${@:-trace.sled}" 2>$format.said
  done
}

# assert_figures <<LINES: each function's calls, total and self time, for both readers.
assert_figures() {
  local expected
  expected=$(cat)
  assert_read callgrind callgrind <<<"$expected"
  assert_read pprof pprof <<<"$expected"
}

# f and g call each other, and f also runs at the top of another thread.
write_recursion() {
  write <<'TRACE'
events 1 1 0 0  in 1 0 in 2 10 in 3 20 in 2 30 in 3 40 in 4 45 out 4 50 out 3 60 out 2 70 out 3 80
  out 2 90 in 4 100 out 4 130 out 1 200
events 2 1 0 0  in 2 0 in 2 10 out 2 20 out 2 50
ending 1 200 0
TRACE
}

@test "recursion is counted once, in functions and in edges" {
  write_recursion
  export_all
  local figures=$'f: 4 130 90\ng: 2 60 35\nh: 2 35 35\nmain: 1 200 90'
  assert_figures <<<"$figures"
  assert_read report trace.sled <<<"$figures"
  assert_read callgrind_calls callgrind <<'LINES'
[top] > main: 1 200
[top] > f: 1 50
main > f: 1 80
main > h: 1 30
f > f: 1 0
f > g: 2 60
g > f: 1 0
g > h: 1 5
LINES
  assert_read dot dot <<'LINES'
main: total 200 ns (80.0%), self 90 ns (36.0%), 1 call
f: total 130 ns (52.0%), self 90 ns (36.0%), 4 calls
g: total 60 ns (24.0%), self 35 ns (14.0%), 2 calls
h: total 35 ns (14.0%), self 35 ns (14.0%), 2 calls
main > f: 80 ns, 1 call
main > h: 30 ns, 1 call
f > f: 10 ns, 1 call, dashed
f > g: 60 ns, 2 calls
g > f: 40 ns, 1 call, dashed
g > h: 5 ns, 1 call
LINES
  assert_read report --callers=f trace.sled <<<$'f: 1 80 20\nf: 1 50 40\nf: 1 40 20\nf: 1 10 10'
  assert_contains "$(read_with pprof_text pprof -peek='^h$' -unit=ns)" \
    $' 30ns 85.71% | main\n 5ns 14.29% | g\n'
}

@test "bounds are marked in the names, across fibers and several traces" {
  write_awkward
  export_all trace.sled exec.sled
  read_with report trace.sled exec.sled >expected
  assert_contains "$(cat expected)" 'main [inherited, unfinished'
  assert_figures <expected
  assert_contains "$(read_with dot dot)" 'main: [inherited, unfinished'
}

@test "a call that began before the trace is not taken for its caller's own time" {
  write <<<'events 1 1 0 0  open 1 0 0 open 2 1 0 in 3 2 out 3 4 out 2 7 out 1 9 ending 1 9 0'
  export_all
  assert_read callgrind callgrind <<<$'main [inherited]: 1 9 2\nf [inherited]: 1 7 5\ng: 1 2 2'
  assert_read pprof pprof <<<$'main [inherited]: 0 9 2\nf [inherited]: 0 7 5\ng: 1 2 2'
}

@test "each file says that its trace is incomplete" {
  write <<<'events 1 1 0 0  in 1 0 out 1 9 ending 1 9 5'
  export_all
  local notice
  notice=$(sed -n 's/^sledtrace: \(trace.sled: incomplete\)/\1/p' dot.said)
  assert_contains "$notice" 5
  assert_contains "$(callgrind_annotate callgrind)" "Note: $notice"
  assert_contains "$(read_with dot_caption dot)" "$notice"
  assert_contains "$(read_with pprof_text pprof -comments)" "$notice"
}

@test "a profile is read, with its other paths" {
  write <<'TRACE'
profile node 1 0 1 1 100 30 100 100  node 2 1 2 3 70 50 10 40  node 3 2 2 4 20 20 5 5
node 4 0xffffffff 3 2 16 6 8 8  node 5 0xffffffff 4 5 10 10 2 2  ending 1 100 0
TRACE
  export_all
  assert_read callgrind callgrind <<<$'main: 1 100 30\nf: 7 70 70\n[other paths]: 1 16 0\ng: 2 16 6\nh: 5 10 10'
  # The profile does not say that g called h.
  assert_read pprof pprof <<<$'main: 1 100 30\nf: 7 70 70\n[other paths]: 0 16 0\ng: 2 6 6\nh: 5 10 10'
  assert_contains "$(read_with dot dot)" $'[other paths] > h: 10 ns, 5 calls\n[other paths]: total 16 ns'
  assert_contains "$(read_with dot dot)" 'f > f: 20 ns, 4 calls, dashed'
}

@test "waits are events, sample types and weights" {
  write_request
  export_all
  local waiting=$'main: 1 450 0\nf: 1 450 0\nfdatasync: 1 350 350\npthread_mutex_lock: 1 100 100'
  assert_read callgrind callgrind Waiting <<<"$waiting"
  assert_contains "$(read_with callgrind callgrind Running)" $'f: 1 130 100\nfdatasync: 1 30 30'
  assert_read pprof pprof -sample_index=preempted <<<$'main: 1 120 0\nf: 1 120 100\nfdatasync: 1 20 20'
  sledtrace export --format=pprof --weight=waiting -o pprof trace.sled
  assert_read pprof pprof <<<"$waiting"
  sledtrace export --format=dot --weight=off-cpu -o dot trace.sled
  assert_contains "$(read_with dot dot)" 'f: total 570 ns (100.0%), self 100 ns (17.5%), 1 call'
  assert_contains "$(read_with dot_caption dot)" '570 ns of off-cpu time in all.'
}

@test "names stay text, and functions and tasks of one name stay apart" {
  write_annotated <<TRACE
module 20 9 cd34 /lib/a "b".so
function 20 16 f
function 21 32 (7) x
function 22 48 a"\\N&lt;\\
function 23 64 $(printf '\377\r')
function 24 80 f#2
label 7 1  <b>$(printf '\033')
events 1 1 0 0  in 2 0 out 2 1 in 20 1 out 20 3 in 21 3 out 21 6 in 22 6 out 22 10 in 23 10 out 23 15
  in 24 15 out 24 21 begin 6 21 end 4 28 begin 7 28 end 1 36 ending 1 36 0
TRACE
  export_all
  assert_figures <<'LINES'
f: 1 1 1
f#2: 1 2 2
(7) x: 1 3 3
a"\N&lt;\: 1 4 4
\xff\x0d: 1 5 5
f#2#2: 1 6 6
f (task in lib): 1 7 7
\x20<b>\x1b (task in app): 1 8 8
LINES
  assert_equal "$(read_with dot dot | sed 's/: total.*//' | LC_ALL=C sort | paste -sd'|')" \
    '(7) x|\x20<b>\x1b (task in app)|\xff\x0d|a"\N&lt;\|f|f (task in lib)|f#2|f#3'
  dot -Tsvg dot | python3 -c 'import sys, xml.dom.minidom as xml
for link in xml.parse(sys.stdin).getElementsByTagName("a"): print(link.getAttribute("xlink:title"))' >tips
  grep -Fx "a\"\\N&lt;\\" tips
  assert_contains "$(read_with pprof_text pprof -raw)" '/lib/a "b".so cd34 [FN][FL][LN]'
}

@test "a graph says what it leaves out, and keeps the way to what it draws" {
  {
    for i in {5..44}; do echo "function $i $((16 * i)) ns::type<int, long>::work$i(char const*) const"; done
    echo 'events 1 1 0 0 in 1 0'
    for i in {5..44}; do echo "in $i $((i * i)) out $i $((i * i + i))"; done
    echo 'in 2 2000 in 3 2000 out 3 2000 in 3 2000 out 3 2000 out 2 2000 out 1 2000 ending 1 2000 0'
  } | sed '1i module 10 40 ef /lib/more' | write
  export_all
  read_with dot dot >shown
  assert_equal "$(grep -c ': total' shown) $(grep -c '^main > ' shown)" '30 29'
  grep -Fx 'ns::type::work16: total 16 ns (0.8%), self 16 ns (0.8%), 1 call' shown
  assert_contains "$(read_with dot_caption dot)" \
    'Left out: 13 of 43 functions, with 5.5% of self time; the heaviest has 0.8% in total.'
  sledtrace export --format=dot --top=43 -o dot trace.sled
  assert_equal "$(read_with dot dot | wc -l) $(grep -c 'Left out' dot)" '85 0'
  sledtrace export --format=dot --top=3 --weight=calls -o dot trace.sled
  assert_equal "$(read_with dot dot | grep '>')" $'f > g: 0 ns, 2 calls\nmain > f: 0 ns, 1 call'
}

@test "a graph has twice as many arrows as --top, and counts the rest" {
  write <<<'events 1 1 0 0  in 1 0 in 1 1 in 2 2 in 2 3 in 3 4 in 3 5 in 1 6 in 3 7 in 2 8 in 1 9 out 1 10
    out 2 11 out 3 12 out 1 13 out 3 14 out 3 15 out 2 16 out 2 17 out 1 18 out 1 19 ending 1 19 0'
  need python3 dot
  sledtrace export --format=dot --top=3 -o dot trace.sled
  assert_equal "$(read_with dot dot | grep '>' | cut -d: -f1 | paste -sd,)" \
    'f > f,f > g,g > g,g > main,main > f,main > main'
  assert_contains "$(read_with dot_caption dot)" 'Left out: 3 light arrows'
}

@test "deep recursion takes little room in pprof, and its times stay exact" {
  # f and g call each other 20,000 deep; h is half way down, and at the bottom.
  awk 'function id(i) { return i == 10000 || i == 20000 ? 4 : 2 + i % 2 }
    function step(word, i) { if (t % 500 == 0) print "events 1", t / 500 + 1, 0, depth + 0; print word, id(i), t++ }
    BEGIN {
      for (i = 1; i <= 20000; i++) { step("in", i); depth++ }
      for (i = 20000; i; i--) { step("out", i); depth-- }
      print "ending 1", t, 0
    }' | write
  export_all
  local figures=$'g: 10000 39999 20000\nf: 9998 39997 19996\nh: 2 20001 3'
  assert_read callgrind callgrind <<<"$figures"
  assert_read pprof pprof <<<"$figures"$'\n[deep calls]: 0 39743 0'
  (($(wc -c <pprof) < 20000))
}

@test "a very deep stack of different functions is cut short in pprof, which says so" {
  awk 'BEGIN {
    print "module 10 1100 ef /lib/more"
    for (i = 10; i < 1110; i++) print "function", i, 16 * i, "f" i
    print "events 1 1 0 0"
    for (i = 10; i < 1110; i++) print "in", i, i
    for (i = 1109; i >= 10; i--) print "out", i, 2219 - i
    print "ending 1 2209 0"
  }' | write
  export_all
  assert_contains "$(cat pprof.said)" 'past 1024 frames, so their totals are too low'
  assert_contains "$(read_with pprof_text pprof -comments)" 'past 1024 frames'
  assert_equal "$(read_with pprof pprof | grep -E '^(f10|f1033|f1034|.deep calls.):')" \
    $'[deep calls]: 0 151 0\nf1033: 1 153 2\nf1034: 1 2 2\nf10: 1 2199 2'
}

@test "pprof's figures add up over many paths: under stress, more than are kept in memory" {
  local depth=8
  [ "${SLED_STRESS:-}" != 1 ] || depth=18
  printf '%s\n' 'void f(int n), g(int n);' 'void f(int n) { if (n) f(n - 1), g(n - 1); }' \
    'void g(int n) { if (n) f(n - 1), g(n - 1); }' "int main(void) { f($depth), g($depth - 1); }" >tree.c
  build tree.c -O0
  trace ''
  export_all
  read_with report trace.sled >expected
  assert_equal "$(cut -d' ' -f1,2 expected | paste -sd,)" \
    "f: $((3 * 2 ** (depth - 1) - 1)),g: $((3 * 2 ** (depth - 1) - 1)),main: 1"
  assert_figures <expected
}

@test "a real program has its files, lines and build id, and the figures of the report" {
  mkdir src
  printf '%s\n' '__attribute__((noipa)) static int same(int n) { return n + 1; }' \
    'int other(int n) { int sum = 0; while (n--) sum += same(n); return sum; }' >src/other.c
  printf '%s\n' 'int other(int n);' '' \
    '__attribute__((noipa)) static int same(int n) { return n < 2 ? other(2) : same(n - 1) + same(n - 2); }' \
    'int main(void) { return same(5) != 24; }' >src/main.c
  build "$PWD/src/main.c" "$PWD/src/other.c" -g -O0 -Wl,--build-id
  trace ''
  mv app moved
  need python3 callgrind_annotate go
  for format in callgrind pprof; do
    sledtrace export --format=$format --binary=moved -o $format trace.sled
  done
  read_with report trace.sled | sed 's/^same: 16 /same#2: 16 /' >expected
  assert_equal "$(cut -d' ' -f1,2 expected | LC_ALL=C sort | paste -sd,)" 'main: 1,other: 8,same#2: 16,same: 15'
  assert_figures <expected
  callgrind_annotate callgrind | grep -E "=> /\.$PWD/src/other.c:other \(8x\)"
  read_with pprof_text pprof -raw >raw
  assert_contains "$(cat raw)" " same $PWD/src/main.c:3 s=3"
  assert_contains "$(cat raw)" " other $PWD/src/other.c:2 s=2"
  assert_contains "$(cat raw)" "$PWD/app $(readelf -n moved | sed -n 's/.*Build ID: //p')"
}

@test "a notice numbers no overloads, since the boxes have numbers of their own" {
  write <<'TRACE'
module 20 9 cd34 /lib/k.so
function 20 16 _Z1ki
function 21 32 _Z1kd
function 22 48 _Z1kc
drop 21 50 drop 22 50
events 1 1 0 0  in 20 0 out 20 30 in 21 30 out 21 40 in 22 40 out 22 45 ending 1 60 0
TRACE
  assert_contains "$(sledtrace export --format=dot trace.sled 2>/dev/null)" 'the budget dropped k, k, so'
}

@test "an option that a format has no use for is refused" {
  write_recursion
  for words in 'callgrind --weight=calls' 'pprof --top=3' 'dot --binary=.'; do
    run -2 sledtrace export --format="${words% *}" "${words#* }" trace.sled
    words=${words%=*}
    assert_contains "$output" "${words#* } does not apply to --format=${words% *}"
  done
}
