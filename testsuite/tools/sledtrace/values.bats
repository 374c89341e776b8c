#!/usr/bin/env bats
# How sledtrace shows, groups and picks recorded values.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load ../../support/shell/written_traces

# The forms and uses of common/abi/values.h. A recipe's index is its function's id, less 1.
INTEGER=1 HEX=2 BOOL=3 ENUM=4 FLOAT=5 TEXT=6 REMOVED=7 UNSUPPORTED=8
SHOWN=1 FOLLOWED=2 RESULT=5

# text FORMAT [STATE]: the VALUES event of one text, which is given as to printf.
text() {
  local words
  # shellcheck disable=SC2059
  read -rd '' -a words < <(printf -- "$1" | od -An -v -tu8) || true
  # shellcheck disable=SC2059
  echo "values $((2 + ${#words[@]})) $(printf -- "$1" | wc -c) ${2:-0} ${words[*]}"
}

# assert_calls [ARGUMENT…] <<LINES: what tree --calls shows, without times.
assert_calls() {
  run -0 --separate-stderr sledtrace tree --calls "${@:-trace.sled}" </dev/null
  assert_equal "$(sed '1d; /^process/d' <<<"$output" | cut -c30-)" "$(cat)"
}

# assert_json JQ ARGUMENT… <<LINES
assert_json() {
  need jq
  run -0 --separate-stderr sledtrace "${@:2}" --format=json </dev/null
  assert_equal "$(jq -c "$1" <<<"$output")" "$(cat)"
}

# f(request.key) is called with GET for 10, 20 and 30 ns, and with SET for 100 ns, mostly in g(n).
write_commands() {
  write "$@" <<TRACE
recipe request.key 1 $TEXT $SHOWN 64 recipe return 1 $INTEGER $RESULT -32
recipe n 2 $INTEGER $SHOWN -32 plan 1
events 1 1 0 0  in 1 0
  in 2 0 $(text GET) results 1 0 out 2 10
  in 2 10 $(text GET) results 1 0xffffffff out 2 30
  in 2 100 $(text SET) in 3 105 values 1 7 in 4 105 out 4 190 out 3 195 results 1 0 out 2 200
  out 1 300
events 2 1 0 0  in 2 0 $(text GET) in 3 1 values 1 1 out 3 5 in 3 5 values 1 2 out 3 25 results 1 0 out 2 30
ending 1 300 0
TRACE
}

write_numbers() {
  write <<TRACE
recipe small 1 $INTEGER $SHOWN -8 recipe big 1 $INTEGER $SHOWN 64 recipe p 1 $HEX $SHOWN 64
recipe hidden 1 $INTEGER $FOLLOWED 64 recipe on 1 $BOOL $SHOWN 8
recipe x 2 $FLOAT $SHOWN 32 recipe return 2 $FLOAT $RESULT 64
recipe kind 3 $ENUM $SHOWN -32 enumerator NONE -1 enumerator ONE 1 enumerator TWO 2
recipe flags 3 $ENUM $SHOWN 32 enumerator READ 1 enumerator WRITE 4 plan 1
events 1 1 0 0  in 2 0 values 5 0x12fd -1 0x7f00 9 0x101 out 2 10
  in 3 10 values 1 0x3dcccccd results 1 0x3fd3333333333334 out 3 20
  in 3 20 values 1 0xff800000 results 1 0x7ff8000000000000 out 3 30
  in 4 30 values 2 0xffffffff 5 out 4 40 in 4 40 values 2 3 6 out 4 50
ending 1 50 0
TRACE
}

@test "numbers are shown by their types" {
  write_numbers
  assert_calls <<'TEXT'
f(small=-3, big=18446744073709551615, p=0x7f00, on=true)
g(x=0.1) = 0.30000000000000004
g(x=-inf) = nan
h(kind=NONE, flags=READ|WRITE)
h(kind=3, flags=6)
TEXT
  assert_json '.[] | [.values[] | .value]' tree --calls trace.sled <<'JSON'
[-3,"18446744073709551615","0x7f00",true]
[0.1,0.30000000000000004]
["-inf","nan"]
[-1,5]
[3,6]
JSON
}

