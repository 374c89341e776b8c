#!/usr/bin/env bats
# Every parser under libFuzzer, ASan and UBSan, within 256 MB. `make check` tries a fixed number of
# inputs, and `make fuzz` sets FUZZ_SECONDS. An input that fails is saved beside its fuzzer, which
# runs it again when given its path.
# The fuzzers are built only for this machine.
# bats file_tags=native

load ../support/shell/sled
load ../support/shell/written_traces
load ../tools/xray/xray

setup() {
  need "${FUZZ_CC:=clang-19}"
  mkdir "$BATS_TEST_TMPDIR/seeds" && cd "$BATS_TEST_TMPDIR/seeds" || return
}

# fuzz NAME RUNS LONGEST FUNCTION…: starts from the files here, and must reach those functions.
fuzz() {
  local fuzzer=$SLED_BUILD/fuzz/$1 length=-runs=$2 function
  [ -z "${FUZZ_SECONDS:-}" ] || length=-max_total_time=$FUZZ_SECONDS
  make -s -C "$ROOT" BUILD="$SLED_BUILD" FUZZ_CC="$FUZZ_CC" "${fuzzer#"$ROOT"/}"
  "$fuzzer" "$length" -seed="${FUZZ_SEED:-1}" -max_len="$3" -rss_limit_mb=256 -timeout=20 \
    -close_fd_mask=3 -print_funcs=0 -print_coverage=1 -artifact_prefix="$fuzzer-" . 2>../log ||
    fail "$(grep -vE '^(#[0-9]+\s|(UN)?COVERED|  UNCOVERED)' ../log | tail -60)"
  for function in "${@:4}"; do
    grep -qE "^COVERED_FUNC.*[ :]${function}[ (]" ../log || fail "$function was not reached"
  done
  [ -z "${FUZZ_SECONDS:-}" ] || echo "# $1: $(grep DONE ../log)" >&3
}

@test "SLED_OPTIONS" {
  echo "mode=trace output='a b/{name}.{time}.{pid}' max_size=1.5M" >spaces
  echo 'only=ns::f<a,b>,S::operator=:skip="x*",children=fork,clock=monotonic' >colons
  printf '\xef\xbb\xbfquiet=1\r\nverbose=no help=true mdoe=itt' >saved
  fuzz options 10000 512 value_size sled_spelling_offer
}

@test "globs" {
  printf '%s\n' 'handle,app::*<int>,f?o(int, char)' _ZN3app6handleIiEET_S1_ \
    'int app::handle<int>(int) [clone .cold]' >template
  printf '%s\n' 'operator<<,module:lib*.so' _Z1f \
    '(anonymous namespace)::S[abi:cxx11]::operator<<(void (*)(int)) const::{lambda()#1}::operator()()' \
    /lib/libapp.so >operator
  fuzz glob 10000 512 sled_glob_matches
}

@test "XRay lists" {
  printf '%s\n' '# A comment' '[always]' 'fun:pa{r,s}se=arg1' 'src:src/[a-z]*.c' '[nev*]' 'fun:\*?' >plain
  sed 's/$/\r/' plain | iconv -t UTF-16 >windows
  fuzz list 5000 512 each_followed_by_each convert_from_utf16
}

@test "JIT batches" {
  perl -e 'print pack "Q (Q L2 Q3 L4) (Q Q3 L4) Q (Q/a)2", 2, 1, 8, 3, 4096, 8, 0, 1, 0, 2, 2,
    0, 4096, 64, 1, 2, 0, 0, 0, 2, "inner", "outer"' >methods
  perl -e 'print pack "Q*", 2, 0, 5, 9, ~0' >unloads
  fuzz jit 20000 1024 place_parents_first put_batch wire_encode_unloads
}

@test "maps" {
  compile object support/programs/names.cc -c -fplugin="$PLUGIN"
  compile nameless support/programs/calls.c -c -fplugin="$PLUGIN" -fplugin-arg-sled-names=no
  "$CC" -shared -nostdlib -Wl,-z,noseparate-code,-z,norelro,--build-id -x c - -o library -O2 \
    -fplugin="$PLUGIN" -fplugin-arg-sled-names=no <<<'int f(void) { return 1; }'
  cp nameless a-member-with-a-long-name.o
  ar rc archive a-member-with-a-long-name.o
  ar rcT thin object archive
  sledmap --format=yaml object >yaml
  (echo '# edited' && cat yaml) >edited
  "$FUZZ_CC" -c -fxray-instrument -fxray-instruction-threshold=1 -x c - -o clang <<<'void f(void) {}'
  fuzz map 5000 16384 relocate_word read_thin_member read_pair symbols_name_at map_verify \
    map_read_xray_section
}

@test "XRay logs" {
  xray_log calls <<<'in 1 7 10  arg 2 7 20 5  in 3 8 25  in 3 7 30  out 2 7 40  tail 1 7 50  out 2 8 9'
  xray_log unknown <<<'in 9 7 10'
  # Each is cut down in another way.
  for end in {21..28}; do
    xray_log "ends-$end" <<<"in 1 7 10  in 2 7 15  out 2 7 20  out 1 7 $end"
  done
  fuzz xray 4000 1024 is_open by_thread refuse_map pass_on_exit
}

