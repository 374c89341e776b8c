#!/usr/bin/env bats
# What llvm-xray makes of the XRay export.
# shellcheck disable=SC2154 # bats' `run` sets $stderr

load ../../support/shell/sled
load ../../support/shell/written_traces
load export

setup() {
  need llvm-xray-19
  cd "$BATS_TEST_TMPDIR" || return
}

# xray COMMAND [OPTION…]: on ./log. It names a function by its address, which the map turns to a name.
xray() {
  llvm-xray-19 "$@" --instr_map=log.yaml log >raw 2>complaints || fail "$(<complaints)"
  assert_equal "$(grep -v 'not recognized as a valid object file' complaints)" ''
  sed -f <(sed -nE 's/.*function: 0x([0-9A-F]+),.*function-name: .(.*)., version.*/s|@(\L\1\E)|\2|g/p' log.yaml) raw
}

# accounted: each function, its calls, and their sum in nanoseconds.
accounted() {
  xray account --format=csv | awk -F, 'NR > 1 { gsub(/"/, ""); printf "%s %d %.0f\n", $10, $2, $8 * 1e9 }' | sort
}

@test "account, stack and graph count every call, however it ended and whichever stack it was on" {
  write_awkward
  run -0 sledtrace export --format=xray -o log trace.sled exec.sled
  assert_equal "$output" "sledtrace: note: this format has no marks, and some times are only bounds: main [inherited, unfinished, self at least], f [unwound], g [unwound]; 'sledtrace report' marks them
sledtrace: note: an XRay log cannot hold a call without its entry, so the callees of 1 such call have no caller
sledtrace: note: the log's map is log.yaml; give it to llvm-xray with --instr_map"
  assert_equal "$(accounted)" $'f 4 112\ng 3 37\nh 3 10\nmain 1 90'
  assert_equal "$(accounted | cut -d' ' -f1,2)" "$(reported_calls '[a-z]+' trace.sled exec.sled)"
  assert_equal "$(xray stack --all-stacks --stack-format=flame --aggregation-type=count |
    awk '{ sub(/^thread_[0-9]+;/, ""); n[$1] += $2 } END { for (path in n) print path, n[path] }' |
    sed 's/; / /' | LC_ALL=C sort)" "$(call_paths trace.sled exec.sled | sed 's/^main;g 1/g 1/' |
    awk '{ n[$1] += $2 } END { for (path in n) print path, n[path] }' | LC_ALL=C sort)"
  assert_equal "$(xray graph --edge-label=count | awk -F'"' '{ split($1, word, " ") }
    /->/ { calls[word[1] " " word[3]] = $2 } !/->/ && /label/ { name[word[1]] = $2 }
    END { for (edge in calls) { split(edge, end, " "); print name[end[1]] ">" name[end[2]], calls[edge] } }' |
    LC_ALL=C sort | xargs)" '>f 1 >g 2 >main 1 f>f 1 f>g 1 g>h 1 main>f 2 main>h 2'
}

@test "a call that outlives a task is one call, and the task is left out" {
  write_annotated <<<'events 1 1 0 0  in 1 0 in 2 10 begin 2 15 out 2 20 in 3 40 in 4 45 end 1 50 out 4 55 out 3 70 out 1 100 ending 1 100 0'
  run -0 sledtrace export --format=xray -o log trace.sled
  assert_contains "$output" 'so tasks are left out'
  assert_equal "$(accounted)" $'f 1 10\ng 1 30\nh 1 10\nmain 1 100'
  sledtrace export --format=xray -o log --to=48ns trace.sled
  assert_equal "$(accounted)" $'f 1 10\ng 1 8\nh 1 3\nmain 1 48'
}

@test "a real program that uses longjmp has the counts of its source" {
  build support/programs/longjmp.c
  trace
  sledtrace export --format=xray -o log trace.sled
  assert_equal "$(accounted | cut -d' ' -f1,2 | xargs)" 'after 1 inner 1 leaf 1 main 1 outer 1'
}

@test "names stay text in the map, and a log on standard output says that it has none" {
  need jq
  printf 'function 5 80 a: "b", #}\033\377\nevents 1 1 0 0 in 5 1 out 5 2 ending 1 2 0' | write
  sledtrace export --format=xray -o log trace.sled
  assert_equal "$(llvm-xray-19 account --instr_map=log.yaml --format=csv log 2>/dev/null | cut -d, -f2,10 | sed 1d)" '1,"@(50)"'
  assert_equal "$(sledmap --format=json log.yaml | jq -r '.[].name')" $'a: "b", #}\033\\xff'
  sledtrace export --format=xray trace.sled 2>notes | cmp - log
  assert_equal "$(<notes)" 'sledtrace: note: this log has no map; with -o FILE, its map goes to FILE.yaml'
}

@test "real fibers on several threads, and real processes, have the counts of the report" {
  local program
  for program in 'unwinding/fibers moving_unseen' 'process/forks atfork'; do
    rm -f trace.sled*
    build "runtime/${program% *}.c" -D_GNU_SOURCE -rdynamic -pthread -Wl,-z,now
    trace -- "${program#* }"
    sledtrace export --format=xray -o log trace.sled*
    assert_equal "$(llvm-xray-19 account --instr_map=log.yaml --format=csv log 2>/dev/null | sed 1d | cut -d, -f2 | sort -n)" \
      "$(sledtrace report --format=csv trace.sled* | awk -F, 'NR > 1 && $2 { print $2 }' | sort -n)"
    (($(xray stack | grep -c 'Unique Stacks: [1-9]') == 1))
    assert_contains "$(xray graph)" main
  done
}