@test "the lack of a value is said plainly, and no text can pass for that" {
  write <<TRACE
recipe s 1 $TEXT $SHOWN 64
recipe a 2 $REMOVED $SHOWN 0 recipe b 2 $UNSUPPORTED $SHOWN 0 reason a struct
recipe p.n 3 $INTEGER $SHOWN 32 recipe return 3 $INTEGER $RESULT 32 plan 1
events 1 1 0 0  in 2 0 $(text '' 3) out 2 1 in 2 1 $(text abc 2) out 2 2 in 2 2 $(text '<null>') out 2 3
  in 2 3 $(text 12345678 1) out 2 4 in 2 4 $(text '') out 2 5 in 3 5 out 3 6
  in 4 6 values 2 9 2 results 1 1 out 4 7 in 4 7 values 1 9 unwind 1 8
ending 1 8 0
TRACE
  assert_calls <<'TEXT'
f(s=<null>)
f(s=<unreadable>)
f(s="<null>")
f(s="12345678"…)
f(s="")
g(a=<removed by the compiler>, b=<unsupported: a struct>)
h(p.n=<unreadable>) = 1
h(p.n=9) = <not seen>  [unwound]
TEXT
  assert_json '[.[].values[].state]' tree --calls trace.sled <<'JSON'
["null","unreadable","whole","cut","whole","removed","unsupported","unreadable","whole","whole","unseen"]
JSON
  assert_json '[.[].values[0].state]' slowest '--where=s=<null>' f trace.sled <<<'["null"]'
  assert_json '[.[].values[0].state]' slowest '--where=s="<null>"' f trace.sled <<<'["whole"]'
  assert_json '[.[].values[0].shown]' slowest --where=s!=1234567890 f trace.sled <<'JSON'
["<null>","\"<null>\"","\"\""]
JSON
  assert_equal "$stderr" \
    'sledtrace: note: calls left out because the trace cannot tell whether they match: 2'
}

