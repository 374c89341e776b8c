#!/usr/bin/env bats
# --hide, --through and --source.
# shellcheck disable=SC2154 # bats' `run` sets $output and $stderr
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces

setup() {
  need jq
  cd "$BATS_TEST_TMPDIR" || return
  write <<'TRACE'
events 1 1 0 0  in 1 0  in 2 10 argument 7 in 3 20 out 3 40 out 2 50  in 2 52 out 2 58
  in 4 60 in 3 62 out 3 64 out 4 80  out 1 100
ending 1 100 0
TRACE
}

# f waits for a lock under g, and for another under h. The library's function has no module.
write_locking() {
  write <<'TRACE'
waits function 5 80 sync
chunk 5 word 10 word 0 word 0x6b636f6c
recipe id 1 1 2 64 plan 1
events 1 1 0 0  in 2 100 values 1 7 in 3 105 in 10 110 lock 110 1 0x40 101 0 off 710 600 0 out 10 710 out 3 712
  in 4 720 in 10 720 lock 720 1 0x80 101 0 off 800 80 0 out 10 800 out 4 800 out 2 810
events 2 1 0 0  in 5 0 off 700 700 0 wake 705 1 0x40 1 wake 795 1 0x80 1 out 5 900
ending 1 900 0
TRACE
}

@test "random traces and profiles have the figures of a plain model" {
  need python3
  cat >head.txt <<'TRACE'
process 100 0 clock 0 5000 clock 1000 6000 module 1 9 ab12 /bin/app
function 1 16 main
function 2 32 f
function 3 48 g
function 4 64 h
thread 1 100 app
label 1 1 app
label 2 1 load
label 3 1 save
TRACE
  python3 "$BATS_TEST_DIRNAME/paths_model.py" $((${SLED_STRESS:-0} ? 400 : 12))
}

@test "--hide moves callees up, gives self time to the caller, and says so" {
  assert_prints tree --hide=f,h trace.sled <<'TEXT'
calls   total   self  function
    1  100 ns  78 ns  main
    2   22 ns  22 ns    g
TEXT
  assert_equal "$stderr" 'sledtrace: note: --hide=f,h: self times include those of hidden callees'
  sledtrace export --format=html --hide=f,h -o page.html trace.sled
  grep -qF -e '--hide=f,h: self times include' page.html
}

@test "--through marks callers, and leaves them only their calls and time on the paths" {
  assert_prints tree --through=g trace.sled <<'TEXT'
calls  total   self  function
    1  22 ns   0 ns  main  [trimmed]
    1  20 ns   0 ns    f  [trimmed]
    1  20 ns  20 ns      g
    1   2 ns   0 ns    h  [trimmed]
    1   2 ns   2 ns      g
TEXT
  run -0 --separate-stderr sledtrace slowest --through=g f trace.sled
  assert_contains "${lines[0]}" '20 ns'
  assert_contains "${lines[0]}" trimmed
  assert_equal "$(sledtrace report --format=json --through=g trace.sled |
    jq -c '.[] | select(.function == "f") | [.calls, .max_ns, .marks]')" '[1,20,"trimmed"]'
  assert_equal "$(sledtrace export --format=chrome --through=g trace.sled |
    jq -c '[.traceEvents[] | select(.args.marks == "trimmed") | .args.parked_ns // 0]')" '[0,0,0]'
}

@test "a profile has no percentiles for a trimmed caller" {
  write <<'TRACE'
profile node 1 0 2 2 100 70 40 60 took 1 40 1 took 1 60 1 node 2 1 3 1 30 30 30 30 took 2 30 1
ending 1 100 0
TRACE
  assert_equal "$(sledtrace report --format=json --through=g trace.sled |
    jq -c 'map([.function, .total_ns, .max_ns, .marks]) | sort')" '[["f",30,null,"trimmed"],["g",30,30,""]]'
}

@test "every export and diff follow them" {
  for format in chrome speedscope folded; do
    assert_equal "$format $(sledtrace export --format=$format trace.sled | grep -cw h | sed 's/[1-9].*/some/')" "$format some"
    for option in --hide=h --through=f; do
      assert_equal "$format $(sledtrace export --format=$format $option trace.sled | grep -v -e "$option" | grep -cw h)" "$format 0"
    done
  done
  for format in chrome perfetto speedscope callgrind dot; do
    sledtrace export --format=$format --through=f -o "out.$format" trace.sled
    grep -qaF -e --through=f "out.$format"
  done
  sledtrace export --format=xray -o log trace.sled
  assert_prints export --format=folded --map=log.yaml --through=f --hide=g log <<<'main;f 46'
  write new.sled <<<'function 5 80 k
events 1 1 0 0  in 1 0 in 5 10 out 5 20 out 1 200 ending 1 200 0'
  run -0 --separate-stderr sledtrace diff --format=csv --hide=k trace.sled new.sled
  assert_equal "$(grep -c '^k,' <<<"$output")" 0
}

@test "a hidden wait is still a wait, with its lock and holder" {
  write_locking
  for command in 'slowest f' 'requests --paths=3'; do
    read -ra words <<<"$command"
    run -0 --separate-stderr sledtrace "${words[@]}" --hide=lock,g trace.sled
    assert_contains "$output" 'lock 0x40, held by thread 101 (worker) for 595 ns'
    assert_contains "$output" '680 ns waiting'
    [[ $output != *'> g'* && $output != *'> lock'* ]]
    run -0 --separate-stderr sledtrace "${words[@]}" --through=h trace.sled
    assert_contains "$output" 'lock 0x80, held by thread 101 (worker)'
    [[ $output != *0x40* ]]
  done
  assert_equal "$(sledtrace report --by=lock --format=csv --hide=lock trace.sled)" \
    "$(sledtrace report --by=lock --format=csv trace.sled)"
}

