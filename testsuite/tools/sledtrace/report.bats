#!/usr/bin/env bats
# The options of sledtrace report, and how names fit a terminal.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load ../../support/shell/written_traces

# main calls f, which calls the library's k, which calls f again. The worker calls f too.
write_nested() {
  write <<'TRACE'
module 10 1 cd34 /lib/libk.so
function 10 16 k
events 1 1 0 0  in 1 0  in 2 10 in 10 20 in 2 25 out 2 45 out 10 50 out 2 60  in 3 60 out 3 65  out 1 100
events 2 1 0 0  in 2 0 in 3 10 out 3 20 in 3 20 out 3 40 out 2 47
ending 1 120 0
TRACE
}

# assert_columns FIELDS ARGUMENT… <<ROWS: those fields of the CSV.
assert_columns() {
  run -0 --separate-stderr sledtrace report --format=csv "${@:2}" trace.sled </dev/null
  assert_equal "$(cut -d, -f"$1" <<<"$output")" "$(cat)"
}

on_terminal() {
  script -qec "stty cols $1; sledtrace ${*:2}" /dev/null </dev/null | tr -d '\r'
}

@test "report sorts by any column, and keeps the top rows" {
  write_nested
  for pair in total:main,f,g,k self:f,main,g,k calls:f,g,main,k min_ns:main,k,f,g p50:main,f,k,g \
    function:f,g,k,main module:main,f,g,k; do
    assert_columns 1 --sort="${pair%:*}" < <(tr , '\n' <<<"function,${pair#*:}")
  done
  assert_columns 1 --sort=self --top=2 <<<$'function\nf\nmain'
  run -2 sledtrace report --sort=slef trace.sled
  assert_contains "$output" "did you mean 'self'"
}

@test "report adds up by thread and module, counting nested time once" {
  write_nested
  assert_columns 1- --by=thread <<'CSV'
calls,total_ns,self_ns,pid,tid,thread,marks
5,100,100,100,100,app,
3,47,47,100,101,worker,
CSV
  assert_prints report --by=module trace.sled <<'TEXT'
calls   total    self  module
    7  147 ns  137 ns  app
    1   30 ns   10 ns  libk.so
TEXT
  assert_columns 1-4,9,12 --by=thread,function --sort=tid <<'CSV'
function,calls,total_ns,self_ns,max_ns,thread
main,1,100,45,100,app
f,2,50,40,50,app
k,1,30,10,30,app
g,1,5,5,5,app
f,1,47,17,47,worker
g,2,30,30,20,worker
CSV
}

@test "a module's total counts each of two stacks that take turns" {
  write <<<'events 1 1 0 0  in 1 0 switch 1 10 in 2 10 in 3 15 switch 0 20 in 4 20 out 4 25 out 1 30
    switch 1 30 out 3 35 out 2 40 ending 1 40 0'
  assert_columns 1-3 --by=module <<<$'calls,total_ns,self_ns\n4,40,40'
}

@test "report lists a function's callers and callees" {
  write_nested
  assert_columns 1-4,10 --callers=f <<'CSV'
function,calls,total_ns,self_ns,caller
f,1,50,20,main
f,1,47,17,[top]
f,1,20,20,k
CSV
  assert_prints report --callees=f trace.sled <<'TEXT'
calls  total   self    min    p50    p90    p99    max  caller  function
    1  30 ns  10 ns  30 ns  30 ns  30 ns  30 ns  30 ns  f       k
    2  30 ns  30 ns  10 ns  10 ns  20 ns  20 ns  20 ns  f       g
TEXT
  run -1 sledtrace report --callers=absent trace.sled
  run -2 sledtrace report --callers=f --by=module trace.sled
}

@test "a profile gives callers and modules, and refuses threads" {
  write <<<'profile node 1 0 1 1 100 40 -1 0  node 2 1 2 2 50 10 -1 0  node 3 2 2 3 40 15 -1 0
    node 4 3 2 4 25 25 -1 0  node 5 1 3 1 10 10 -1 0 ending 1 100 0'
  assert_columns 1- --callers=f <<<$'function,calls,total_ns,self_ns,caller\nf,2,50,10,main\nf,7,40,40,f'
  assert_columns 1-4 --by=module <<<$'calls,total_ns,self_ns,module\n11,100,100,/bin/app'
  run -1 sledtrace report --by=thread trace.sled
  assert_contains "$output" 'record with mode=trace'
}

@test "a profile's percentiles are within 1% at both ends of its buckets, whatever the clock's rate" {
  need jq
  {
    echo 'process 100 0 clock 0 5000 clock 1000000000 345675000 profile module 1 400 ab12 /bin/app'
    for ((i = 1; i <= 400; i++)); do echo "function $i $i $((65536 + (i / 2) * 512 - i % 2))"; done
    for ((i = 1; i <= 400; i++)); do
      echo "node $i 0 $i 1002 9 9 9 999999 took $i 9 1 took $i 999999 1 took $i $((65536 + (i / 2) * 512 - i % 2)) 1000"
    done
    echo 'ending 1 9 0'
  } | write-trace >trace.sled
  sledtrace report --format=json trace.sled |
    jq -e 'length == 400 and all(.p50_ns / (.function | tonumber) / 0.34567 - 1 | fabs < 0.01)'
}