@test "traces" {
  write calls <<'TRACE'
events 1 1 0 0  open 1 0 0 in 2 10 in 3 20 stall 28 5 1 out 3 30 in 2 40 unwind 2 50 in 4 60
buffer 1 2 0 2  out 4 70 in 3 0x100000000
function 5 80 _ZN3app6handleIiEET_S1_
function 6 96
events 2 2 0 1  in 5 10 out 5 20 in 6 30
note a note
patching 2
ending 1 90 0
TRACE
  write fibers <<'TRACE'
events 1 1 0 0  in 1 0 switch 7 10 in 2 10 switch 0 20
events 2 1 0 0  switch 7 30 in 3 40 stall 48 5 1 out 3 50 switch 0 60
events 1 2 0 1  switch 7 70 out 2 80 switch 0 90 out 1 100
TRACE
  write_annotated annotations <<'TRACE'
jit 5 1 7 0 0x1000 32 2 method
jit 50 3 7 0 0 0 0
events 1 1 0 0  in 1 0 begin 2 10 in 2 20 begin 5 25 end 1 30 out 2 40 marker 41 3 1
  text 42 2 5 0 some text
  numbers 43 2 4 0 3 2 1 2 counter 44 3 2 -1 start 45 2 1 9 start 46 3 2 3 span 47 1 3 0 10 20
  pause 50 1 close 1 51 mute 51 1 unmute 60 open 1 0 60 pause 61 0
events 2 1 0 0  begin 2 5 numbers 46 3 6 9 1 1 8 stop 48 1 1 9 exit 49
TRACE
  write flight <<'TRACE'
flight min_time 3 drop 3 35 restore 3 80
slot 1 7 0 1  open 1 0 10 in 2 20 argument 5 in 3 30 close 1 40
buffer 1 8 0 2  open 1 0 50 open 2 1 50 in 4 51 stall 52 1 1 out 4 52 close 2 60 open 4 0 60
trigger 1 1 2 20 70 ending 7 90 0
TRACE
  write profile <<'TRACE'
profile node 1 0 1 1 90 40 -1 0 node 2 1 2 300 50 50 1 9 took 2 9 300 node 3 0xffffffff 2 1 5 5 5 5
buffer 1 4 0 1  open 1 0 90 in 2 95 out 2 99
TRACE
  write_annotated waits <<'TRACE'
waits drop 4 85
events 1 1 0 0  open 1 0 0 in 2 10 begin 2 11 stall 20 3 1 off 30 9 4 in 3 31 lock 32 1 64 101 0
  off 50 15 2 outcome 51 3 5 /a/path
  out 3 52 out 2 53 extended 60 14 3 1 2 3 end 1 61 in 4 70 extended 71 18 2 1 2
events 2 1 0 0  in 2 5 switch 7 6 in 3 7 off 40 30 0 wake 45 1 64 1 switch 0 46
ending 2 100 0
TRACE
  write_annotated values <<'TRACE'
recipe key 1 6 1 64 recipe mode 1 4 1 32 enumerator A 1 enumerator B 2 recipe return 1 5 5 32
recipe n 2 1 1 -32 recipe gone 2 7 1 0 plan 1
events 1 1 0 1  open 2 0 0 values 4 2 3 1 0x6261 begin 2 5 in 3 10 values 1 -1 end 1 15 out 3 20
  in 2 30 values 3 0 1 2 in 2 31 values 4 1 1 0 0xff out 2 32 results 1 0x3f800000 out 2 40 out 2 50
TRACE
  write_sampled samples <<TRACE
waits events 1 1 0 0  in 5 100 in 7 200 off 300 50 20 out 7 300 off 900 200 0 out 5 1000
chunk 21 $(sample 3 250 150 250 0x304 0x204 0x104) $(sample 4 500 400 800 0x204 0x104)
TRACE
  (cd .. && build support/programs/longjmp.c && trace)
  head -c 1024 ../trace.sled >real
  write_annotated requests <<'TRACE'
waits recipe id 1 1 2 64 recipe id 2 1 2 64 plan 1
events 1 1 0 0  in 2 10 values 1 7 extended 15 5 4 2 1 7 1 out 2 20 in 2 30 values 1 8 jump 2 35 lapse 2 90
events 2 1 0 0  in 3 50 values 1 7 in 4 51 off 58 5 1 out 4 58 extended 59 6 4 2 1 7 1 out 3 60
  in 3 70 values 1 8 extended 75 6 4 2 1 9 1 out 3 80
ending 2 100 0
TRACE
  write run <<'TRACE'
chunk 24 word 0x726170000901a005 word 0x6901092001006573 word 0x676e
events 1 1 0 0  in 5 10 in 6 20
TRACE
  for name in annotations flight profile run; do
    sledtrace pack -o "packed-$name" $name
  done
  # Two groups: main calls f three times, and g, which returns much later.
  write compact <<'TRACE'
chunk 22 word 1 word 1 word 0 word 10  word 0x1005000510000083 word 0x1005f0051005f005
  word 0x100010001f005 word 0x510450102 word 0x0 word 0x1000fffe0000
ending 1 70000 0
TRACE
  sledtrace info --check compact
  cat calls - fibers <<<'garbage' >damaged
  fuzz trace 4000 4096 report_info report_functions report_tree report_calls export_chrome \
    export_folded pass_to_next_chunk pass_loss report_annotations chrome_annotate call_stack_end_task spans_close \
    profile_replay patchings_find pass_on_exit diff_judge slowest_write export_perfetto \
    requests_write_text draft_finish export_callgrind export_dot export_pprof \
    export_speedscope export_xray export_html cut_check_calls play_outcome libcall_text woven_shape \
    add_rests packed_chunk_unwrap read_packed_chunk packed_trace_write function_run_read \
    plan_chunk_read value_tally_build spell_enum values_write_arguments
}