@test "recorded text stays text" {
  write <<TRACE
recipe =s 1 $TEXT $SHOWN 64 plan 1
events 1 1 0 0  in 2 0 $(text '\033[2J"\\\0\377\342\200\256</script>é') out 2 10
ending 1 10 0
TRACE
  assert_calls <<<'f(=s="\x1b[2J\"\\\x00\xff\u202e</script>é")'
  run -0 sledtrace tree --calls --format=csv trace.sled
  assert_equal "${lines[1]##*,}" \""'"'=s=""\x1b[2J\""\\\x00\xff\u202e</script>é"""'
  assert_json '.[].values[].bytes' slowest f trace.sled <<<'"1b5b324a225c00ffe280ae3c2f7363726970743ec3a9"'
  sledtrace export --format=html -o page.html trace.sled
  grep -qF '\\u202e\u003c/script>é' page.html
}

@test "slowest shows the values of the call, and of the last callee on a path that has any" {
  write_commands
  assert_prints slowest --top=2 f trace.sled <<'TEXT'
1. f(request.key="SET") = 0 took 100 ns
at 0.000000100 s in process 100, thread 100 (app), in trace.sled
a typical call takes 20 ns (the median of 4)
excess   self  typical  calls  typical  path
 85 ns  85 ns     0 ns      1        0  f > g > h
    in g(n=7)
  5 ns   5 ns     0 ns      1        0  f > g

2. f(request.key="GET") = 0 took 30 ns
at 0.000000000 s in process 100, thread 101 (worker), in trace.sled
a typical call takes 20 ns (the median of 4)
excess   self  typical  calls  typical  path
 24 ns  24 ns     0 ns      2        0  f > g
    the longest of 2 calls, at 20 ns, was g(n=2)
TEXT
  assert_json '.[0] | .values, .paths[0].callee.values[0].value' slowest f trace.sled <<'JSON'
[{"name":"request.key","type":"text","state":"whole","value":"SET","shown":"\"SET\""},{"name":"return","type":"integer","state":"whole","value":0,"shown":"0"}]
7
JSON
}

@test "--where picks the calls that are ranked, and those that are typical" {
  write_commands
  local times='[.[] | [.total_ns, .whole_calls]]'
  assert_json "$times" slowest '--where=request->key:str=GET' '*' trace.sled <<<'[[30,3],[20,3],[10,3]]'
  assert_json "$times" slowest '--where=f@request.key="GET"' --where=return!=0 f trace.sled <<<'[[20,1]]'
  assert_json "$times" slowest --where=return=-1 f trace.sled <<<'[[20,1]]'
  assert_json "$times" slowest --where=return=0xffffffff f trace.sled <<<'[[20,1]]'
  write_numbers
  for test in x=0.1 return=nan kind=NONE kind=-1 'flags=READ|WRITE' on=true p=32512 hidden=9; do
    assert_json length slowest "--where=$test" '*' trace.sled <<<1
  done
  run -1 sledtrace slowest --where=big=-1 f trace.sled
}

@test "a value that cannot be asked for gets its cause and remedy" {
  write_commands
  run -1 sledtrace slowest --where=request.key=DEL f trace.sled
  assert_equal "$output" "sledtrace: no call matches --where, of 4 outermost ones; 'sledtrace report --by=value:request.key' lists the values that occur"
  run -1 sledtrace report --by=value:f@request.kye trace.sled
  assert_equal "$output" "sledtrace: no value 'request.kye' was recorded; the nearest is 'request.key', and 'sledtrace info' lists them all; or record with values=f@request.kye"
  run -1 sledtrace slowest --where=n=1 f trace.sled
  [[ $output == *"'n' was recorded of g, but not of the chosen functions"* ]]
  for wrong in 'slowest --where=n f' 'slowest --where==1 f' 'report --by=value' 'report --by=value:a,value:b'; do
    # shellcheck disable=SC2086
    run -2 sledtrace $wrong trace.sled
  done
  write <<<'events 1 1 0 0 in 2 0 out 2 1'
  run -1 sledtrace report --by=value:n trace.sled
  assert_equal "$output" 'sledtrace: no values were recorded; record with values=FUNCTION@n'
}

@test "report has a row for each value" {
  write_commands
  assert_prints report --by=value:request.key trace.sled <<'TEXT'
calls   total   self     min     p50     p90     p99     max  function  request.key
    1  100 ns  10 ns  100 ns  100 ns  100 ns  100 ns  100 ns  f         "SET"
    3   60 ns  36 ns   10 ns   20 ns   30 ns   30 ns   30 ns  f         "GET"
TEXT
  assert_prints report --by=value:return --sort=value --format=csv trace.sled <<'CSV'
function,calls,total_ns,self_ns,min_ns,p50_ns,p90_ns,p99_ns,max_ns,value
f,1,20,20,20,20,20,20,20,"'-1"
f,3,140,26,10,30,100,100,100,0
CSV
  assert_json '[.[] | [.tid, .values[0].value, .calls]]' report --by=thread,value:request.key \
    --sort=calls trace.sled <<<'[[100,"GET",2],[100,"SET",1],[101,"GET",1]]'
  assert_json '.[].values' info trace.sled <<'JSON'
[{"function":"f","names":["request.key","return"]},{"function":"g","names":["n"]}]
JSON
}

ROWS='[.[] | [.value, .calls, .total_ns]]'

@test "a call inside another of its row adds no time, and a moved call keeps its values" {
  write_annotated <<TRACE
recipe n 1 $INTEGER $SHOWN 32 recipe return 1 $INTEGER $RESULT 32 plan 1
events 1 1 0 0  in 2 0 values 1 1
    in 2 10 values 1 2 in 2 11 values 1 1 results 1 5 out 2 15 results 1 5 out 2 20
    in 2 30 values 1 2 in 2 31 values 1 1 results 1 6 out 2 35 results 1 5 out 2 40
  results 1 6 out 2 100
  begin 2 100 in 2 100 values 1 3 in 2 105 values 1 4 end 1 110 results 1 7 out 2 120 results 1 8 out 2 150
ending 1 150 0
TRACE
  assert_json "$ROWS" report --by=value:n trace.sled <<<'[["1",3,100],["3",1,50],["2",2,20],["4",1,15]]'
  assert_json "$ROWS" report --by=value:return trace.sled <<<'[["6",2,100],["8",1,50],["5",3,20],["7",1,15]]'
  assert_json '.[] | [.total_ns, .values[].value]' slowest --where=n=3 f trace.sled <<<'[50,3,8]'
  assert_json "$ROWS" report --by=value:n --from=102ns --to=108ns trace.sled <<<'[["3",0,6],["4",1,3]]'
}

@test "past the limit of rows, heavy values that come late are counted exactly" {
  awk 'function call(n, ns) {
         if (calls++ % 5000 == 0) print "events 1", ++chunks, "0 0"
         print "in 2", now + 0, "values 1", n, "out 2", now += ns
       }
       BEGIN {
         print "recipe n 1 1 1 32 plan 1"
         for (i = 10; i < 70010; i++) {
           call(i, 50)
           if (i > 60000 && i % 100 == 0) { call(1, 40); call(2, 1) }
           if (i == 65000) call(3, 51)
         }
         print "ending 1", now, 0
       }' | write
  assert_json '[length <= 12001, (map(.calls) | add), (map(.total_ns) | add), .[0].value,
    (.[] | select(.value | length == 1) | [.calls, .total_ns])]' report --by=value:n trace.sled <<'JSON'
[true,70201,3504151,"<all other values>",[100,4000],[100,100],[1,51]]
JSON
  [[ $stderr == *"'n' has more than 12000 values"* ]]
}

@test "each trace is read by its own plan, packed or not" {
  write_commands one.sled
  write two.sled 200 <<TRACE
recipe return 1 $INTEGER $RESULT -32 plan 1
events 1 1 0 0  in 2 0 results 1 -1 out 2 5
ending 1 5 0
TRACE
  sledtrace pack -o packed.sled one.sled
  assert_json "$ROWS" report --by=value:return packed.sled two.sled <<<'[["0",3,140],["-1",2,25]]'
  assert_json "$ROWS" report --by=value:request.key packed.sled two.sled <<'JSON'
[["\"SET\"",1,100],["\"GET\"",3,60],["<not recorded>",1,5]]
JSON
  assert_calls --min-time=88ns --under=f one.sled <<'TEXT'
f(request.key="SET") {
  g(n=7)
} f(request.key="SET") = 0
TEXT
}

@test "a snapshot has the values that follow each call that it states" {
  write <<TRACE
recipe n 0 $INTEGER $SHOWN 32 recipe n 1 $INTEGER $SHOWN 32 recipe n 2 $INTEGER $SHOWN 32 plan 1 flight
slot 1 7 0 3  open 1 0 50 values 1 1 open 2 1 50 values 1 2 open 3 2 50 in 4 55 out 4 56
buffer 1 8 0 3  open 1 0 60 values 1 1 open 2 1 60 values 1 2 open 3 2 60 out 3 65 out 2 70
trigger 1 1 2 20 70 ending 7 90 0
TRACE
  assert_json '.[] | [.total_ns, .marks, .values[].value]' slowest trace.sled <<<'[50,"",2]'
  assert_json '[.[].values[].shown]' tree --calls trace.sled <<<'["<not seen>","2","1"]'
}

@test "min_time drops a short call of an unsaved buffer with its values" {
  write <<TRACE
recipe n 1 $INTEGER $SHOWN 32 recipe return 1 $INTEGER $RESULT 32 plan 1 min_time 10
buffer 1 1 0 0  in 2 0 values 1 1 in 2 1 values 1 2 results 1 3 out 2 5 results 1 4 out 2 50
TRACE
  assert_calls <<<'f(n=1) = 4'
}

# bats test_tags=native
@test "record points to the values, and slowest has those that the program passed" {
  cat >app.c <<'C'
struct request { const char *key; };
__attribute__((noipa)) int handle(struct request *request, int n) { return n + *request->key; }
int main(void) { return handle(&(struct request){"ABC"}, -65); }
C
  build app.c -g
  run -0 sledtrace record -o trace.sled values=handle@request.key,handle@n,handle@return -- ./app
  [[ $output == *"'report --by=value:request.key'"* ]]
  run -0 sledtrace slowest handle trace.sled
  [[ ${lines[0]} == '1. handle(request.key="ABC", n=-65) = 0 took '* ]]
}

@test "timelines have values as arguments" {
  write_commands
  sledtrace export --format=chrome -o trace.json trace.sled
  need jq
  assert_equal "$(jq -c '[.traceEvents[] | select(.name == "f" and .args)][1].args' trace.json)" \
    '{"marks":"","parked_ns":0,"values.request.key":"\"GET\"","values.return":-1}'
}

@test "values that do not fit their plan are damage, and cost no call" {
  local plan="recipe s 1 $TEXT $SHOWN 64 recipe n 1 $INTEGER $SHOWN 8 plan 1" fault
  for fault in 'values 1 0' 'values 2 0 0' 'values 4 9 0 0 0' 'values 4 -1 0 0 0' 'values 3 0 0 4'; do
    write <<<"$plan events 1 1 0 0 in 2 0 $fault out 2 5 ending 1 5 0"
    assert_calls <<<'f(s=<not seen>, n=<not seen>)'
    [[ $stderr == *'hold values that the trace does not describe'* ]]
    run -1 sledtrace info --check trace.sled
  done
  for plan in 'recipe n 1 1 1 65 plan 1' 'recipe n 1 9 1 8 plan 1' 'recipe n 9 1 1 8 plan 1' \
    'recipe n 0 1 1 8 plan 2' 'chunk 25 word 1'; do
    write <<<"$plan events 1 1 0 0 in 2 0 values 1 0 out 2 5 ending 1 5 0"
    assert_calls <<<f
    [[ $stderr == *'is malformed'* ]]
  done
}

@test "a writer that is killed in the middle of its values leaves no damage" {
  write <<TRACE
recipe a 1 $INTEGER $SHOWN 64 recipe b 1 $INTEGER $SHOWN 64 plan 1
buffer 1 1 0 0  in 2 0 values 2 1 2 out 2 5 word 0 word -1 word -1 word -1 word 0
TRACE
  assert_calls <<<'f(a=1, b=2)'
  [[ $stderr != *'fail their check'* ]]
}