@test "the cost of a call is stated, as the traced process estimated it" {
  need jq
  write <<<'cost 42 events 1 1 0 0 in 1 0 out 1 100 ending 1 100 0'
  assert_equal "$(sledtrace report trace.sled | tail -1)" 'Times include the cost of tracing, an estimated 42 ns for each call.'
  assert_equal "$(sledtrace info --format=json trace.sled | jq '.[0].call_cost_ns')" 42
  echo 'int main(void) { return 0; }' >empty.c
  build empty.c
  for mode in trace flight profile; do
    trace mode=$mode
    sledtrace info --format=json trace.sled | jq -e '.[0].call_cost_ns > 0'
  done
}

@test "a report with no rows states no cost" {
  write <<<'cost 42 ending 1 100 0'
  assert_equal "$(sledtrace report trace.sled | grep -c cost)" 0
}

@test "by self time, the text marks functions whose calls are shorter than tracing's cost" {
  write <<<'cost 42 events 1 1 0 0 in 1 0 in 2 10 out 2 51 in 3 60 out 3 102 out 1 200 ending 1 200 0'
  assert_equal "$(sledtrace report --sort=self trace.sled | sed -n 's/.* ns  //p')" $'main\ng\nf  [mostly tracing]'
  assert_equal "$(sledtrace report --sort=self --format=json trace.sled | grep -c mostly)" 0
}

@test "on a terminal long names fit and stay distinct, and elsewhere they stay whole" {
  need script c++filt
  names=(_ZNSt6vectorISt4pairIiiESaIS1_EE9push_backERKS1_ _ZNSt6vectorISt4pairIllESaIS1_EE9push_backERKS1_
    _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc a_very_long_name_of_a_function_in_c_that_goes_on_and_on_1)
  write < <(for i in 0 1 2 3; do echo "function $((i + 5)) $((i + 80)) ${names[i]}"; done
    echo 'events 1 1 0 0 in 5 0 out 5 40 in 6 40 out 6 70 in 7 70 out 7 90 in 8 90 out 8 100 ending 1 100 0')
  assert_equal "$(on_terminal 72 report trace.sled)" "$(cat <<'TEXT'
calls  total   self    p50    p99    max  function
    1  40 ns  40 ns  40 ns  40 ns  40 ns  std::vector<…>::push_back(…)
    1  30 ns  30 ns  30 ns  30 ns  30 ns  std::vector<…>::push_back(…)#2
    1  20 ns  20 ns  20 ns  20 ns  20 ns  std::operator<< <…>(…)
    1  10 ns  10 ns  10 ns  10 ns  10 ns  a_very_lon…at_goes_on_and_on_1
TEXT
)"
  for command in tree 'tree --calls' 'diff trace.sled'; do
    assert_equal "$(on_terminal 80 "$command" trace.sled | LC_ALL=C.UTF-8 grep -E '^.{81}')" ''
  done
  assert_equal "$(sledtrace report trace.sled | sed 1d | cut -c57-)" "$(c++filt -i "${names[@]}")"
  assert_equal "$(on_terminal 400 report trace.sled)" "$(sledtrace report trace.sled)"
  assert_equal "$(on_terminal 40 report --format=csv trace.sled)" "$(sledtrace report --format=csv trace.sled)"
}

@test "a narrow terminal gives up percentiles for names, but not the one that it sorts by" {
  need script
  write <<<'function 5 80 a_name_of_22_character
events 1 1 0 0 in 5 0 out 5 40 ending 1 100 0'
  assert_equal "$(on_terminal 50 report trace.sled)" "calls  total   self    max  function
    1  40 ns  40 ns  40 ns  a_name_of_22_character"
  assert_equal "$(on_terminal 57 report --sort=p50 trace.sled | head -1)" \
    'calls  total   self    p50    max  function'
}

@test "a deep tree fits a terminal, and keeps its depths" {
  need script
  write < <(echo 'function 5 80 a_very_long_name_of_a_function_in_c_that_goes_on
events 1 1 0 0'
    printf 'in 5 %d\n' {1..50}
    printf 'out 5 %d\n' {51..100}
    echo 'ending 1 100 0')
  for command in tree 'tree --calls'; do
    on_terminal 80 "$command" trace.sled >shown
    assert_equal "$(LC_ALL=C.UTF-8 grep -E '^.{81}' shown)" ''
    assert_equal "$(grep -oP '\(\K\d+(?=\) a_v)' shown)" "$(seq 13 49)"
  done
}

@test "a shortened name is a glob, and a part of a name draws the glob that finds it" {
  write <<<'function 5 80 parse_header
events 1 1 0 0 in 5 0 out 5 40 ending 1 100 0'
  assert_columns 1 --under='par…der' <<<$'function\nparse_header'
  run -1 sledtrace report --callers=head trace.sled
  assert_equal "$output" "sledtrace: 'head' is only a part of a name; did you mean '*head*'?"
}

@test "likely slips get their remedy" {
  write_nested
  run -2 sledtrace slowest trace.sled f
  assert_equal "$output" "sledtrace: name the function first, as in 'sledtrace slowest parse trace.sled'"
  run -1 sledtrace slowest trace.sled trace.sled.snap1
  assert_equal "$output" 'sledtrace: trace.sled.snap1: No such file or directory'
  run -2 sledtrace tree --top=3 trace.sled
  assert_equal "$output" 'sledtrace: tree has no --top; shorten it with --depth=3 or --min-time=1ms'
  assert_equal "$(sledtrace help)" "$(sledtrace --help)"
  assert_equal "$(sledtrace help diff)" "$(sledtrace diff --help)"
}
