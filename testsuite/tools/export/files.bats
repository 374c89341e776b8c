#!/usr/bin/env bats
# Where an export goes, and what it leaves alone.
# No program of the target has a part in these.
# bats file_tags=native

load ../../support/shell/sled
load ../../support/shell/written_traces
load export

FORMATS=(chrome perfetto speedscope xray folded callgrind dot pprof)

@test "an export replaces an empty file or any earlier export, through a link and keeping its mode" {
  write_awkward
  install -m 640 /dev/null real
  ln -s real out
  for format in "${FORMATS[@]}" html xray; do
    sledtrace export --format="$format" -o out trace.sled
    sledtrace export --format="$format" trace.sled | cmp - real
  done
  assert_equal "$(stat -c %a real) $(readlink out)" '640 real'
}

@test "an export destroys no program, source or configuration, and no log that it reads" {
  write_awkward
  cp "$(command -v sledmap)" app
  echo 'int x;' >app.c
  echo 'port: 80' | sed 's/$/ # http/' >server.yaml
  sledtrace export --format=xray -o log trace.sled
  local before file
  before=$(cksum ./* && ls -A)
  for file in app app.c server; do
    run -1 sledtrace export --format=xray -o $file trace.sled
    assert_equal "$output" "sledtrace: ${file/server/server.yaml}: is not an earlier export, and would be destroyed; give -o another name, or remove it first"
  done
  run -1 sledtrace export --format=folded --map=log.yaml -o log log
  assert_contains "$output" 'log: is being exported, and would be destroyed'
  assert_equal "$(cksum ./* && ls -A)" "$before"
}

@test "a failed or killed export leaves the earlier one, and nothing else" {
  write_many 2000
  sledtrace export --format=xray -o out trace.sled
  local before
  before=$(cksum ./* && ls -A)
  for format in chrome perfetto speedscope xray; do
    run -1 bash -c "trap '' XFSZ; ulimit -f 1; sledtrace export --format=$format -o out trace.sled"
    assert_equal "$output" 'sledtrace: out: cannot write: File too large'
    run -153 bash -c "ulimit -c 0 -f 1; sledtrace export --format=$format -o out trace.sled"
    assert_equal "$(cksum ./* && ls -A)" "$before"
  done
}

@test "a closed pipe ends an export quietly" {
  write_many 20000
  for format in "${FORMATS[@]}"; do
    run -0 bash -o pipefail -c "sledtrace export --format=$format trace.sled | true"
    assert_equal "$(grep -v -e 'has no map' -e 'no lines' <<<"$output")" ''
  done
}

@test "a binary format is not written to a terminal" {
  need script
  write_awkward
  for format in perfetto xray pprof; do
    run -2 script -qec "sledtrace export --format=$format trace.sled" /dev/null </dev/null
    assert_equal "$output" "sledtrace: --format=$format is binary, and not for a terminal; name a file with -o"$'\r'
  done
}

@test "the exports of single calls refuse a profile" {
  write <<<'profile ending 1 9 0'
  for format in perfetto speedscope xray; do
    run -1 sledtrace export --format=$format -o out trace.sled
    assert_contains "$output" 'is a profile, which has only totals'
  done
  assert_equal "$(ls -A)" trace.sled
}