@test "--through keeps the requests that have a piece on its paths, and keeps them whole" {
  write <<'TRACE'
recipe id 1 1 2 64 recipe id 2 1 2 64 plan 1
events 1 1 0 0  in 2 0 values 1 7 out 2 10 in 2 20 values 1 8 out 2 30
events 2 1 0 0  in 3 40 values 1 7 in 4 42 out 4 45 out 3 50 in 3 60 values 1 8 out 3 200
ending 1 200 0
TRACE
  assert_equal "$(sledtrace requests --format=json --through=h trace.sled |
    jq -c '.requests | map([.total_ns, (.pieces | length)])')" '[[50,2]]'
}

@test "slowest and the page still leave out idle calls that are hidden" {
  write <<TRACE
chunk 18 word 3
events 1 1 0 0  in 2 0 in 3 5 out 3 95 out 2 100 in 2 100 out 2 130
ending 1 130 0
TRACE
  assert_equal "$(sledtrace slowest --format=json --hide=g f trace.sled | jq -c 'map(.idle_ns // 0)')" '[0,90]'
  assert_equal "$(sledtrace export --format=html --hide=g trace.sled |
    sed -n '/^<script id="data"/,/<\/script>$/ { s/^<script[^>]*>//; s/<\/script>$//; p }' |
    jq -c '[(.slowCalls | map([.total, .idle // 0])), (.rows[] | select(.name == "f") | .self)]')" '[[[30,0],[100,90]],130]'
}

@test "a hidden callee's unseen end still puts the caller's self time in doubt" {
  write <<<'events 1 1 0 0  in 1 0 in 2 10 in 3 20 jump 3 30 lapse 3 80 out 2 90 out 1 100 ending 1 100 0'
  assert_equal "$(sledtrace report --format=json --hide=f trace.sled | jq -r '.[0].marks')" 'self at least'
}

@test "sampled frames can be hidden, and gone through" {
  write_sampled <<TRACE
events 1 1 0 0  in 5 100000 out 5 1000000
chunk 21 $(sample 3 500000 200000 500000 0x204 0x104) $(sample 3 900000 500000 900000 0x304 0x204 0x104)
TRACE
  paths() { sledtrace slowest --format=json "$1" a trace.sled | jq -c '[.[0].paths[] | select(.self_ns > 0) | [.path, .self_ns]]'; }
  assert_equal "$(paths --hide=b)" '[[["a"],500000],[["a","c"],400000]]'
  assert_equal "$(paths --through=c)" '[[["a","b","c"],400000]]'
}

@test "a fiber's parked time stays out of its callers" {
  write <<'TRACE'
events 1 1 0 0  in 1 0 switch 7 10 in 2 10 in 3 15 switch 0 20 switch 7 50 out 3 55 out 2 70 switch 0 70 out 1 100
ending 1 100 0
TRACE
  assert_totals --through=g --hide=g trace.sled <<<'f,1,10,10'
}

@test "annotations of hidden tasks and spans go, and --through keeps those made on its paths" {
  write_annotated <<'TRACE'
events 1 1 0 0  in 1 0 begin 2 5 start 6 3 1 9 in 2 10 marker 12 3 1 out 2 20 marker 22 3 1 stop 25 3 1 9 end 1 30 out 1 40
ending 1 40 0
TRACE
  times() { sledtrace annotations --format=csv "$1" trace.sled | sed 1d | cut -d, -f1 | xargs; }
  assert_equal "$(times --hide=f)" '5 6 12 22 25 30'
  assert_equal "$(times --hide=load,save)" '12 22'
  assert_equal "$(times --through=f)" 12
}

@test "a glob that matches nothing gets the nearest name, and info and pack refuse to cut" {
  for option in --hide --through; do
    run -1 sledtrace report $option=mian trace.sled
    assert_equal "$output" "sledtrace: 'mian' matches no function or task; did you mean 'main'?"
    run -2 sledtrace info $option=f trace.sled
    run -2 sledtrace pack $option=f trace.sled
    assert_contains "$output" 'pack keeps a whole trace'
  done
}

@test "--source takes paths and last components, and says what it lacks" {
  mkdir store
  echo '__attribute__((noipa)) int leaf(int n) { return n + 1; }' >leaf.c
  echo 'int leaf(int); __attribute__((noipa)) int fetch(int n) { return leaf(n) + 1; }' >store/table.c
  echo 'int fetch(int); int main(int n, char **v) { return fetch(n) - 3; }' >main.c
  build main.c store/table.c leaf.c -g
  trace
  kept() { sledtrace export --format=folded --weight=calls "$@" trace.sled | xargs; }
  assert_equal "$(kept --source=main.c,leaf.c)" 'main 1 main;leaf 1'
  for glob in table.c store/table.c ./store/table.c 'store/*' "$PWD/store/table.c"; do
    assert_equal "$glob $(kept --source="$glob")" "$glob fetch 1"
  done
  run -1 sledtrace tree --source=able.c trace.sled
  assert_equal "$output" "sledtrace: 'able.c' matches no source file; did you mean 'table.c'?"
  mv app moved
  run -1 sledtrace tree --source=main.c trace.sled
  assert_contains "$output" 'name the build that was traced with --binary'
  assert_equal "$(kept --source=main.c --binary=moved)" 'main 1'
  build main.c store/table.c leaf.c -g0
  trace
  run -1 sledtrace tree --source=main.c trace.sled
  assert_contains "$output" 'compile it with -g'
  assert_contains "$output" '--source needs line information'
}
